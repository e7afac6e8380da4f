# amaranth: UnusedElaboratable=no
"""Upsampling of the last layer's cells to a score for each pixel."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden import Network
from ...golden.network import CELL, CELL_BITS
from ..datapath import Node, Schedule, Sum, select
from ..datapath.node import digits
from ..flops import at_line_start, delayed, load_enable
from ..ram import Ram
from .line_tracker import LINE

_ROW_BITS = 2  # two rows are read while a third is written


class Interpolator(wiring.Component):
    """Interpolates each cell's two scores bilinearly, and mixes them by the pixel's `guide`.

    While `writes` is high, `ends` holds the two scores of the cell at `column`. A row is written
    during one `step`, and read during the next two. `first_row` says that there is no row above it.

    It takes one beat a clock, marked by `valid` and `last`. The beat's `guide` comes
    `guide_latency` clocks after it, and its `score` leaves `latency` clocks after it.
    """

    def __init__(self, network: Network, column_bits: int) -> None:
        bits = network.activation_bits
        beats = dict.fromkeys(("valid", "last", "first_row", "writes"), In(1))
        columns = dict.fromkeys(("column", "last_column"), In(column_bits))
        rows = {"line": In(LINE), "step": In(_ROW_BITS), "ends": In(2 * bits)}
        pixels = {"guide": In(network.guide.score_bits), "score": Out(8)}
        super().__init__(beats | columns | rows | pixels)

        self._above, self._below = (Signal(2 * bits, name=name) for name in ("above", "below"))
        above, below = (
            [s * (1 << 8 - bits) for s in _ends(row)] for row in (self._above, self._below)
        )
        down = Node.source("down", self.line.in_band)
        self._down = [_between(*pair, down).node() for pair in zip(above, below, strict=True)]
        self._to_cells = 1 + Ram.latency + 1 + max(node.time for node in self._down)

        self._left, self._right = (
            Signal(16, name=name, reset_less=True) for name in ("left", "right")
        )
        self._x = Signal(CELL_BITS, name="x")
        across = Node.source("across", self._x)
        pairs = zip(_ends(self._left), _ends(self._right), strict=True)
        low, high = (Sum.of(_between(*pair, across).node()) for pair in pairs)
        wait = max(low.node().time, high.node().time)
        guide = Node("guide", lambda: self.guide, (), 0, (1 << len(self.guide)) - 1, wait)
        self._score = _between(low, high, guide).node()
        self.guide_latency = self._to_cells + wait
        self.latency = self._to_cells + 1 + self._score.time

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        x = Signal(CELL_BITS, init=CELL // 2)  # from the centre of the cell to the left
        m.d.sync += load_enable(self.valid, x, Mux(self.last, CELL // 2, x + 1))
        starts_line = at_line_start(m, self.valid, self.last)
        moves = self.valid & (starts_line | (x == 0))

        column = Signal.like(self.column, reset_less=True)
        goes_on = delayed(m, column != self.last_column, 1, "goes_on")
        with m.If(moves):
            m.d.sync += column.eq(Mux(starts_line, 0, column + goes_on))
        m.submodules.rows = rows = Ram(len(self.ends), 1 << len(column) + _ROW_BITS)
        row = Mux(moves & ~self.first_row, self.step - 2, self.step - 1)[:_ROW_BITS]
        m.d.comb += [
            rows.w_en.eq(self.writes),
            rows.w_addr.eq(Cat(self.column, self.step)),
            rows.w_data.eq(self.ends),
            rows.r_addr.eq(Cat(column, delayed(m, row, 1, "row"))),
            self._above.eq(delayed(m, rows.r_data, 1, "above")),
            self._below.eq(rows.r_data),
        ]

        schedule, clocks = Schedule(m, [*self._down, self._score]), max(n.time for n in self._down)
        cell = Cat((schedule.at(node, clocks) | Const(0, 8))[:8] for node in self._down)
        alone = delayed(m, starts_line, self._to_cells, "alone")
        with m.If(delayed(m, moves, self._to_cells, "moves")):
            m.d.sync += [self._left.eq(Mux(alone, cell, self._right)), self._right.eq(cell)]
        m.d.comb += self._x.eq(delayed(m, x, self._to_cells + 1, "x"))
        m.d.comb += self.score.eq(schedule.at(self._score, self._score.time))
        return m


def _ends(both: Value) -> list[Sum]:
    return [Sum.of(Node.source("end", both.word_select(at, len(both) // 2))) for at in (0, 1)]


def _between(start: Sum, end: Sum, share: Node) -> Sum:
    """Linear interpolation with no multiplier: each bit of `share` selects `start` or `end`."""
    parts = (select(bit, end, start) * (1 << at) for at, bit in enumerate(digits(share, 1)))
    return (sum(parts, start) / (1 << share.width)).floor()
