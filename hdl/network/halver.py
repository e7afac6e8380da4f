# amaranth: UnusedElaboratable=no
"""Wide frames go through the network at half size."""

from math import ceil
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib.wiring import In

from ...golden.network import CELL
from ..flops import delayed, load_enable
from ..ram import Ram
from ..stage import LineTime, StageCircuit, StageConfig, WideFrames
from .circuit import NetworkCircuit
from .raster import Raster, tag_lines


class Halver(StageCircuit):
    """Passes ticks through `inner`, or every second one of every second line if `is_wide`.

    `is_wide` is sampled a clock after a frame's first beat. A wide frame's scores go into a line
    buffer, from which the next two lines read each twice. One beat a clock; `wide` has the timing.
    """

    def __init__(self, inner: NetworkCircuit, config: StageConfig, from_width: int) -> None:
        super().__init__(config, is_wide=In(1))
        self._inner, self.lines, self.line_time = inner, inner.lines, inner.line_time
        self.latency = Raster.latency + 1 + inner.latency + 1
        self.idle_after_line = max(self.latency, inner.idle_after_line)

        # The inner circuit has a whole line's ticks, and then the next line's time.
        time = inner.line_time
        assert time
        per_cell = max(2, ceil(time.per_cell / 2) - CELL)
        spare = ceil((time.spare_cells + 2) * time.per_cell / per_cell) + CELL
        self.wide = WideFrames(from_width, inner.lines + 1, LineTime(per_cell, spare))

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        assert self.wide
        m.submodules.inner = inner = self._inner
        m.submodules.raster = raster = Raster(self.lines + self.wide.more_lines)
        raster.follow(m, i)
        halves = Signal(reset_less=True)
        with m.If(delayed(m, i.valid & i.p.first, 1, "started", reset=True)):
            m.d.sync += halves.eq(self.is_wide)

        valid = delayed(m, i.valid, Raster.latency, "valid", reset=True)
        tick = delayed(m, i.p, Raster.latency, "tick")
        odd, owes_first = Signal(), Signal(reset_less=True)
        m.d.sync += load_enable(valid, odd, ~odd & ~tick.last)
        with m.If(valid):
            m.d.sync += owes_first.eq(tick.first & halves)
        taken = ~halves | (odd | tick.last) & ~raster.line.in_band[0]
        m.d.comb += inner.i.valid.eq(delayed(m, valid & taken, 1, "taken", reset=True))
        m.d.comb += inner.i.p.eq(delayed(m, tick, 1, "tick"))
        m.d.comb += inner.i.p.first.eq(delayed(m, tick.first | owes_first, 1, "first"))

        # Each score is read just before the inner circuit can write the next over it.
        wait = 1 + inner.latency - Ram.latency
        valid = delayed(m, valid, wait, "valid", reset=True)
        last = delayed(m, tick.last, wait, "last")
        m.submodules.scores = scores = Ram(8, -(-self.config.size[0] // 2))
        m.d.comb += [
            scores.r_addr.eq(_column(m, valid, last, len(scores.r_addr) + 1)[1:]),
            scores.w_addr.eq(_column(m, inner.o.valid, inner.o.p.last, len(scores.w_addr))),
            scores.w_en.eq(inner.o.valid & halves),
            scores.w_data.eq(inner.o.p.score),
        ]

        doubled = Signal(o.p.shape())
        valid = delayed(m, valid, Ram.latency, "valid", reset=True)
        tag_lines(m, doubled, raster.line, valid, delayed(m, last, Ram.latency, "last"))
        m.d.comb += doubled.score.eq(scores.r_data)
        m.d.sync += o.valid.eq(valid)
        m.d.comb += o.p.eq(delayed(m, Mux(halves, doubled, inner.o.p), 1, "tick"))
        return m


def _column(m: Module, valid: Value, last: Value, bits: int) -> Value:
    column = Signal(bits)
    m.d.sync += load_enable(valid, column, Mux(last, 0, column + 1)[:bits])
    return column
