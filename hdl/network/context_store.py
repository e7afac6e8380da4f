# amaranth: UnusedElaboratable=no
"""The RAM between the last layer, which writes rows of cells, and the lines that read them."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from ..ram import Ram


class ContextStore(wiring.Component):
    """Holds rows of `columns` cells in `depth` words. If that is a power of two, it is a ring.

    The writer starts at row 0 with `w_restarts`, and moves down at `w_next_row`. While `w_en` is
    high, `w_data` is the cell at `w_column`.

    The reader is held above row 0 by `r_restarts`, and moves down at `r_next_row`. `latency` clocks
    after `reads`, `above` and `below` are the cells on either side of it, at the `r_column` of the
    next two clocks. It reads once in 2 clocks. `has_row` says that `below` has been written.
    """

    latency = 4 + Ram.latency

    def __init__(self, bits: int, columns: int, depth: int) -> None:
        self._columns, self._depth = columns, depth
        pulses = ("w_restarts", "w_next_row", "w_en", "r_restarts", "r_next_row", "reads")
        places = dict.fromkeys(("w_column", "r_column"), In(range(columns)))
        cells = {"w_data": In(bits), "above": Out(bits), "below": Out(bits), "has_row": Out(1)}
        super().__init__(dict.fromkeys(pulses, In(1)) | places | cells)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.cells = cells = Ram(len(self.w_data), self._depth)
        written, upper, lower = (
            Signal.like(cells.r_addr, name=name, reset_less=True)
            for name in ("written", "upper", "lower")
        )
        with m.If(self.w_restarts):
            m.d.sync += written.eq(0)
        with m.Elif(self.w_next_row):
            m.d.sync += written.eq(written + self._columns)
        with m.If(self.r_restarts):
            m.d.sync += [upper.eq(0), lower.eq(0)]
        with m.Elif(self.r_next_row):
            m.d.sync += [upper.eq(lower), lower.eq(lower + self._columns)]

        row = delayed(m, Mux(self.reads, upper, lower), 1, "row")
        m.d.comb += [
            cells.w_en.eq(delayed(m, self.w_en, 1, "w_en")),
            cells.w_addr.eq(delayed(m, written + self.w_column, 1, "w_addr")),
            cells.w_data.eq(delayed(m, self.w_data, 1, "w_data")),
            cells.r_addr.eq(delayed(m, row + self.r_column, 1, "r_addr")),
            self.below.eq(delayed(m, cells.r_data, 1, "below")),
            self.above.eq(delayed(m, self.below, 1, "above")),
            # The reader never passes the writer, so they differ only if the writer is ahead.
            self.has_row.eq(delayed(m, written != lower, 1, "has_row")),
        ]
        return m
