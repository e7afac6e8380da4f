# amaranth: UnusedElaboratable=no
"""Tracks the size of the frame, and which line enters the network and which leaves it."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...golden.network import CELL, CELL_BITS
from ..flops import delayed
from ..stage import PACING
from .geometry import Geometry


def line_layout(geometry: Geometry) -> data.StructLayout:
    """What holds throughout a line. It changes in the blanking, once every part has finished."""
    return data.StructLayout(
        {
            "step": len(geometry.widths),  # of a phase, for each pixel or line
            "top": 1,  # it is a frame's first
            "is_seen": 1,  # the context sees it, unless it is a flush line
            "in_band": CELL_BITS,  # its number among the seen lines of its row of cells
            "down": geometry.phase_bits,  # of the output line, from the centre of the cell above
            "has_context": 1,
            "out_real": 1,  # the output line is not a flush line
            "out_first": 1,
            "out_last": 1,
        }
    )


class LineTracker(wiring.Component):
    """Counts lines, and gives each one's facts in `line`. The output is `delay` seen lines late.

    A frame's size is taken a clock after `starts`, and `line.step` holds `latency` clocks after it.
    The rest of `line` describes the next line from `settling` clocks after `line_ends`, which comes
    with that line's `real` and `end`.

    It then also tells of events, in this order: `row_pooled`, a row of means is whole; `next_row`,
    the output moves down a row of cells; and `frame_ends`. With the last, `rows_below` is the
    number of rows that the context has beyond the means.
    """

    latency = 3
    settling = 3

    def __init__(self, geometry: Geometry, delay: int) -> None:
        self._geometry, self._delay = geometry, delay
        taken = dict.fromkeys(("starts", "line_ends", "real", "end"), In(1))
        events = dict.fromkeys(("row_pooled", "next_row", "frame_ends"), Out(1))
        sizes = {name: In(PACING.members[name].shape) for name in ("x_limit", "y_limit")}
        given = {"line": Out(line_layout(geometry)), "rows_below": Out(2, init=1)}
        super().__init__(taken | sizes | events | given)

    def elaborate(self, platform: Any) -> Module:
        m, line, halvings = Module(), self.line, self._geometry.halvings
        is_resized = self._size(m)
        top, y = Signal(init=1), Signal(range((self._delay + CELL << halvings) + 1))
        counts = self.line_ends & (self.real | ~top)
        finishes = line.out_last if self._delay else self.end
        with m.If(counts):
            m.d.sync += [top.eq(finishes), y.eq(Mux(finishes, 0, y + line.step))]
        m.d.comb += [line.top.eq(top), line.in_band.eq(y[halvings:])]
        m.d.comb += line.is_seen.eq(delayed(m, y[:halvings] == 0, 1, "is_seen"))
        self._pool(m)

        if self._delay:
            m.d.comb += [line.down.eq(y), line.has_context.eq(1)]
            is_leaving = self._follow_output(m, y, counts)
        else:
            m.d.comb += line.down.eq(y ^ CELL // 2 << halvings)
            is_leaving, has_run = ~top, Signal()
            m.d.sync += has_run.eq(has_run | self.frame_ends)
            m.d.comb += line.has_context.eq(delayed(m, has_run & ~is_resized, 1, "has_context"))
        counted = delayed(m, counts, 1, "counted", reset=True)
        m.d.sync += self.next_row.eq(counted & is_leaving & (line.down == 0))
        return m

    def _size(self, m: Module) -> Value:
        """Drives the step, and returns whether the frame's size is not that of the one before."""
        geometry = self._geometry
        if geometry.config.is_fixed:
            m.d.comb += self.line.step.eq(1)
            return Const(0)
        sides = zip((self.x_limit, self.y_limit), geometry.config.size, strict=True)
        limits = [limit[: most.bit_length() + 1].as_signed() for limit, most in sides]
        size, is_resized = Signal(len(Cat(limits)), reset_less=True), Signal(reset_less=True)
        differs = delayed(m, Cat(limits) != size, 1, "differs")
        started = delayed(m, self.starts, 1, "started", reset=True)
        with m.If(delayed(m, started, 1, "started", reset=True)):
            m.d.sync += [size.eq(Cat(limits)), is_resized.eq(differs)]

        froms = [width + 1 for width in geometry.widths.values()][:-1]
        is_halved = Signal(len(froms), reset_less=True)
        with m.If(started):
            m.d.sync += is_halved.eq(Cat(limits[0] >= width - 2 for width in froms))
        m.d.comb += self.line.step.eq(delayed(m, geometry.step(is_halved), 1, "step"))
        return is_resized

    def _pool(self, m: Module) -> None:
        """A frame of less than a band still makes a row."""
        line, has_row = self.line, Signal()
        seen, ends = self.line_ends & self.real & line.is_seen, self.line_ends & self.end
        passes_centre = delayed(m, seen & (line.in_band == CELL // 2), 1, "centre", reset=True)
        m.d.sync += [
            self.row_pooled.eq(seen & line.in_band.all() | ends & ~has_row),
            has_row.eq((has_row | self.row_pooled) & ~self.frame_ends),
            self.frame_ends.eq(delayed(m, ends, 2, "ends", reset=True)),
            self.rows_below.eq(
                Mux(self.frame_ends, 1, self.rows_below + passes_centre - self.row_pooled)
            ),
        ]

    def _follow_output(self, m: Module, y: Value, counts: Value) -> Value:
        """Returns whether the frame's first line has left."""
        line, delay = self.line, self._delay << self._geometry.halvings
        flushed, is_leaving = Signal.like(y), Signal()
        at_delay = delayed(m, y == delay, 1, "at_delay")
        with m.If(counts):
            m.d.sync += is_leaving.eq(line.out_real & ~line.out_last)
        with m.If(counts & (self.end | ~self.real)):
            m.d.sync += flushed.eq(Mux(line.out_last, 0, flushed + line.step))
        m.d.comb += [
            line.out_first.eq(delayed(m, at_delay & ~is_leaving, 1, "out_first")),
            line.out_real.eq(delayed(m, at_delay | is_leaving, 1, "out_real")),
            line.out_last.eq(delayed(m, flushed == delay, 1, "out_last")),
        ]
        return is_leaving
