"""The one statement of the blanking that a chain needs, and the timer that keeps it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed, load_enable
from ..options import Options
from ..stage import PACING, StageCircuit, Workload
from .size import fixed_size, x_limit_shape, y_limit_shape

SHORTEST_LINE = 4  # clocks, so that a line buffer's word is written before it is read again
_SHORTEST_PAUSE = 3  # clocks, in which the timer learns that a line or a frame has ended
_VIDEO_PAUSE = 4  # clocks, in which the video input learns where a line lies in its frame


@dataclass(frozen=True)
class Blanking:
    """The flush `lines` and the idle clocks that a chain's stages need, taken together.

    A network's `workload` comes on top of those.

    A frame's last beat and the next frame's first are `gap` clocks apart, and a line's beats more
    if it `scans_blank_line`. Flush lines count toward that if the width `is_steady`: behind a
    window, a narrower frame would catch up. Methods take widths in pixels.
    """

    lanes: int
    lines: int
    after_line: int
    gap: int
    scans_blank_line: bool
    is_steady: bool
    workload: Workload | None

    @classmethod
    def of(cls, circuits: Sequence[StageCircuit], options: Options) -> Self:
        known_beats = options.line_beats if options.size else 0
        # The input must wait until a line has reached a network, to hear whether that is ready.
        arrivals = zip(circuits, accumulate([0, *(c.latency for c in circuits)]), strict=False)
        pauses = [each.idle_after_line + clocks * bool(each.workload) for each, clocks in arrivals]
        return cls(
            options.lanes,
            sum(each.lines for each in circuits),
            max(*pauses, _VIDEO_PAUSE * (options.interface == "video")),
            max(each.idle_after_frame + each.scans_blank_line * known_beats for each in circuits),
            not options.size and any(each.scans_blank_line for each in circuits),
            bool(options.size) or options.interface == "video",
            next((each.workload for each in circuits if each.workload), None),
        )

    def lines_late(self, width: int) -> int:
        return self.lines + (self.workload.lines(width) if self.workload else 0)

    def beats(self, width: int) -> int:
        return -(-width // self.lanes)

    @property
    def overlaps(self) -> bool:
        """Whether a frame's lines may take the place of the flush lines of the frame before."""
        return self.lines_late(1) == self.lines

    @property
    def pause(self) -> int:
        """The idle clocks after a line that needs any, and after a frame's last and flush lines."""
        return max(_SHORTEST_PAUSE, self.after_line)

    def least_after_line(self, width: int) -> int:
        return self.pause * bool(self.after_line or self.beats(width) < SHORTEST_LINE)

    def idle_after_line(self, width: int) -> int:
        """Enough for a `workload` too."""
        return max(self.least_after_line(width), self._lacking(width))

    def pauses_after_frame(self, width: int, gaps: int = 0) -> list[int]:
        """The idle clocks after a frame's last line, which had `gaps`, and each flush line."""
        lines, lacking = self.lines_late(width), self._lacking(width)
        pauses = [max(self.pause, lacking - gaps), *[max(self.pause, lacking)] * lines]
        counted = self.is_steady * lines * self.beats(width)
        return [*pauses[:-1], max(pauses[-1], self.frame_gap(width) - counted)]

    def idle_after_frame(self, width: int) -> int:
        """On a stream that cannot be stalled, where the flush runs by itself."""
        return sum(self.pauses_after_frame(width)) + self.lines_late(width) * self.beats(width)

    def frame_gap(self, width: int) -> int:
        """Enough clocks from a frame's last beat to the next frame's first."""
        tail = self.workload.tail_clocks(width) if self.workload else 0
        return max(self.timed_gap(width), tail and tail + self.pause)

    def timed_gap(self, width: int) -> int:
        """The gap that the timer keeps. Its own two clocks come on top of any flush lines."""
        gap = self.gap + self.scans_blank_line * self.beats(width)
        return gap + 2 * bool(gap and self.lines_late(1))

    def _lacking(self, width: int) -> int:
        return self.workload.line_clocks(width) - self.beats(width) if self.workload else 0


