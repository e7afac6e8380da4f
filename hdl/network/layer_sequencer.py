# amaranth: UnusedElaboratable=no
"""The network's loops: over the layers that are due, their cells, and each cell's terms."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from .plan import Plan
from .program import Program

_SETTLING = 5  # clocks in which a new layer's constants reach every register


def shape_for(values: Sequence[int]) -> Shape:
    return Shape.cast(range(min(0, *values), max(1, *values) + 1))


def layer_index(plan: Plan) -> range:
    """It counts from 0, and rests beyond the last layer."""
    return range(len(plan.network.layers) + 1)


def per_layer(m: Module, layer: Value, name: str, values: Sequence[int]) -> Value:
    """A register that holds the `layer`th of `values`, or 0 beyond them. Each bit is one LUT."""
    shape = shape_for(values)
    columns = (
        sum((value >> bit & 1) << at for at, value in enumerate(values))
        for bit in range(shape.width)
    )
    bits = (Const(each, 1 << len(layer)).bit_select(layer, 1) for each in columns)
    signal = Signal(shape, name=name, reset_less=True)
    m.d.sync += signal.eq(Cat(bits))
    return signal


class LayerSequencer(wiring.Component):
    """Issues the terms of one step of the `Plan` at each `step_starts`, until `step_ends`.

    While `running`, it gives a `term` and its `column` (in cells of level 0, up to `last_column`)
    every 2 clocks. `late` marks the second clock, and `ends_cell` a cell's last term. With two
    cells abreast, `column` is the second's in that clock.

    `new_layer` comes just before the first term of `layer`. After its last term,
    `layer` holds for `pause` clocks, so that the results can be written. `step` counts modulo the
    schedule's period. `steps` counts from `frame_starts`, and saturates. `row_ends` comes with
    `step_ends` if the last layer was due. `is_last` follows `layer` by a clock.
    """

    overhead = _SETTLING + 5  # the most clocks that a layer takes beyond its terms and its pause

    def __init__(self, program: Program, column_bits: int, pause: int) -> None:
        self._program, self._pause, plan = program, pause, program.plan
        highest = max(*plan.lags, *(term["from_step"] for term in program.terms))
        super().__init__(
            {
                "frame_starts": In(1),
                "step_starts": In(1),
                "last_column": In(column_bits),
                "step": Out(max(2, plan.top_level)),
                "steps": Out(highest.bit_length()),
                "layer": Out(layer_index(plan), init=len(plan.network.layers)),
                "is_last": Out(1),
                "new_layer": Out(1),
                "running": Out(1),
                "late": Out(1),
                "term": Out(range(len(program.terms))),
                "column": Out(column_bits),
                "ends_cell": Out(1),
                "step_ends": Out(1),
                "row_ends": Out(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.d.sync += self.late.eq(~self.late)
        begun = Signal(reset_less=True)
        rises = delayed(m, begun & ~self.steps.all(), 1, "rises")
        with m.If(self.frame_starts):
            m.d.sync += [self.step.eq(-1), self.steps.eq(0), begun.eq(0)]
        with m.Elif(self.step_starts):
            m.d.sync += [self.step.eq(self.step + 1), begun.eq(1)]
            m.d.sync += self.steps.eq(self.steps + rises)

        plan, is_last = self._program.plan, self.is_last
        levels = plan.network.levels[1:]
        lag = per_layer(m, self.layer, "lag", plan.lags[1:])
        period = per_layer(m, self.layer, "period", [(1 << level) - 1 for level in levels])
        due = Cat((self.step ^ lag) & period == 0, self.steps >= lag)
        is_due = delayed(m, delayed(m, due, 1, "due").all(), 1, "is_due")
        m.d.sync += is_last.eq(self.layer == len(levels) - 1)

        # One count times the pause after a layer, and the settling of the next.
        count = Signal(range(self._pause + _SETTLING + 4))
        is_busy = Signal()
        moves_on = delayed(m, (count == self._pause) & is_busy, 1, "moves_on", reset=True)
        settled = delayed(m, count == self._pause + _SETTLING, 1, "settled", reset=True)
        ready = self.new_layer
        ends_row = self._loop(m)
        m.d.sync += count.eq(Mux(self.running | ready | ~is_busy, 0, count + 1))
        m.d.sync += ready.eq(settled & is_due | ready & ~self.late)
        with m.If(self.late):
            m.d.sync += self.running.eq(ready | self.running & ~ends_row)
        with m.If(settled & ~is_due):
            m.d.sync += count.eq(self._pause)
        with m.If(moves_on):
            m.d.sync += [self.layer.eq(self.layer + 1), is_busy.eq(~is_last)]
        with m.If(self.step_starts):
            m.d.sync += [self.layer.eq(0), is_busy.eq(1), count.eq(self._pause + 1)]
        m.d.sync += self.step_ends.eq(moves_on & is_last)
        m.d.comb += self.row_ends.eq(delayed(m, moves_on & is_last & is_due, 1, "row_ends"))
        return m

    def _loop(self, m: Module) -> Value:
        """Returns whether the term is the row's last."""
        firsts, levels = self._program.first_terms, self._program.plan.network.levels[1:]
        first = per_layer(m, self.layer, "first_term", firsts[:-1])
        nearly_last = per_layer(m, self.layer, "nearly_last", [each - 2 for each in firsts[1:]])
        abreast, column = self._program.plan.abreast, Signal.like(self.column)
        inside = per_layer(m, self.layer, "inside", [(abreast << level) - 1 for level in levels])
        inside |= Const(0, len(column))
        second = per_layer(m, self.layer, "second", [abreast - 1 << level for level in levels])
        m.d.comb += self.column.eq(column | Mux(self.late, second, 0))

        will_end = delayed(m, self.term == nearly_last, 1, "will_end")
        corner = delayed(m, (column | inside)[: len(column)], 1, "corner")
        at_end = delayed(m, corner >= self.last_column, 1, "at_end")
        with m.If(self.late):
            m.d.sync += self.term.eq(Mux(self.ends_cell | ~self.running, first, self.term + 1))
            m.d.sync += self.ends_cell.eq(will_end & self.running)
            with m.If(self.ends_cell | ~self.running):
                m.d.sync += column.eq(Mux(self.running, corner + 1, 0))
        return self.ends_cell & at_end
