"""Flush lines and blanking, for a stream of whole frames."""

from typing import Any

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed, load_enable
from ..options import Options
from ..stage import PACING, marked_beat
from ..streams import Fields
from .blanking import SHORTEST_LINE, Blanking, BlankingTimer
from .repair import whole_beat


class Flush(wiring.Component):
    """Passes whole frames from `i` to `o` in the same clock, one beat a clock, and stalls `i` for
    the `blanking`. After each frame it inserts the lines that flush the line buffers.

    With `overlaps`, a frame as wide as the one before starts at any line of that one's flush.
    `pacing` is the timer's.
    """

    def __init__(
        self, fields: Fields, options: Options, blanking: Blanking, overlaps: bool
    ) -> None:
        self._fields, self._options, self._blanking = fields, options, blanking
        self._overlaps = overlaps and blanking.overlaps and blanking.lines > 0
        taken, given = whole_beat(fields, options), marked_beat(fields, options.lanes)
        streams = {"i": In(stream.Signature(taken)), "o": Out(stream.Signature(given))}
        super().__init__(streams | {"pacing": Out(PACING)})

    def elaborate(self, platform: Any) -> Module:
        m, i, o, blanking = Module(), self.i, self.o, self._blanking
        m.submodules.timer = timer = BlankingTimer(blanking, self._options)
        passing = Signal(init=1)  # a real line is under way, or may start
        flushing = Signal()  # a flush line is under way
        between_frames = Signal(init=1)
        top = Signal(init=1)
        beats_left = Signal.like(timer.frame_x_limit, reset_less=True)
        # Only the flush's own beats are sure to lie between two frames at every stage.
        moved = delayed(m, timer.valid, 1, "moved")
        m.d.comb += [
            i.ready.eq(passing & o.ready),
            o.valid.eq(passing & i.valid | flushing),
            o.p.first.eq(i.p.first & ~flushing),
            o.p.last.eq(Mux(flushing, beats_left[-1], i.p.last)),
            o.p.real.eq(~flushing),
            o.p.top.eq(top),
            o.p.end.eq(i.p.end & ~flushing),
            o.p.padding.eq(i.p.padding),
            *(o.p[name].eq(i.p[name]) for name in self._fields),
            timer.valid.eq(o.valid & o.ready),
            timer.last.eq(o.p.last),
            timer.end.eq(o.p.end),
            timer.sized.eq(passing & between_frames),
            timer.gap_passes.eq(~timer.flushing | moved & blanking.is_steady),
        ]
        wiring.connect(m, timer.pacing, wiring.flipped(self.pacing))
        with m.If(~flushing | o.ready):
            m.d.sync += beats_left.eq(Mux(flushing, beats_left - 1, timer.frame_x_limit))

        moves = i.valid & i.ready
        is_narrow, is_as_wide = self._widths(m, timer)
        pauses = moves & (i.p.end | i.p.last & (is_narrow | bool(blanking.after_line)))
        may_start = ~passing & ~flushing & timer.line_may_start
        is_clear = timer.frame_may_start & (~timer.flushing | is_as_wide & self._overlaps)
        resumes = may_start & (~between_frames | is_clear)
        m.d.sync += [
            passing.eq(resumes | passing & ~pauses),
            load_enable(moves, between_frames, i.p.end),
            load_enable(moves & i.p.last, top, i.p.end),
        ]
        if blanking.lines_late(1):
            starts = may_start & between_frames & timer.flushing & ~is_clear
            m.d.sync += flushing.eq(starts | flushing & ~(o.ready & beats_left[-1]))
        return m

    def _widths(self, m: Module, timer: BlankingTimer) -> tuple[Value, Value]:
        """Whether a line is too short to go without a pause, and whether `i` offers a frame that
        is as wide as the last."""
        i, offered = self.i, delayed(m, self.i.valid & ~self.i.ready, 1, "offered", reset=True)
        if self._options.size:
            return Const(self._options.line_beats < SHORTEST_LINE), offered
        m.d.comb += [timer.x_limit.eq(i.p.x_limit), timer.y_limit.eq(i.p.y_limit)]
        # Only the sign and the upper bits are tested: a comparison is a slow carry chain.
        is_narrow = i.p.x_limit[-1] | ~i.p.x_limit[1:].any()
        return is_narrow, offered & delayed(m, i.p.x_limit == timer.frame_x_limit, 1, "as_wide")