class BlankingTimer(wiring.Component):
    """Watches the beats that enter a chain, by `valid`, `last` and `end`, and tells when more may.

    A line may start in the clock after `line_may_start`, and a frame if `frame_may_start` was high
    as well. `flushing` is high while a frame needs more lines to push it out. These two lag a
    line's last beat by 2 clocks. The gap between frames runs down in clocks in which `gap_passes`.

    With a `max_size`, it takes `x_limit` and `y_limit` when `sized` is high, at the latest with a
    frame's first beat. `frame_x_limit` and a network's `pacing` then follow a clock later.
    """

    def __init__(self, blanking: Blanking, options: Options) -> None:
        self._blanking, self._options = blanking, options
        watched = dict.fromkeys(("valid", "last", "end", "sized"), In(1))
        told = dict.fromkeys(("line_may_start", "frame_may_start", "flushing"), Out(1))
        limits = {
            "x_limit": In(x_limit_shape(options)),
            "y_limit": In(y_limit_shape(options)),
            "frame_x_limit": Out(x_limit_shape(options)),
            "pacing": Out(PACING),
        }
        super().__init__(watched | told | limits | {"gap_passes": In(1, init=1)})

    def elaborate(self, platform: Any) -> Module:
        m, blanking = Module(), self._blanking
        self._keep_size(m)
        line_ended = delayed(m, self.valid & self.last, 1, "line_ended", reset=True)
        frame_ended = delayed(m, self.valid & self.end, 1, "frame_ended", reset=True)

        paused = self._pause_timer(m)
        m.d.comb += self.line_may_start.eq(paused & self.pacing.line_ready)
        m.d.comb += self.flushing.eq(self._flush(m, line_ended, frame_ended))

        is_apart: Value = Const(1)
        if blanking.gap:
            count: Value = Const(blanking.timed_gap(0) - 3)
            if blanking.scans_blank_line:
                count = self.frame_x_limit + (blanking.timed_gap(0) - 1)
            is_apart = _countdown(m, "gap", frame_ended, count, self.gap_passes)
        is_clear = (blanking.overlaps | ~self.flushing) & self.pacing.frame_ready
        m.d.comb += self.frame_may_start.eq(is_apart & is_clear)
        return m

    def _pause_timer(self, m: Module) -> Value:
        clocks = self._blanking.pause - 1
        if clocks >= _VIDEO_PAUSE:
            return _countdown(m, "pause", self.valid, Const(clocks - 1), Const(1))
        idle = Signal(clocks, init=-1 % (1 << clocks))  # which is smaller and faster than a counter
        m.d.sync += idle.eq(Mux(self.valid, 0, Cat(1, idle)))
        return idle[-1]

    def _keep_size(self, m: Module) -> None:
        if self._options.size:
            m.d.comb += self.frame_x_limit.eq(fixed_size(self._options)["x_limit"])
            return
        x_limit = Signal.like(self.x_limit, name="frame_x_limit", reset_less=True)
        y_limit = Signal.like(self.y_limit, name="frame_y_limit", reset_less=True)
        with m.If(self.sized):
            m.d.sync += [x_limit.eq(self.x_limit), y_limit.eq(self.y_limit)]
        m.d.comb += self.frame_x_limit.eq(x_limit)
        m.d.comb += [self.pacing.x_limit.eq(x_limit), self.pacing.y_limit.eq(y_limit)]

    def _flush(self, m: Module, line_ended: Value, frame_ended: Value) -> Value:
        if self._blanking.overlaps:
            since_end = Signal(self._blanking.lines)  # bit n: a frame ended n lines ago
            m.d.sync += load_enable(line_ended, since_end, Cat(frame_ended, since_end))
            return since_end.any()
        # Only one frame is inside, so a count does for a network's many lines.
        most = self._blanking.lines_late(self._options.frame[0])
        line, flushing = Signal(range(most + 2), reset_less=True), Signal()
        with m.If(line_ended):
            m.d.sync += line.eq(Mux(frame_ended, 1, line + flushing))
        lines = delayed(m, (self.pacing.lines + self._blanking.lines)[: len(line)], 1, "lines")
        is_last = delayed(m, line == lines, 1, "is_last")
        m.d.sync += load_enable(line_ended, flushing, frame_ended | flushing & ~is_last)
        return flushing


def _countdown(m: Module, name: str, load: Value, count: Value, step: Value) -> Value:
    """High from a reset, and again once `count` + 1 steps have followed a `load`.

    It counts up to zero, because Yosys breaks an iCE40's carry chain at most bits of `left - 1`.
    """
    up = Signal(signed(len(count) + 1), name=f"{name}_up")
    with m.If(load | step & up[-1]):
        m.d.sync += up.eq(Mux(load, -1 - count, up + 1))
    return ~up[-1]
