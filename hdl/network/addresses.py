# amaranth: UnusedElaboratable=no
"""The address generator of the RAM that holds every layer's activations."""

from collections.abc import Sequence
from typing import Any

from amaranth import Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..datapath import Node, Schedule, Sum, at_least, select
from ..datapath.node import digits
from ..datapath.rom import rom
from ..flops import delayed
from .layer_sequencer import layer_index, per_layer
from .plan import Plan


def by_level(level: Value, values: Sequence[Any]) -> Value:
    found = Value.cast(values[0])
    for at, value in enumerate(values[1:], 1):
        found = Mux(level == at, value, found)
    return found


class ActivationAddresses(wiring.Component):
    """Gives the `address` of `slot` and `column` in the ring buffer of `level`, one a clock.

    `address` follows `slot` and `level` by `latency` clocks, and `column` comes `column_latency`
    clocks after those two. In the clock after `step_starts`, the rings that are due at `step`
    advance. `layer` is the one that reads or writes.
    """

    def __init__(self, plan: Plan, columns: int, column_bits: int, step_bits: int) -> None:
        self._plan, levels = plan, range(plan.top_level + 1)
        self._sizes = [max(1, plan.slots(level)) for level in levels]
        self.depth = max(2, plan.ring_words(columns))
        super().__init__(
            {
                "step_starts": In(1),
                "step": In(step_bits),
                "layer": In(layer_index(plan)),
                "level": In(max(1, plan.top_level.bit_length())),
                "slot": In(range(max(2, *self._sizes))),
                "column": In(column_bits),
                "address": Out(range(self.depth)),
            }
        )
        self._turn = Signal(signed(len(self.slot) + 1), name="turn")
        level = Node("level", lambda: self.level, (), 0, plan.top_level, clocks=0)
        turn = Node("turn", lambda: self._turn, (), -max(self._sizes), 0)
        turned = (Sum.of(Node.source("slot", self.slot)) + Sum.of(turn)).added_up()
        wrapped = turned + select(at_least(turned, Sum()), 0, Sum.of(rom(level, (*self._sizes,))))
        slot = Sum.of(wrapped.within(0, max(self._sizes) - 1).node())

        # In units of the coarsest level's pitch, finer levels' slots are longer by powers of two.
        pitch = plan.pitch(plan.top_level, columns)
        slot *= 1 << plan.top_level
        for at, bit in enumerate(digits(level, 1)):
            slot = select(bit, (slot / (1 << (1 << at))).floor(), slot)
        start = Sum.of(rom(level, tuple(plan.ring_words(columns, below) for below in levels)))
        self.column_latency = 3
        column = Node("column", lambda: self.column, (), 0, (1 << column_bits) - 1, clocks=4)
        self._address = (slot * pitch + start + Sum.of(column)).node()
        self.latency = self._address.time

    def elaborate(self, platform: Any) -> Module:
        m, turns = Module(), []
        starts = delayed(m, self.step_starts, 1, "starts", reset=True)
        for level, size in enumerate(self._sizes):
            turn = Signal(range(-size, 0), init=-1, name=f"turn{level}")
            wraps = delayed(m, turn == -size, 1, "wraps")
            with m.If(starts & (self.step[:level] == 0)):
                m.d.sync += turn.eq(Mux(wraps, -1, turn - 1))
            # A finer layer reads a coarse row on both sides of a turn.
            phases = [lag % (1 << level) for lag in self._plan.lags[1:]]
            older = self.step[:level] < per_layer(m, self.layer, f"phase{level}", phases)
            turns.append(delayed(m, turn + delayed(m, older, 1, "older"), 1, f"turned{level}"))
        m.d.comb += self._turn.eq(by_level(self.level, turns))
        m.d.comb += self.address.eq(Schedule(m, [self._address]).at(self._address, self.latency))
        return m
