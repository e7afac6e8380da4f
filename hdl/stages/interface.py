# amaranth: UnusedElaboratable=no
"""A chain of stages behind the `bare` or the `stream` interface."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...golden import Pipeline
from ...golden.pixels import INPUTS
from ...golden.stages import Phase
from ...support.errors import InputError
from ..checks import check_line_buffers, check_stages_are_used, check_windows
from ..flops import delayed
from ..interfaces.edge import Edge
from ..options import Options
from ..streams import beat, fields_of
from .chain import Chain, Circuits, PerPixel
from .outlet import Outlet
from .sequencer import Pace, Sequencer


class Staged(wiring.Component):
    """Frames from `i` to `o`, `lines` lines and `latency` clocks later, and records on `r`.

    One beat a clock. With `ready`, it makes the pauses that it needs, and a frame's flush overlaps
    the next frame of its width, except in a network. `bare` needs `idle_after_line` and
    `idle_after_frame` clocks from its source, and raises `o_overrun` until a reset if it had to
    drop a beat for want of them.
    """

    window = None  # phantoms share the FIFO, so `ready` does not follow from the beats alone

    def __init__(self, pipeline: Pipeline, options: Options, makers: Circuits) -> None:
        check_stages_are_used(pipeline, options.output)
        check_windows(pipeline, options.lanes)
        _check(pipeline, options)
        self.chain = Chain(pipeline, options, makers)
        self.pace, self.lanes = Pace.of(self.chain.circuits, options), options.lanes
        self.is_bare = options.interface == "bare"
        self._sequencer = Sequencer(INPUTS[pipeline.input], options, self.pace)
        self._body = self.chain if self.is_bare else Edge(self.chain)
        self.latency = self._body.latency + self.is_bare
        widest = (options.size or options.max_size or (0,))[0]
        self.lines, self.idle_after_line = self.lines_at(widest), self.idle_after_line_at(widest)
        check_line_buffers(self.lines, widest)
        if options.tunable:
            cores = (each.core for each in self.chain.circuits if isinstance(each, PerPixel))
            self.bus = next(core.bus for core in cores if hasattr(core, "bus"))

        largest = zip(("width", "height"), options.max_size or (), strict=False)
        self._sides = {side: most.bit_length() for side, most in largest}
        taken = data.StructLayout(fields_of(self._sequencer.i) | self._sides)
        given = beat(pipeline.fields(options.output), options.lanes)
        ports = {
            "i": In(stream.Signature(taken, always_ready=self.is_bare)),
            "o": Out(stream.Signature(given, always_ready=self.is_bare)),
        }
        if self.is_bare:
            ports["o_overrun"] = Out(1)
        if (records := self.chain.records) is not None:
            self._outlet = None if self.is_bare else Outlet(records.p.shape())
            ports["r"] = Out((self._outlet.r if self._outlet else records).signature)
        super().__init__(ports)

    def beats(self, width: int) -> int:
        return -(-width // self.lanes)

    def lines_at(self, width: int) -> int:
        return self.pace.at(self.beats(width)).lines

    def idle_after_line_at(self, width: int) -> int:
        return self.pace.rest_after_line(self.beats(width))

    def idle_after_frame(self, width: int) -> int:
        beats = self.beats(width)
        return sum(self.pace.rests_after_frame(beats)) + self.lines_at(width) * beats

    @property
    def idle_per_beat(self) -> int:
        """By how much each beat of a line lengthens `idle_after_frame`, except in a network."""
        return self.idle_after_frame(self.lanes) - self.idle_after_frame(0)

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        m.submodules.sequencer = sequencer = self._sequencer
        m.submodules.u = body = self._body
        m.d.comb += sequencer.announce.eq(i.valid & i.p.first)
        m.d.comb += [getattr(sequencer, side).eq(i.p[side]) for side in self._sides]
        m.d.comb += [body.i.valid.eq(sequencer.o.valid), body.i.p.eq(sequencer.o.p)]
        m.d.comb += [
            each.is_wide.eq(sequencer.is_wide) for each in self.chain.circuits if each.wide
        ]
        m.d.comb += sequencer.o.ready.eq(body.i.ready)
        m.d.comb += o.valid.eq(body.o.valid & body.o.p.real)
        m.d.comb += [o.p[name].eq(body.o.p[name]) for name in fields_of(o)]

        if self.is_bare:
            # A beat cannot wait here, so it is announced a clock before the sequencer sees it.
            m.d.comb += sequencer.i.valid.eq(delayed(m, i.valid, 1, "i_valid", reset=True))
            for name in list(fields_of(sequencer.i))[1:]:
                m.d.comb += sequencer.i.p[name].eq(delayed(m, i.p[name], 1, f"i_{name}"))
            lost = Signal()
            refused = sequencer.announce & ~sequencer.starts
            m.d.sync += lost.eq(refused | sequencer.i.valid & ~sequencer.i.ready)
            m.d.sync += self.o_overrun.eq(self.o_overrun | lost)
        else:
            m.d.comb += [sequencer.i.valid.eq(i.valid), i.ready.eq(sequencer.i.ready)]
            m.d.comb += [sequencer.i.p[name].eq(i.p[name]) for name in fields_of(sequencer.i)]
            m.d.comb += body.o.ready.eq(o.ready | ~body.o.p.real)

        if (records := self.chain.records) is not None:
            if self._outlet:
                m.submodules.outlet = self._outlet
                wiring.connect(m, records, self._outlet.i)
            wiring.connect(m, self._outlet.r if self._outlet else records, wiring.flipped(self.r))
        return m


def _check(pipeline: Pipeline, options: Options) -> None:
    these = "networks" if pipeline.is_network else "stages"
    if pipeline.is_network and (options.tunable or pipeline.input == "ycbcr422"):
        raise InputError("a network's circuit takes rgb888 or rgb565, and is not tunable")
    if options.interface == "video":
        raise InputError(
            f"{these} answer whole lines late, and the video interface cannot delay its syncs so "
            "far: use bare, stream or axis"
        )
    if not (options.size or options.max_size):
        raise InputError(f"{these} need the frame's size: give --size WxH or --max-size WxH")
    if pipeline.input == "ycbcr422" and options.lanes == 1:
        raise InputError(
            "stages need a fixed latency, which 4:2:2 has only in whole pairs: use 2 lanes or more"
        )
    if options.tunable and any(stage.phase is Phase.SCORE for stage in pipeline.stages):
        raise InputError("after a stage on the score the threshold is fixed, so it is not tunable")
