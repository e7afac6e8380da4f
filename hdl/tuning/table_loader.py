"""Reloading a table while frames go on: the new one fills a second bank, and then they swap."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out


class TableLoader(wiring.Component):
    """After `start`, each clock of `write` stores `entry` in the next cell of the idle bank.

    The RAM's port `w_*` follows a clock later. With the last cell, `bank` turns to the new table,
    and `taken` says that a frame has followed it. A reset drops a table that no frame has taken.
    """

    def __init__(self, address_bits: int) -> None:
        super().__init__(
            {
                "start": In(1),
                "write": In(1),
                "entry": In(8),
                "taken": In(1),
                "bank": Out(1),
                "w_en": Out(1),
                "w_addr": Out(address_bits + 1),
                "w_data": Out(8),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        in_use = Signal(reset_less=True)
        is_ready = Signal()
        is_loading = Signal()
        cell = Signal(len(self.w_addr) - 1, reset_less=True)
        m.d.comb += self.bank.eq(in_use ^ is_ready)
        m.d.sync += [
            self.w_en.eq(self.write & is_loading),
            self.w_addr.eq(Cat(cell, ~in_use)),
            self.w_data.eq(self.entry),
        ]
        with m.If(self.write):
            m.d.sync += cell.eq(cell + 1)
            with m.If(is_loading & cell.all()):
                m.d.sync += [is_loading.eq(0), is_ready.eq(1)]
        with m.If(self.start):
            m.d.sync += [cell.eq(0), is_loading.eq(1), is_ready.eq(0)]
        with m.If(self.taken):
            m.d.sync += [in_use.eq(self.bank), is_ready.eq(0)]
        return m
