# amaranth: UnusedElaboratable=no
"""Average pooling of the pixels' features over cells of 8x8."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from ...golden import Network
from ...golden.network import CELL, CELL_BITS, FEATURES
from ..flops import delayed, load_enable
from ..ram import Ram
from .line_tracker import LINE


class AveragePool(wiring.Component):
    """Sums `values` over cells, one beat a clock, and keeps the means of the last whole band.

    `valid` and `last` mark the beats, and `values` must be zero between them. It needs
    `idle_after_line` clocks of blanking. `last_column` is the number of the last whole cell.

    `r_data` is word `r_word` of cell `r_column`, 2 clocks later. A band's means can be read while
    the next band comes in.
    """

    lead = 1  # `valid` and `last` come so many clocks ahead of `values`
    idle_after_line = FEATURES + Ram.latency + 6

    def __init__(self, network: Network, values: data.StructLayout, width: int) -> None:
        self._network, self._columns = network, max(1, width // CELL)
        column = max(1, ceil_log2(self._columns))
        super().__init__(
            {
                "valid": In(1),
                "last": In(1),
                "values": In(values),
                "line": In(LINE),
                "last_column": Out(column),
                "r_column": In(column),
                "r_word": In(exact_log2(FEATURES // network.word)),
                "r_data": Out(network.word * network.activation_bits),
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
        with m.If(leaving & self.line.top):
            m.d.sync += self.last_column.eq(place[exact_log2(FEATURES) :])

        across = delayed(m, self._across(m, clears, leaves), Ram.latency + 1, "across")
        total = Signal(len(across) + CELL_BITS, reset_less=True)
        m.submodules.sums = sums = Ram(len(total), max(2, self._columns) * FEATURES)
        goes_on = delayed(m, self.line.in_band != 0, 1, "goes_on")
        m.d.sync += total.eq(across + delayed(m, Mux(goes_on, sums.r_data, 0), 1, "above"))
        summed = delayed(m, leaving, Ram.latency + 2, "summed", reset=True)
        summed_place = Signal.like(place)
        restarts = delayed(m, line_ends, Ram.latency + 3, "restarts", reset=True)
        m.d.sync += summed_place.eq(Mux(restarts, 0, summed_place + summed))
        m.d.comb += [sums.r_addr.eq(place), sums.w_addr.eq(summed_place)]
        m.d.comb += [sums.w_en.eq(summed), sums.w_data.eq(total)]
        self._keep(m, total, summed, summed_place, restarts)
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

    def _keep(self, m: Module, total: Value, summed: Value, place: Value, ends: Value) -> None:
        """Write the means to two banks in turn. Flush lines do not, so the last band repeats."""
        word, bits, line = self._network.word, self._network.activation_bits, self.line
        counts = line.in_band.all() & (line.real | line.in_first_band)
        counts = delayed(m, counts, 1, "counts")
        bank, read_bank = Signal(), Signal(reset_less=True)
        with m.If(line.in_band == 0):
            m.d.sync += read_bank.eq(~bank)
        m.d.sync += bank.eq(bank ^ ends & counts)
        means = Signal((word - 1) * bits, reset_less=True)
        newest = Cat(means, total.shift_left(bits)[-bits:])
        m.d.sync += means.eq(newest[bits:])

        read = Cat(self.r_word, self.r_column, read_bank)
        m.submodules.cells = cells = Ram(len(newest), 1 << len(read))
        m.d.comb += [
            cells.w_en.eq(summed & counts & place[: exact_log2(word)].all()),
            cells.w_addr.eq(Cat(place[exact_log2(word) :], bank)),
            cells.w_data.eq(newest),
            cells.r_addr.eq(read),
            self.r_data.eq(cells.r_data),
        ]
