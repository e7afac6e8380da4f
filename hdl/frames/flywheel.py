"""A line clock that locks to DE, and runs on through the blanking, and VSYNC delayed by it."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed, equal


class Flywheel(wiring.Component):
    """Counts the clocks of each line in `x`, which is 0 five clocks after `de` rises.

    If `measures` is high as `de` rises, the line that this ends gives the period, of 5 clocks or
    more. While `measures` is low, `x` also starts again at each period with no `de`. `line_starts`
    is high a clock after `x` is 0, and `de_rose` a clock after the rise.
    """

    def __init__(self, bits: int) -> None:
        given = {"x": Out(bits), "de_rose": Out(1), "line_starts": Out(1)}
        super().__init__({"de": In(1), "measures": In(1), **given})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        x, period = (Signal(len(self.x), name=name, reset_less=True) for name in ("x", "period"))
        rises = self.de & ~delayed(m, self.de, 1, "de")
        rose = delayed(m, rises, 1, "de_rose")
        # The period is taken as many clocks before `x` starts again as its comparison takes.
        with m.If(delayed(m, rises & self.measures, 1, "measured")):
            m.d.sync += period.eq(x)
        is_due = equal(m, x, period, "at_period") & ~self.measures
        wraps = delayed(m, delayed(m, rose, 2, "de_rose") | is_due, 1, "wraps")
        m.d.sync += x.eq(Mux(wraps, 0, x + 1))
        m.d.comb += [self.x.eq(x), self.de_rose.eq(rose)]
        m.d.comb += self.line_starts.eq(delayed(m, wraps, 2, "line_starts"))
        return m


class SyncDelay(wiring.Component):
    """Gives each edge of `i` on `o`, `lines` lines and `latency` clocks later, with no line buffer.

    `x` and `line_starts` are a `Flywheel`'s. It keeps the `x` of the last rising and of the last
    falling edge, and a bit for each line on the way. With `is_long` it takes `more_lines` more.
    `edge` is high a clock after `i` changes.
    """

    latency = 4

    def __init__(self, bits: int, lines: int, more_lines: int = 0) -> None:
        self._lines, self._more_lines = lines, more_lines
        flags = dict.fromkeys(("i", "line_starts", "is_long"), In(1))
        super().__init__(flags | {"x": In(bits), "o": Out(1), "edge": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        before = delayed(m, self.i, 1, "before")
        rose = delayed(m, self.i & ~before, 1, "rose")
        fell = delayed(m, ~self.i & before, 1, "fell")
        m.d.comb += self.edge.eq(rose | fell)
        if self._lines:
            rises, falls = self._replay(m, rose, "rise"), self._replay(m, fell, "fall")
            m.d.sync += self.o.eq(rises | self.o & ~falls)
        else:
            m.d.comb += self.o.eq(delayed(m, before, self.latency - 1, "level"))
        return m

    def _replay(self, m: Module, edge: Value, name: str) -> Value:
        at = Signal.like(self.x, name=f"{name}_x", reset_less=True)
        with m.If(edge):
            m.d.sync += at.eq(self.x)
        is_there = equal(m, self.x, at, f"at_{name}")
        came = delayed(m, edge, 2, name)
        pending = Signal(self._lines + self._more_lines, name=f"{name}_pending")  # by lines since
        due = Signal(name=f"{name}_due")
        waiting = pending | came
        is_next = Mux(self.is_long, waiting[len(pending) - 1], waiting[self._lines - 1])
        m.d.sync += pending.eq(Mux(self.line_starts, Cat(0, waiting), waiting))
        m.d.sync += due.eq(Mux(self.line_starts, is_next, due & ~is_there))
        # After a change of mode, its place may lie beyond the line. It then comes at the end.
        return due & (is_there | self.line_starts)
