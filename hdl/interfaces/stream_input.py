# amaranth: UnusedElaboratable=no
"""From a stream that may hold anything to beats that the stages can take."""

from itertools import pairwise
from typing import Any

from amaranth import Module, ResetInserter, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from ..frames.blanking import Blanking
from ..frames.flush import Flush
from ..frames.repair import FrameRepair, sized_beat
from ..frames.size import decode_size, size_fields, size_ports
from ..options import Options
from ..stage import PACING
from ..streams import MARKS, Fields, beat, copy_fields, fields_of, free_running
from .skid_buffer import SkidBuffer


def input_beat(fields: Fields, options: Options) -> data.StructLayout:
    """What a source sends. A board's own source is trusted, and marks each frame's `end`."""
    marks = {**MARKS, "end": 1} if options.interface == "board" else MARKS
    return data.StructLayout({**beat(fields, options.lanes, marks).members, **size_ports(options)})


class _Input(wiring.Component):
    """Takes a source's beats on `i`, and gives them on `o`, one a clock, `latency` clocks later.

    `restart` resets the stages, `overrun` tells of a lost beat, `mends` is `FrameRepair`'s, and
    `pacing` is `Flush`'s.
    """

    latency: int

    def __init__(self, fields: Fields, options: Options, can_wait: bool, given: Any) -> None:
        self._fields, self._options = fields, options
        taken = stream.Signature(input_beat(fields, options), always_ready=not can_wait)
        status = dict.fromkeys(("restart", "overrun", "mends"), Out(1)) | {"pacing": Out(PACING)}
        super().__init__({"i": In(taken), "o": Out(given), **status})

    def _decode(self, m: Module, sink: Any) -> None:
        """Drive `sink` from `i`, with the size in the repairer's form."""
        m.d.comb += copy_fields(self.i, sink)
        if self._options.max_size:
            size = decode_size(self.i.p.width, self.i.p.height, self._options.lanes)
            m.d.comb += [sink.p[name].eq(value) for name, value in size.items()]

    def _registered(self, m: Module, clocks: int) -> list[Any]:
        """`i`, decoded, after each of so many registers."""
        signature = free_running(sized_beat(self._fields, self._options))
        steps = [signature.create(path=(f"in{at}",)) for at in range(clocks + 1)]
        self._decode(m, steps[0])
        for before, after in pairwise(steps):
            m.d.sync += after.valid.eq(before.valid)
            m.d.comb += after.p.eq(delayed(m, before.p, 1, "beat"))
        return steps[1:]


class TrimmedInput(_Input):
    """For single pixels, which need no whole frames: it only cuts off what is too long."""

    latency = 1 + FrameRepair.latency

    def __init__(self, fields: Fields, options: Options) -> None:
        self._repair = FrameRepair(fields, options, fills_lines=False, fills_frames=False)
        super().__init__(fields, options, False, self._repair.o.signature)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.repair = repair = self._repair
        now = repair.i.signature.flip().create(path=("in",))
        self._decode(m, now)
        m.d.sync += repair.i.valid.eq(now.valid)
        sizes = size_fields(self._options)
        for name in fields_of(now):
            held = Signal.like(now.p[name], name=name, reset_less=True)
            with m.If(now.valid & now.p.first if name in sizes else 1):
                m.d.sync += held.eq(now.p[name])
            m.d.comb += repair.i.p[name].eq(held)
        wiring.connect(m, repair.o, wiring.flipped(self.o))
        return m


class BareInput(_Input):
    """For a source that cannot wait, and so must keep the `blanking` itself.

    There is no time to fill up a frame that lacks lines. The next frame's first beat restarts
    the stages instead, and what they held of the short frame is lost. So does a beat that comes
    within the blanking.
    """

    latency = 2 + FrameRepair.latency

    def __init__(self, fields: Fields, options: Options, blanking: Blanking) -> None:
        self._flush = Flush(fields, options, blanking, overlaps=False)
        super().__init__(fields, options, False, free_running(self._flush.o.p.shape()))

    def elaborate(self, platform: Any) -> Module:
        m, i, flush = Module(), self.i, self._flush
        repair = FrameRepair(self._fields, self._options, fills_lines=True, fills_frames=False)
        m.submodules.repair = ResetInserter(self.restart)(repair)
        m.submodules.flush = ResetInserter(self.restart)(flush)
        early, late = self._registered(m, 2)
        for source, sink in ((late, repair.i), (repair.o, flush.i), (flush.o, self.o)):
            m.d.comb += copy_fields(source, sink)
        m.d.comb += [repair.o.ready.eq(1), flush.o.ready.eq(1), self.mends.eq(repair.mends)]
        wiring.connect(m, flush.pacing, wiring.flipped(self.pacing))

        # Beats that are still in the two registers may belong to a frame that is not yet known.
        starts, is_crowded = i.valid & i.p.first, early.valid | late.valid
        is_early = repair.o.valid & ~flush.i.ready & ~self.restart
        m.d.sync += self.restart.eq(starts & (repair.in_frame | is_crowded) | is_early)
        loses = is_early | starts & is_crowded | late.valid & ~repair.i.ready
        m.d.sync += self.overrun.eq(self.overrun | delayed(m, loses, 1, "lost", reset=True))
        return m


class StalledInput(_Input):
    """For a source that can wait: it is stalled for the `blanking`, and while a frame is filled up.

    `i.ready` comes from a register, except for a board's own source, which needs no repair.
    """

    def __init__(self, fields: Fields, options: Options, blanking: Blanking) -> None:
        self._flush = Flush(fields, options, blanking, overlaps=True)
        is_trusted = options.interface == "board"
        self.latency = 0 if is_trusted else SkidBuffer.latency + FrameRepair.latency
        super().__init__(fields, options, True, self._flush.o.signature)

    def elaborate(self, platform: Any) -> Module:
        m, i, options = Module(), self.i, self._options
        m.submodules.flush = flush = self._flush
        wiring.connect(m, flush.o, wiring.flipped(self.o))
        wiring.connect(m, flush.pacing, wiring.flipped(self.pacing))
        if options.interface == "board":
            m.d.comb += [*copy_fields(i, flush.i), i.ready.eq(flush.i.ready)]
            if options.max_size:
                size = decode_size(i.p.width, i.p.height, options.lanes)
                for name in "x_limit", "y_limit":
                    m.d.comb += flush.i.p[name].eq(delayed(m, size[name], 1, name))
            return m
        m.submodules.skid = skid = SkidBuffer(sized_beat(self._fields, options))
        m.submodules.repair = repair = FrameRepair(self._fields, options, True, True)
        self._decode(m, skid.i)
        m.d.comb += [i.ready.eq(skid.i.ready), self.mends.eq(repair.mends)]
        wiring.connect(m, skid.o, repair.i)
        wiring.connect(m, repair.o, flush.i)
        return m
