# amaranth: UnusedElaboratable=no
"""A detector between a UART's two pins."""

from amaranth import Module, ResetInserter, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden import Pipeline
from ...hdl import Chain, Options
from ...hdl.frames.size import size_ports
from ...hdl.stages.records import record_fields
from ...hdl.streams import copy_fields
from ...support.errors import InputError
from .. import wire
from ..detectors import check_detector
from ..records import record_slots
from .frames import PixelUnpacker, ResultPacker
from .record_sender import RecordSender
from .selftest import SelfTest
from .transport import UartTransport

_REPLY_SLOTS = {"mask": 4, "score": 16}  # for RGB888, each makes a window of over 35 ms at 3 Mbaud


class Link(wiring.Component):
    """Takes frames on `rx` and returns `pipeline`'s mask or score on `tx`, as wire.py defines.

    Both pins idle high, and `rx` may be asynchronous. The link keeps up with back-to-back packets,
    and results leave a packet at a time. `frames` and `self_test` choose the requests that it
    serves, and `tunable` adds the chain's registers. Stages are built for frames up to `max_size`,
    and have no self-test.
    """

    rx: In(1, init=1)
    tx: Out(1, init=1)

    def __init__(
        self,
        pipeline: Pipeline,
        clocks_per_bit: float,
        output: str = "mask",
        *,
        tunable: bool = False,
        max_size: tuple[int, int] | None = None,
        frames: bool = True,
        self_test: bool | None = None,
    ) -> None:
        check_detector(pipeline)
        if output not in wire.RESULTS:
            raise InputError(f"a board's output is {' or '.join(wire.RESULTS)}, not {output!r}")
        if self_test:
            wire.check_sweepable(pipeline)
        self._options = options = Options("board", output, tunable=tunable, max_size=max_size)
        self._chain = chain = Chain(pipeline, options)
        self_test = chain.blanking is None if self_test is None else self_test
        self._tester = SelfTest(chain, pipeline.input, output) if self_test else None
        self.core = self._tester or chain
        has_records = "r" in chain.signature.members
        self.identity = wire.Identity.of(
            pipeline,
            tunable,
            options.frame,
            output=output,
            reply_slots=_REPLY_SLOTS[output],
            frames=frames,
            self_test=self_test,
            record_fields=len(record_fields(chain.r.p.shape())) if has_records else 0,
            record_slots=record_slots(pipeline) * has_records,
        )
        self._transport = UartTransport(self.identity, clocks_per_bit)
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m, session = Module(), Module()
        m.submodules.transport = transport = self._transport
        m.submodules.session = ResetInserter(transport.hello)(session)
        m.d.comb += [transport.rx.eq(self.rx), self.tx.eq(transport.tx)]
        session.submodules.core = self.core
        if self.identity.tunable:
            wiring.connect(m, transport.bus, self._chain.bus)
        if self.identity.frames:
            self._serve_frames(session)
        else:
            session.d.comb += transport.requests.ready.eq(1)
        if self._tester:
            self._serve_sweeps(session, self._tester)
        return m

    def _serve_frames(self, m: Module) -> None:
        core, transport, identity = self.core, self._transport, self.identity
        m.submodules.unpacker = unpacker = PixelUnpacker(identity.input)
        m.submodules.packer = packer = ResultPacker(core.o.p.shape(), identity.output)
        wiring.connect(m, transport.requests, unpacker.i)
        m.d.comb += [*copy_fields(unpacker.o, core.i), unpacker.o.ready.eq(core.i.ready)]
        m.d.comb += [core.i.p[side].eq(unpacker.size[side]) for side in size_ports(self._options)]
        wiring.connect(m, core.o, packer.i)
        wiring.connect(m, packer.o, transport.replies)
        m.d.comb += [
            packer.height.eq(unpacker.size.height),
            packer.busy.eq(unpacker.busy),
            unpacker.done.eq(packer.done),
        ]
        if identity.record_slots:
            records = self._chain.r
            m.submodules.sender = sender = RecordSender(records.p.shape(), identity)
            wiring.connect(m, records, sender.r)
            m.d.sync += sender.start.eq(packer.done)
            with m.If(sender.o.valid):  # the host sends the next frame only once it has these
                wiring.connect(m, sender.o, transport.replies)

    def _serve_sweeps(self, m: Module, tester: SelfTest) -> None:
        requests, is_sweep = self._transport.requests, Signal()
        m.d.sync += [
            is_sweep.eq(requests.p.kind == wire.Request.SWEEP),
            tester.start.eq(is_sweep & requests.valid & requests.ready & requests.p.last),
        ]
        with m.If(tester.report.valid):  # the host asks only between frames
            wiring.connect(m, tester.report, self._transport.replies)
