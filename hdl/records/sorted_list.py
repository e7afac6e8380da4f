"""A list in registers that keeps the greatest entries in order, as they come."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value

from ..flops import delayed
from ..stages.records import exceeds


class SortedList:
    """Drives `entries`, greatest `area` first. `taken` says which of them hold anything.

    `new` is compared with every entry when it `came`, unless it `is_empty`, and goes in on the next
    clock, for which it must stay. `inserts` is high then. It follows its equals.
    A clock after `rotates`, each entry moves down and the last goes to the top; `inserts` is high.
    """

    def __init__(
        self,
        m: Module,
        entries: Sequence[Any],
        new: Any,
        came: Value,
        is_empty: Value,
        clears: Value,
        rotates: Value,
    ) -> None:
        self.taken = [Signal(name=f"taken{at}") for at in range(len(entries))]
        higher, higher_taken = entries[-1], self.taken[-1]
        higher_yields = delayed(m, rotates, 1, "rotates", reset=True)
        for entry, taken in zip(entries, self.taken, strict=True):
            # The conditions are further digits, so that no gate follows the carry chain.
            outranks = exceeds(
                Cat(new.area, 1, came, 0, rotates), Cat(entry.area, taken, 1, is_empty, 0)
            )
            yields = delayed(m, outranks, 1, "outranks", reset=True)
            with m.If(yields):
                m.d.sync += entry.eq(Mux(higher_yields, higher, new))
            m.d.sync += taken.eq(
                ~clears & (yields & (~higher_yields | higher_taken) | ~yields & taken)
            )
            higher, higher_yields, higher_taken = entry, yields, taken
        self.inserts = yields
