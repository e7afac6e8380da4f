# amaranth: UnusedElaboratable=no
"""Average pooling of the pixels' features over cells of 8x8."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from ...golden.network import CELL, CELL_BITS, FEATURES
from ..flops import delayed, load_enable
from ..ram import Ram
from .geometry import Geometry
from .line_tracker import line_layout


class AveragePool(wiring.Component):
    """Sums `values` over cells, one beat a clock, and queues the means of `banks` rows of them.

    `valid` and `last` come a clock ahead of `values`, which must be zero between beats. It needs
    `idle_after_line` clocks of blanking. `last_column` is the number of the last whole cell.

    `row_pooled` puts the means so far into the queue, and `takes_row` moves on to the next in it.
    `r_data` is word `r_word` of that row's cell `r_column`, `latency` clocks later.
    """

    latency = 1 + Ram.latency
    idle_after_line = FEATURES + Ram.latency + 6

    def __init__(self, geometry: Geometry, values: data.StructLayout, least_banks: int) -> None:
        self._columns, network = geometry.columns, geometry.network
        self._word, self._bits = min(FEATURES, network.word), network.activation_bits
        self._cell_bits = ceil_log2(least_banks * self._columns)
        self.banks = (1 << self._cell_bits) // self._columns
        column = range(self._columns)
        pulses = dict.fromkeys(("valid", "last", "row_pooled", "takes_row"), In(1))
        super().__init__(
            pulses
            | {
                "values": In(values),
                "line": In(line_layout(geometry)),
                "last_column": Out(column),
                "r_column": In(column),
                "r_word": In(exact_log2(FEATURES // self._word)),
                "r_data": Out(self._word * self._bits),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        x = Signal(CELL_BITS)
        has_cell, clears, leaves = Signal(), Signal(init=1), Signal()
        whole = x == CELL - 1
        m.d.sync += [
            load_enable(self.valid, x, Mux(self.last, 0, x + 1)),
            load_enable(self.valid, has_cell, ~self.last & (has_cell | whole)),
            clears.eq(self.valid & (whole | self.last)),
            leaves.eq(self.valid & (whole | self.last & ~has_cell)),
        ]
        line_ends = delayed(m, self.valid & self.last, FEATURES + 2, "line_ends", reset=True)

        # A cell's sums leave one a clock, so that one adder and a narrow RAM serve them all.
        place = Signal(exact_log2(FEATURES) + len(self.last_column))
        leaving = Signal()
        m.d.sync += leaving.eq(leaves | leaving & ~place[: exact_log2(FEATURES)].all())
        m.d.sync += place.eq(Mux(line_ends, 0, place + leaving))
        with m.If(line_ends):
            m.d.sync += self.last_column.eq(place[exact_log2(FEATURES) :] - 1)

        across = delayed(m, self._across(m, clears, leaves), Ram.latency + 1, "across")
        total = Signal(len(across) + CELL_BITS, reset_less=True)
        m.submodules.sums = sums = Ram(len(total), self._columns * FEATURES)
        goes_on = delayed(m, self.line.in_band != 0, 1, "goes_on")
        m.d.sync += total.eq(across + delayed(m, Mux(goes_on, sums.r_data, 0), 1, "above"))
        summed = delayed(m, leaving, Ram.latency + 2, "summed", reset=True)
        summed_place = Signal.like(place)
        restarts = delayed(m, line_ends, Ram.latency + 3, "restarts", reset=True)
        m.d.sync += summed_place.eq(Mux(restarts, 0, summed_place + summed))
        m.d.comb += [sums.r_addr.eq(place), sums.w_addr.eq(summed_place)]
        m.d.comb += [sums.w_en.eq(summed), sums.w_data.eq(total)]
        self._keep(m, total, summed, summed_place)
        return m

    def _across(self, m: Module, clears: Value, leaves: Value) -> Value:
        """Each feature's sum along a cell's line, in turn, with their highest bits aligned."""
        values = [self.values[name] for name, _ in self.values.shape()]
        bits, behind = max(map(len, values)), Value.cast(0)
        for at, value in reversed(list(enumerate(values))):
            total = Signal(len(value) + CELL_BITS, name=f"across{at}", reset_less=True)
            queued = Signal(bits + CELL_BITS, name=f"queued{at}", reset_less=True)
            grown = (total + value)[: len(total)]
            m.d.sync += total.eq(Mux(clears, 0, grown))
            m.d.sync += queued.eq(Mux(leaves, grown.shift_left(bits - len(value)), behind))
            behind = queued
        return behind

    def _keep(self, m: Module, total: Value, summed: Value, place: Value) -> None:
        """Every line writes its means, as a frame of less than a band has no other end."""
        word, bits = self._word, self._bits
        means = Signal((word - 1) * bits, reset_less=True)
        newest = Cat(means, total.shift_left(bits)[-bits:])
        m.d.sync += means.eq(newest[bits:])

        w_row = Signal(self._cell_bits, init=self._columns)
        r_row = Signal(self._cell_bits)
        for row, moves in (w_row, self.row_pooled), (r_row, self.takes_row):
            with m.If(moves):
                m.d.sync += row.eq(row + self._columns)
        w_cell = delayed(m, w_row + place[exact_log2(FEATURES) :], 1, "w_cell")
        read = Cat(self.r_word, r_row + self.r_column)
        m.submodules.cells = cells = Ram(len(newest), 1 << len(self.r_word) + self._cell_bits)
        m.d.comb += [
            cells.w_en.eq(summed & place[: exact_log2(word)].all()),
            cells.w_addr.eq(Cat(place[exact_log2(word) : exact_log2(FEATURES)], w_cell)),
            cells.w_data.eq(newest),
            cells.r_addr.eq(delayed(m, read, 1, "read")),
            self.r_data.eq(cells.r_data),
        ]
