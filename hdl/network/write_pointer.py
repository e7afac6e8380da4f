# amaranth: UnusedElaboratable=no
"""The slot and column at which each word of a layer's results is written."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from .layer_sequencer import layer_index, per_layer
from .plan import Plan
from .program import DRAIN_CLOCKS


class WritePointer(wiring.Component):
    """Counts through the output words of `layer`, starting again at `new_layer`.

    `group` pulses when a group's first word is ready, at most once in 8 clocks. `valid` is high in
    that same clock, with the word's `slot` and `column`. It is high again 4 clocks later for the
    second word, if groups have two and the layer has one left.
    """

    def __init__(self, plan: Plan, slot_bits: int, column_bits: int) -> None:
        self._plan = plan
        taken = {"layer": In(layer_index(plan)), "new_layer": In(1), "group": In(1)}
        given = {"valid": Out(1), "slot": Out(slot_bits), "column": Out(column_bits)}
        super().__init__(taken | given)

    def elaborate(self, platform: Any) -> Module:
        m, plan = Module(), self._plan
        numbers = range(1, len(plan.lags))
        firsts = [plan.slots(plan.network.levels[each], each) for each in numbers]
        first = per_layer(m, self.layer, "first_slot", firsts)
        stride = per_layer(m, self.layer, "stride", plan.rows_kept[1:])
        last_word = per_layer(m, self.layer, "last_word", [plan.words(n) - 1 for n in numbers])

        word = Signal.like(last_word)
        has_second = delayed(m, self.group, DRAIN_CLOCKS // 2 - 1, "group") & word[0]
        has_second &= plan.group > plan.network.word
        m.d.comb += self.valid.eq(self.group | delayed(m, has_second, 1, "second"))

        is_last = delayed(m, word == last_word, 1, "is_last")
        new_layer = delayed(m, self.new_layer, 1, "new_layer")
        with m.If(delayed(m, self.valid, 1, "valid") | new_layer):
            restarts = is_last | new_layer
            m.d.sync += word.eq(Mux(restarts, 0, word + 1))
            m.d.sync += self.slot.eq(Mux(restarts, first, self.slot + stride))
            m.d.sync += self.column.eq(Mux(new_layer, 0, self.column + is_last))
        return m
