# amaranth: UnusedElaboratable=no
"""Where in the frame the network's input and output are."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...golden.network import CELL, CELL_BITS
from ..flops import at_line_start, delayed

# These change by the line, and the idle clocks after a line let every part finish with them.
LINE = data.StructLayout(
    {
        "in_band": CELL_BITS,
        "real": 1,
        "top": 1,
        "in_first_band": 1,
        "laps": 1,  # the guide's delay line is at its end
        "shown": 1,  # the line that leaves is real
        "shown_first": 1,
        "shown_last": 1,
    }
)


class Raster(wiring.Component):
    """Follows the ticks' tags. `line` describes a line from `latency` clocks after its first tick.

    In that clock, `frame_starts` or `band_starts` is high if the line begins one, but never both.
    The line that leaves is the one that came `lines` before.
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

    def follow(self, m: Module, ticks: Any) -> None:
        m.d.comb += self.valid.eq(ticks.valid)
        m.d.comb += [getattr(self, tag).eq(ticks.p[tag]) for tag in ("first", "last", "real")]

    def elaborate(self, platform: Any) -> Module:
        m, line = Module(), Signal(LINE, reset_less=True)
        between = at_line_start(m, self.valid, self.last, "between")
        starts = delayed(m, self.valid & between, 1, "starts", reset=True)
        first, real = delayed(m, self.first, 1, "first"), delayed(m, self.real, 1, "real")

        lap, phantoms = (Signal(range(self._lines), reset_less=True) for _ in range(2))
        lapped = Signal(reset_less=True)
        band_ends = delayed(m, line.in_band == CELL - 1, 1, "band_ends")
        flushes = delayed(m, phantoms == self._lines - 1, 1, "flushes")
        will_lap = delayed(m, lap == self._lines - 2, 1, "will_lap")
        opens = line.laps & ~lapped & ~first
        with m.If(starts):
            m.d.sync += [
                lap.eq(Mux(first | line.laps, 0, lap + 1)),
                lapped.eq(~first & (lapped | line.laps)),
                phantoms.eq(Mux(real, 0, phantoms + 1)),
                line.in_band.eq(Mux(first, 0, line.in_band + 1)),
                line.real.eq(real),
                line.top.eq(first),
                line.in_first_band.eq(first | line.in_first_band & ~band_ends),
                line.laps.eq(will_lap & ~first),
                line.shown.eq(opens | line.shown & ~line.shown_last & ~first),
                line.shown_first.eq(opens),
                line.shown_last.eq(flushes & ~real),
            ]
        m.d.comb += self.line.eq(line)
        m.d.sync += self.frame_starts.eq(starts & first)
        m.d.sync += self.band_starts.eq(starts & ~first & band_ends)
        return m


def tag_lines(m: Module, tick: Any, line: Any, valid: Value, last: Value) -> None:
    """Give a tick that leaves the tags of the line that is shown."""
    starts_line = at_line_start(m, valid, last)
    m.d.comb += [
        tick.first.eq(line.shown_first & starts_line),
        tick.last.eq(last),
        tick.real.eq(line.shown),
        tick.top.eq(line.shown_first | ~line.shown),
        tick.end.eq(line.shown & line.shown_last & last),
    ]
