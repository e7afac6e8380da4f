"""The front of a chain of stages: whole lines, whole frames, and phantoms to push them out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..flops import delayed, load_enable
from ..options import Options
from ..stage import LineTime, StageCircuit, WideFrames, marked_beat
from ..streams import Fields, beat

SHORTEST_LINE = 4  # clocks, so that a line buffer's word is written before it is read again


@dataclass(frozen=True)
class Pace:
    """The lines and idle clocks that a chain needs.

    `long_rests` counts lines after a frame's last: the frame ends at some stage with each of these.
    If it `grows`, a long rest has a clock more for each beat of a line.
    """

    lines: int
    idle_after_line: int
    long_rest: int
    grows: bool
    long_rests: frozenset[int]
    line_time: LineTime | None
    wide: WideFrames | None

    @classmethod
    def of(cls, circuits: Sequence[StageCircuit], options: Options) -> "Pace":
        behind = accumulate(each.lines for each in circuits)
        waits = {n for n, each in zip(behind, circuits, strict=True) if each.idle_after_frame}
        idle = max(each.idle_after_line for each in circuits)
        known_beats = circuits[0].config.line_beats if options.size else 0
        rests = (each.idle_after_frame + each.scans_blank_line * known_beats for each in circuits)
        longest = max(idle, SHORTEST_LINE, *rests)
        grows = not options.size and any(each.scans_blank_line for each in circuits)
        line_time = next((each.line_time for each in circuits if each.line_time), None)
        lines = sum(each.lines for each in circuits)
        wide = next((each.wide for each in circuits if each.wide), None)
        return cls(lines, idle, longest, grows, frozenset(waits), line_time, wide)

    def at(self, beats: int) -> "Pace":
        """For frames with lines of so many beats."""
        if not self.wide or beats < self.wide.from_width:
            return self
        more, time = self.wide.more_lines, self.wide.line_time
        later = frozenset(n and n + more for n in self.long_rests)
        return replace(self, lines=self.lines + more, long_rests=later, line_time=time, wide=None)

    def long_rest_at(self, beats: int) -> int:
        return self.long_rest + self.grows * beats

    @property
    def short_rest(self) -> int:
        return max(SHORTEST_LINE - 1, self.idle_after_line)

    def line_clocks(self, beats: int) -> int:
        """The fewest from a line's first tick to the next's."""
        time = self.at(beats).line_time
        return time.clocks(beats) if time else beats

    def rest_after_line(self, beats: int) -> int:
        rest = self.short_rest if self.idle_after_line or beats < SHORTEST_LINE else 0
        return max(rest, self.line_clocks(beats) - beats)

    def rests_after_frame(self, beats: int, gaps: int = 0) -> list[int]:
        """After a frame's last line, which had so many clocks of `gaps`, and after each phantom."""
        pace = self.at(beats)
        lines, owed = range(pace.lines + 1), self.line_clocks(beats) - beats
        long_rest = self.long_rest_at(beats)
        rests = (long_rest if n in pace.long_rests else self.short_rest for n in lines)
        return [max(rest, owed - gaps * (not n)) for n, rest in enumerate(rests)]


