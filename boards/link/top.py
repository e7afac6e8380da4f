# amaranth: UnusedElaboratable=no
"""A detector between a UART's two pins."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden import Pipeline
from ...hdl import Core, Edge, Options
from ...hdl.stages import staged
from ...hdl.streams import PIXEL, fields_of
from ...support.errors import InputError
from .. import wire
from ..detectors import check_detector
from .ends import REQUEST_SLOTS, Ends
from .frames import Packer, Unpacker
from .reporter import Reporter
from .selftest import SelfTest
from .tuner import add_tuner

_REPLY_SLOTS = {"mask": 4, "score": 16}  # each makes a window of over 35 ms at 3 Mbaud


class Link(wiring.Component):
    """Takes frames on `rx` and returns `pipeline`'s mask or score on `tx`, as docs/link.md says.

    Both pins idle high, and `rx` may be asynchronous. The link keeps up with back-to-back packets,
    which bring 83 pixels in 2,560 bit times. Results leave a packet at a time. `frames` and
    `self_test` choose the requests that it serves, and `tunable` adds the core's registers.
    Stages are built for frames up to `max_size`, and have no self-test.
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
        self._ends = Ends(clocks_per_bit)
        if self_test is None:
            self_test = pipeline.is_per_pixel
        elif self_test:
            wire.check_sweepable(pipeline)
        options = Options("stream", output, tunable=tunable, max_size=max_size)
        self._core = (
            Core(pipeline, output, tunable=tunable)
            if pipeline.is_per_pixel
            else staged(pipeline, options)
        )
        self._tester = SelfTest(self._core, output) if self_test else None
        self.core = self._tester or self._core
        if frames and pipeline.is_per_pixel:
            self.core = Edge(self.core)
        self._reporter, slots = None, 0
        if pipeline.stages and (records := self.core.chain.records) is not None:
            slots = wire.record_slots(pipeline)
            self._reporter = Reporter(records.p.shape(), slots)
        max_width, max_height = options.max_size or (wire.MAX_SIDE, wire.MAX_SIDE)
        self.identity = wire.Identity(
            pipeline.name,
            wire.circuit_for(pipeline, tunable)[0],
            output,
            REQUEST_SLOTS,
            _REPLY_SLOTS[output],
            max_width,
            max_height,
            frames=frames,
            self_test=self_test,
            tunable=tunable,
            record_fields=len(self._reporter.fields) if self._reporter else 0,
            record_slots=slots,
        )
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        session, requests, replies = self._ends.add(m, self.rx, self.tx, self.identity, self.core)
        offered = requests.valid
        if self.identity.tunable:
            add_tuner(session, requests, self._core.bus)
            offered &= ~self._core.bus.valid
        if self.identity.frames:
            self._serve_frames(session, requests, offered, replies)
        else:
            session.d.sync += requests.ready.eq(offered & ~requests.ready)
        if self._tester:
            self._serve_sweeps(session, self._tester, requests, replies)
        return m

    def _serve_frames(self, m: Module, requests: Any, offered: Any, replies: Any) -> None:
        m.submodules.unpacker = unpacker = Unpacker()
        m.submodules.packer = packer = Packer(self.core.o.payload.shape(), self.identity.output)
        wiring.connect(m, requests, unpacker.i)
        pixels, taken = unpacker.o, self.core.i
        m.d.comb += [taken.valid.eq(pixels.valid), pixels.ready.eq(taken.ready)]
        for name in fields_of(taken):
            m.d.comb += taken.p[name].eq(
                (pixels.p if name in PIXEL.members else unpacker.size)[name]
            )
        wiring.connect(m, self.core.o, packer.i)
        wiring.connect(m, packer.o, replies)
        m.d.comb += [
            unpacker.i.valid.eq(offered),
            packer.height.eq(unpacker.size.height),
            packer.busy.eq(unpacker.busy),
            unpacker.done.eq(packer.done),
        ]
        if self._reporter:
            self._serve_records(m, self._reporter, packer.done, replies)

    def _serve_records(
        self, m: Module, reporter: Reporter, results_sent: Any, replies: Any
    ) -> None:
        m.submodules.reporter = reporter
        # Taken ahead of the core's own FIFO of records, which synthesis then leaves out.
        wiring.connect(m, self.core.chain.records, reporter.r)
        m.d.sync += reporter.start.eq(results_sent)
        with m.If(reporter.o.valid):  # the host sends the next frame only once it has these
            wiring.connect(m, reporter.o, replies)

    def _serve_sweeps(self, m: Module, tester: SelfTest, requests: Any, replies: Any) -> None:
        is_sweep = Signal()
        m.d.sync += [
            is_sweep.eq(requests.p.kind == wire.Request.SWEEP),
            tester.start.eq(is_sweep & requests.ready & requests.p.last),
        ]
        with m.If(tester.report.valid):  # the host asks only between frames
            wiring.connect(m, tester.report, replies)
