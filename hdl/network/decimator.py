# amaranth: UnusedElaboratable=no
"""Runs the network at half resolution on wide frames."""

from math import ceil
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib.wiring import In

from ...golden.network import CELL
from ..flops import delayed, load_enable
from ..ram import Ram
from ..stage import LineTime, StageCircuit, StageConfig, WideFrames
from .circuit import NetworkCircuit
from .line_tracker import LineTracker, tag_lines


class Decimator(StageCircuit):
    """Passes `i` through `inner` to `o`. If `is_wide`, `inner` sees every second pixel and line.

    `is_wide` is sampled a clock after a frame's first beat. A wide frame's scores go into a line
    buffer, from which the next two lines read each twice. It takes one beat a clock, and a beat
    leaves `latency` clocks later. `wide` gives a wide frame's extra lines of delay, and its line
    time.
    """

    def __init__(self, inner: NetworkCircuit, config: StageConfig, from_width: int) -> None:
        super().__init__(config, is_wide=In(1))
        self._inner, self.lines, self.line_time = inner, inner.lines, inner.line_time
        self.latency = LineTracker.latency + 1 + inner.latency + 1
        self.idle_after_line = max(self.latency, inner.idle_after_line)

        # The inner circuit gets every second line, so it has two lines' time for each.
        time = inner.line_time
        assert time
        per_cell = max(2, ceil(time.per_cell / 2) - CELL)
        spare = ceil((time.spare_cells + 2) * time.per_cell / per_cell) + CELL
        self.wide = WideFrames(from_width, inner.lines + 1, LineTime(per_cell, spare))

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        assert self.wide
        m.submodules.inner = inner = self._inner
        m.submodules.tracker = tracker = LineTracker(self.lines + self.wide.more_lines)
        tracker.follow(m, i)
        halves = Signal(reset_less=True)
        with m.If(delayed(m, i.valid & i.p.first, 1, "started", reset=True)):
            m.d.sync += halves.eq(self.is_wide)

        valid = delayed(m, i.valid, LineTracker.latency, "valid", reset=True)
        beat = delayed(m, i.p, LineTracker.latency, "beat")
        odd, owes_first = Signal(), Signal(reset_less=True)
        m.d.sync += load_enable(valid, odd, ~odd & ~beat.last)
        with m.If(valid):
            m.d.sync += owes_first.eq(beat.first & halves)
        taken = ~halves | (odd | beat.last) & ~tracker.line.in_band[0]
        m.d.comb += inner.i.valid.eq(delayed(m, valid & taken, 1, "taken", reset=True))
        m.d.comb += inner.i.p.eq(delayed(m, beat, 1, "beat"))
        m.d.comb += inner.i.p.first.eq(delayed(m, beat.first | owes_first, 1, "first"))

        # Each score is read just before the inner circuit can write the next over it.
        wait = 1 + inner.latency - Ram.latency
        valid = delayed(m, valid, wait, "valid", reset=True)
        last = delayed(m, beat.last, wait, "last")
        m.submodules.scores = scores = Ram(8, -(-self.config.size[0] // 2))
        m.d.comb += [
            scores.r_addr.eq(_column(m, valid, last, len(scores.r_addr) + 1)[1:]),
            scores.w_addr.eq(_column(m, inner.o.valid, inner.o.p.last, len(scores.w_addr))),
            scores.w_en.eq(inner.o.valid & halves),
            scores.w_data.eq(inner.o.p.score),
        ]

        doubled = Signal(o.p.shape())
        valid = delayed(m, valid, Ram.latency, "valid", reset=True)
        tag_lines(m, doubled, tracker.line, valid, delayed(m, last, Ram.latency, "last"))
        m.d.comb += doubled.score.eq(scores.r_data)
        m.d.sync += o.valid.eq(valid)
        m.d.comb += o.p.eq(delayed(m, Mux(halves, doubled, inner.o.p), 1, "beat"))
        return m


def _column(m: Module, valid: Value, last: Value, bits: int) -> Value:
    column = Signal(bits)
    m.d.sync += load_enable(valid, column, Mux(last, 0, column + 1)[:bits])
    return column