class Sequencer(wiring.Component):
    """Turns the beats of `i` into ticks on `o`, in the same clock, one a clock.

    `announce` says that a frame's first beat is on offer, or will be in the next clock, beside its
    `width` and `height`. A frame as wide as the one before starts at any line of that one's flush,
    unless lines are timed. A short line or frame is filled up, and what lies beyond a line's or a
    frame's end is dropped.
    """

    def __init__(self, fields: Fields, options: Options, pace: Pace) -> None:
        self._fields, self._options, self._pace = fields, options, pace
        self._paces = [pace, pace.at(pace.wide.from_width)] if pace.wide else [pace]
        width, height = options.size or options.max_size or (0, 0)
        super().__init__(
            {
                "i": In(stream.Signature(beat(fields, options.lanes))),
                "o": Out(stream.Signature(marked_beat(fields, options.lanes))),
                "announce": In(1),
                "width": In(width.bit_length()),
                "height": In(height.bit_length()),
                "starts": Out(1),
                "is_wide": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, i, o, pace = Module(), self.i, self.o, self._pace
        active = Signal()  # a line may tick
        in_frame = Signal()
        fresh = Signal()  # the frame has had no tick yet
        filling = Signal()  # ticks take no beats
        skipping = Signal()  # beats make no ticks
        abandoned = Signal()

        # Counters run down to -1, so that each flag is a sign bit.
        next_span, span, narrow, spare, same_width, last_line = self._size(m)
        beats_left = Signal(signed(len(self.width) + 1), reset_less=True)
        lines_left = Signal(signed(len(self.height) + 1), reset_less=True)
        longest_rest = pace.long_rest_at((1 << len(self.width)) - 1)
        rest_left = Signal(signed(longest_rest.bit_length() + 1), init=-1)
        at_line_end, on_last_line, rested = beats_left[-1], lines_left[-1], rest_left[-1]

        foreign = i.p.first & ~fresh
        ticks = o.valid & o.ready
        ends_frame = in_frame & on_last_line
        m.d.comb += [
            o.valid.eq(active & (filling | i.valid & ~skipping & ~foreign)),
            i.ready.eq(
                active & ~filling & ~skipping & ~foreign & o.ready
                | ~i.p.first & (skipping | ~in_frame)
            ),
            o.p.first.eq(fresh),
            o.p.last.eq(at_line_end),
            o.p.real.eq(in_frame),
            o.p.end.eq(at_line_end & ends_frame),
            o.p.spare.eq(Mux(at_line_end, spare, 0)),
            *(o.p[name].eq(i.p[name]) for name in self._fields),
        ]

        line_ends, between = ticks & at_line_end, ~active & ~in_frame
        line_ended = Signal()
        frame_ended = Signal()
        m.d.sync += [line_ended.eq(line_ends), frame_ended.eq(ends_frame)]
        owed, long_rest = self._flush(m, line_ended, frame_ended)
        long_rest |= ends_frame & (0 in pace.long_rests)
        rests = narrow | ends_frame | ~in_frame | long_rest | bool(pace.idle_after_line)
        long_count = span + pace.long_rest if pace.grows else pace.long_rest - 2
        with m.If(active):
            m.d.sync += rest_left.eq(Mux(long_rest, long_count, pace.short_rest - 2))
        with m.Else():
            m.d.sync += rest_left.eq(rest_left - 1 | rested << len(rest_left) - 1)

        # A line lasts 4 clocks or more, so what changes only by the line may lag.
        with m.If(between):
            m.d.sync += lines_left.eq(last_line)
        with m.Elif(line_ended):
            m.d.sync += lines_left.eq(lines_left - 1)
        with m.If(ticks | ~active):
            m.d.sync += beats_left.eq(Mux(at_line_end | ~active, next_span, beats_left - 1))

        if pace.line_time:
            rested &= self._timer(m, ticks, line_ended, span)
            same_width = 0

        # Flags are written as gates, for the reason that `load_enable` gives.
        starts, resumes = self.starts, ~active & rested & (in_frame | owed | self.announce)
        interrupted = self.announce & in_frame & ~fresh
        cut_short = ticks & ~at_line_end & i.p.last
        runs_long = line_ends & ~filling & ~i.p.last
        keeps_filling = filling & ~between & ~(line_ends & ~abandoned)
        m.d.comb += starts.eq(between & rested & self.announce & (same_width | ~owed))
        m.d.sync += [
            active.eq(resumes | active & ~(line_ends & rests)),
            in_frame.eq(starts | in_frame & ~(line_ends & on_last_line)),
            fresh.eq(starts | fresh & ~ticks),
            o.p.top.eq(between | o.p.top & ~line_ends),
            abandoned.eq(interrupted | abandoned & ~between),
            filling.eq(interrupted | cut_short | between & ~starts | keeps_filling),
            skipping.eq((runs_long | skipping & ~(i.valid & i.p.last)) & ~interrupted & ~between),
        ]
        return m

    def _flush(self, m: Module, line_ended: Value, frame_ended: Value) -> tuple[Value, Value]:
        """Whether a frame needs more lines to push it out, and whether this one rests long."""
        lines, long_rests = self._pace.lines, sorted(self._pace.long_rests - {0})
        if not self._pace.line_time:
            since_end = Signal(lines)  # bit n: a frame ended n lines ago
            m.d.sync += load_enable(line_ended, since_end, Cat(frame_ended, since_end))
            return since_end.any(), Cat(since_end[n - 1] for n in long_rests).any()
        # Frames do not overlap here, so a count does for the many lines.
        phantom, owed = Signal(range(self._paces[-1].lines + 2), reset_less=True), Signal()
        with m.If(line_ended):
            m.d.sync += phantom.eq(Mux(frame_ended, 1, phantom + owed))
        is_last = delayed(m, self._by_width(lambda pace: phantom == pace.lines), 1, "is_last")
        m.d.sync += load_enable(line_ended, owed, frame_ended | owed & ~is_last)
        rests = self._by_width(lambda pace: phantom.matches(*sorted(pace.long_rests - {0})))
        return owed, delayed(m, owed & rests, 1, "long_rest")

    def _by_width(self, value: Callable[[Any], Any]) -> Any:
        narrow, *wide = map(value, self._paces)
        return Mux(self.is_wide, wide[0], narrow) if wide else narrow

    def _timer(self, m: Module, ticks: Value, line_ended: Value, span: Value) -> Value:
        """Whether the next line may start in the next clock."""
        ticked, in_line = Signal(), Signal()
        m.d.sync += [ticked.eq(ticks), in_line.eq((in_line | ticked) & ~line_ended)]
        cells = delayed(m, self._by_width(lambda pace: pace.line_time.cells(span) - 1), 1, "cells")
        clocks = Value.cast(self._by_width(lambda pace: pace.line_time.per_cell - 2))
        cells_left = Signal(cells.shape(), init=-1)
        clocks_left = Signal(signed(len(clocks) + 1), reset_less=True)
        starts = ticked & ~in_line
        m.d.sync += clocks_left.eq(Mux(starts | clocks_left[-1], clocks, clocks_left - 1))
        counts = clocks_left[-1] & ~cells_left[-1]
        m.d.sync += cells_left.eq(Mux(starts, cells, cells_left - counts))
        return cells_left[-1]

    def _size(self, m: Module) -> tuple[Any, ...]:
        """A line's beats less 2 in the next clock and in this, whether it is narrow, its spare
        lanes, whether the announced frame is as wide, and that frame's height less 2."""
        lanes, fixed = self._options.lanes, self._options.size

        def facts(width: Any) -> tuple[Any, ...]:
            less = width - (1 + lanes)
            spare = Cat(0, *(less[: exact_log2(lanes)] < lane for lane in range(1, lanes)))
            # Only the low bits are compared: a long comparison is a slow chain on an iCE40.
            low = exact_log2(SHORTEST_LINE * lanes)
            narrow, most = ~width[low:].any(), (SHORTEST_LINE - 1) * lanes
            if most + 1 < 1 << len(width[:low]):  # Verilator refuses a comparison that always holds
                narrow &= width[:low] <= most
            return less.shift_right(exact_log2(lanes)), narrow, spare

        if wide := self._pace.wide:
            announced_width = fixed[0] if fixed else self.width
            with m.If(self.starts):
                m.d.sync += self.is_wide.eq(announced_width >= wide.from_width)
        if fixed:
            known = facts(Const(fixed[0]))
            return known[0], *known, 1, fixed[1] - 2
        width = Signal.like(self.width, reset_less=True)
        same = Signal()
        m.d.sync += same.eq(self.announce & (self.width == width))
        announced = facts(self.width)
        span, narrow, spare = kept = [Signal(each.shape(), reset_less=True) for each in announced]
        with m.If(self.starts):
            m.d.sync += width.eq(self.width)
            m.d.sync += [old.eq(new) for old, new in zip(kept, announced, strict=True)]
        return Mux(self.starts, announced[0], span), span, narrow, spare, same, self.height - 2
