"""A line clock that locks to DE, and runs on through the blanking, and VSYNC delayed by it."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed, equal, plus_one

SHORTEST_DELAY = 5  # clocks, of a `SyncDelay`


class Flywheel(wiring.Component):
    """Counts the clocks of each line in `x`, which is 0 five clocks after `de` rises.

    If `measures` is high as `de` rises, the line that this ends gives the `period`, which is its
    clocks less 4. While `measures` is low, `x` also starts again at each period with no `de`.
    `line_starts` is high a clock after `x` is 0, and `de_rose` a clock after the rise.
    """

    def __init__(self, bits: int) -> None:
        given = {"x": Out(bits), "period": Out(bits), "de_rose": Out(1), "line_starts": Out(1)}
        super().__init__({"de": In(1), "measures": In(1), **given})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        x, period = (Signal(len(self.x), name=name, reset_less=True) for name in ("x", "period"))
        de = [self.de]
        for clocks in range(1, 5):
            de.append(delayed(m, de[-1], 1, f"de{clocks}"))
        rises = de[0] & ~de[1]
        rose = delayed(m, rises, 1, "de_rose")
        # The period is taken as many clocks before `x` starts again as its comparison takes.
        with m.If(delayed(m, rises & self.measures, 1, "measured")):
            m.d.sync += period.eq(x)
        is_due = equal(m, x, period, "at_period") & ~self.measures
        wraps = delayed(m, de[3] & ~de[4] | is_due, 1, "wraps")
        m.d.sync += x.eq(Mux(wraps, 0, plus_one(x)))
        m.d.comb += [self.x.eq(x), self.period.eq(period), self.de_rose.eq(rose)]
        m.d.comb += self.line_starts.eq(delayed(m, wraps, 2, "line_starts"))
        return m


class SyncDelay(wiring.Component):
    """Gives each edge of `i` on `o`, `lines` lines and `clocks` clocks later, with no line buffer.

    For each direction, a counter keeps the place of the last edge within a line, by a `Flywheel`'s
    `period`, and a shift register has a bit for each line on the way. `clocks` is at least
    `SHORTEST_DELAY`, and less than a line. `edge` is high a clock after `i` changes.
    """

    def __init__(self, bits: int, clocks: int, lines: int) -> None:
        self._clocks, self._lines = clocks, lines
        super().__init__({"i": In(1), "period": In(bits), "o": Out(1), "edge": Out(1)})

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
            m.d.comb += self.o.eq(delayed(m, before, self._clocks - 1, "level"))
        return m

    def _replay(self, m: Module, edge: Value, name: str) -> Value:
        left = Signal(len(self.period), name=f"{name}_left", reset_less=True)
        was_zero, is_there, counts = (
            Signal(name=f"{name}_{part}", reset_less=True) for part in ("zero", "there", "counts")
        )
        # With `counts` in place of the constant -1, an iCE40 loads and counts in one cell a bit.
        less = Cat(left, counts) + counts.replicate(len(left))
        m.d.sync += [left.eq(Mux(counts, less, self.period)), was_zero.eq(less[len(left)])]
        m.d.sync += [is_there.eq(was_zero), counts.eq(~is_there)]
        with m.If(edge):
            m.d.sync += [left.eq(self._clocks - SHORTEST_DELAY), counts.eq(1)]
            m.d.sync += [was_zero.eq(0), is_there.eq(0)]
        pending = Signal(1 + self._lines, name=f"{name}_pending")
        moves = is_there.as_signed()  # as gates, for the reason that `load_enable` gives
        m.d.sync += pending.eq(pending << 1 & moves | pending & ~moves | edge)
        return is_there & pending[-1]
