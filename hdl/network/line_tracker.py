# amaranth: UnusedElaboratable=no
"""Tracks which line enters the network, and which leaves it."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...golden.network import CELL, CELL_BITS
from ..flops import at_line_start, delayed

# These change once a line. The blanking after a line lets every part finish with the old values.
LINE = data.StructLayout(
    {
        "in_band": CELL_BITS,  # the line's number within its row of cells
        "real": 1,  # it is not a flush line
        "top": 1,  # it is the frame's first
        "in_first_band": 1,
        "wraps": 1,  # the guide's delay line is at its end
        "out_real": 1,  # the output line is not a flush line
        "out_first": 1,
        "out_last": 1,
    }
)


class LineTracker(wiring.Component):
    """Counts lines from the `valid`, `first`, `last` and `real` of the beats, one a clock.

    `line` describes a line from `latency` clocks after its first beat. In that clock,
    `frame_starts` or `band_starts` is high if the line begins a frame or a band, but never both.
    The output line is the one that entered `lines` lines before.
    """

    valid: In(1)
    first: In(1)
    last: In(1)
    real: In(1)
    line: Out(LINE)
    frame_starts: Out(1)
    band_starts: Out(1)

    latency = 2

    def __init__(self, lines: int) -> None:
        self._lines = lines
        super().__init__()

    def follow(self, m: Module, beats: Any) -> None:
        m.d.comb += self.valid.eq(beats.valid)
        m.d.comb += [getattr(self, tag).eq(beats.p[tag]) for tag in ("first", "last", "real")]

    def elaborate(self, platform: Any) -> Module:
        m, line = Module(), Signal(LINE, reset_less=True)
        between = at_line_start(m, self.valid, self.last, "between")
        starts = delayed(m, self.valid & between, 1, "starts", reset=True)
        first, real = delayed(m, self.first, 1, "first"), delayed(m, self.real, 1, "real")

        guide_line, flush_lines = (Signal(range(self._lines), reset_less=True) for _ in range(2))
        filled = Signal(reset_less=True)
        band_ends = delayed(m, line.in_band == CELL - 1, 1, "band_ends")
        flushes = delayed(m, flush_lines == self._lines - 1, 1, "flushes")
        will_wrap = delayed(m, guide_line == self._lines - 2, 1, "will_wrap")
        opens = line.wraps & ~filled & ~first
        with m.If(starts):
            m.d.sync += [
                guide_line.eq(Mux(first | line.wraps, 0, guide_line + 1)),
                filled.eq(~first & (filled | line.wraps)),
                flush_lines.eq(Mux(real, 0, flush_lines + 1)),
                line.in_band.eq(Mux(first, 0, line.in_band + 1)),
                line.real.eq(real),
                line.top.eq(first),
                line.in_first_band.eq(first | line.in_first_band & ~band_ends),
                line.wraps.eq(will_wrap & ~first),
                line.out_real.eq(opens | line.out_real & ~line.out_last & ~first),
                line.out_first.eq(opens),
                line.out_last.eq(flushes & ~real),
            ]
        m.d.comb += self.line.eq(line)
        m.d.sync += self.frame_starts.eq(starts & first)
        m.d.sync += self.band_starts.eq(starts & ~first & band_ends)
        return m


def tag_lines(m: Module, beat: Any, line: Any, valid: Value, last: Value) -> None:
    """Set an output beat's tags from the `out_` fields of `line`."""
    starts_line = at_line_start(m, valid, last)
    m.d.comb += [
        beat.first.eq(line.out_first & starts_line),
        beat.last.eq(last),
        beat.real.eq(line.out_real),
        beat.top.eq(line.out_first | ~line.out_real),
        beat.end.eq(line.out_real & line.out_last & last),
    ]
