# amaranth: UnusedElaboratable=no
"""The network's loops: over the layers that are due, their cells, and each cell's terms."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from .program import Program

_SETTLING = 5  # clocks in which a new layer's constants reach every register


def shape_for(values: Sequence[int]) -> Shape:
    return Shape.cast(range(min(0, *values), max(1, *values) + 1))


def per_layer(m: Module, layer: Value, name: str, values: Sequence[int]) -> Value:
    """A register that holds the entry of `values` that the one-hot `layer` selects."""
    shape = shape_for(values)
    bits = (
        Cat(layer[at] for at, value in enumerate(values) if value >> bit & 1).any()
        for bit in range(shape.width)
    )
    signal = Signal(shape, name=name, reset_less=True)
    m.d.sync += signal.eq(Cat(bits))
    return signal


class LayerSequencer(wiring.Component):
    """Issues the terms of one step of the `Plan` at each `band_starts`. `frame_starts` stops it.

    While `running`, it gives a `term` and its `column` (in cells of level 0, up to `last_column`)
    every 2 clocks. `late` marks the second clock, and `ends_cell` a cell's last term.

    `layer` is one-hot, and `new_layer` comes just before its first term. After its last term,
    `layer` holds for `pause` clocks, so that the results can be written. `step` counts modulo the
    schedule's period. `steps` counts from the frame's start, and saturates.
    """

    def __init__(self, program: Program, column_bits: int, pause: int) -> None:
        self._program, self._pause, plan = program, pause, program.plan
        highest = max(plan.lags[-1] + 2, *(term["from_step"] for term in program.terms))
        super().__init__(
            {
                "frame_starts": In(1),
                "band_starts": In(1),
                "last_column": In(column_bits),
                "step": Out(max(2, plan.top_level)),
                "steps": Out(highest.bit_length()),
                "layer": Out(len(plan.network.layers)),
                "new_layer": Out(1),
                "running": Out(1),
                "late": Out(1),
                "term": Out(range(len(program.terms))),
                "column": Out(column_bits),
                "ends_cell": Out(1),
            }
        )

    @staticmethod
    def overhead(pause: int) -> int:
        """The most clocks that a layer takes beyond its terms, due or not."""
        return pause + _SETTLING + 5

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.d.sync += self.late.eq(~self.late)
        begun = Signal(reset_less=True)
        rises = delayed(m, begun & ~self.steps.all(), 1, "rises")
        with m.If(self.frame_starts):
            m.d.sync += [self.step.eq(-1), self.steps.eq(0), begun.eq(0)]
        with m.Elif(self.band_starts):
            m.d.sync += [self.step.eq(self.step + 1), begun.eq(1)]
            m.d.sync += self.steps.eq(self.steps + rises)

        plan = self._program.plan
        due = Cat(
            self.step[: layer.level] == lag % (1 << layer.level)
            for layer, lag in zip(plan.network.layers, plan.lags[1:], strict=True)
        )
        is_due = delayed(m, (self.layer & delayed(m, due, 1, "due")).any(), 1, "is_due")

        # One count times the pause after a layer, and the settling of the next.
        count = Signal(range(self._pause + _SETTLING + 4))
        undisturbed = ~self.band_starts
        moves_on = delayed(m, (count == self._pause) & undisturbed, 1, "moves_on")
        settled = delayed(m, (count == self._pause + _SETTLING) & undisturbed, 1, "settled")
        ready = self.new_layer
        ends_row = self._loop(m)
        m.d.sync += count.eq(Mux(self.running | ready | settled, 0, count + 1))
        m.d.sync += ready.eq(settled & is_due | ready & ~self.late)
        with m.If(self.late):
            m.d.sync += self.running.eq(ready | self.running & ~ends_row)
        with m.If(moves_on):
            m.d.sync += self.layer.eq(self.layer << 1)
        with m.If(self.band_starts):
            m.d.sync += [self.layer.eq(1), count.eq(self._pause + 1)]
        with m.If(self.frame_starts):
            m.d.sync += [self.layer.eq(0), self.running.eq(0)]
        return m

    def _loop(self, m: Module) -> Value:
        """Returns whether the term is the row's last."""
        firsts, levels = self._program.first_terms, self._program.plan.network.levels[1:]
        first = per_layer(m, self.layer, "first_term", firsts[:-1])
        nearly_last = per_layer(m, self.layer, "nearly_last", [each - 2 for each in firsts[1:]])
        inside = per_layer(m, self.layer, "inside_cell", [(1 << level) - 1 for level in levels])
        inside |= Const(0, len(self.column))

        will_end = delayed(m, self.term == nearly_last, 1, "will_end")
        corner = delayed(m, (self.column | inside)[: len(self.column)], 1, "corner")
        at_end = delayed(m, corner >= self.last_column, 1, "at_end")
        with m.If(self.late):
            m.d.sync += self.term.eq(Mux(self.ends_cell | ~self.running, first, self.term + 1))
            m.d.sync += self.ends_cell.eq(will_end & self.running)
            with m.If(self.ends_cell | ~self.running):
                m.d.sync += self.column.eq(Mux(self.running, corner + 1, 0))
        return self.ends_cell & at_end
