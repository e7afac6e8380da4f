"""A large single-port RAM, of which an iCE40 UltraPlus has a megabit."""

from typing import Any

from amaranth import Cat, ClockSignal, Const, Instance, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..family import is_ultraplus
from ..pins import fitted
from . import Ram

_DATA_PINS = 16
_ADDRESS_PINS = 14


class SinglePortRam(wiring.Component):
    """A RAM that writes `w_data` at `addr` if `w_en` is high, and otherwise reads there.

    `r_data` follows `addr` by 2 clocks, one word a clock. It has no defined value for a clock of
    writing or of reset, nor for a word that was never written. Nothing may be written beyond
    `depth`. On an iCE40 UltraPlus it is SB_SPRAM256KA blocks, and elsewhere a `Ram`.
    """

    latency = 2

    def __init__(self, width: int, depth: int) -> None:
        self.width, self.depth = width, depth
        inputs = {"addr": In(range(depth)), "w_en": In(1), "w_data": In(width)}
        super().__init__({**inputs, "r_data": Out(width)})

    def elaborate(self, platform: Any) -> Module:
        if is_ultraplus(platform):
            return self._blocks()
        m = Module()
        m.submodules.ram = ram = Ram(self.width, self.depth)
        m.d.comb += [ram.r_addr.eq(self.addr), ram.w_addr.eq(self.addr), ram.w_en.eq(self.w_en)]
        m.d.comb += [ram.w_data.eq(self.w_data), self.r_data.eq(ram.r_data)]
        return m

    def _blocks(self) -> Module:
        m = Module()
        rows, columns = -(-self.depth >> _ADDRESS_PINS), -(-self.width // _DATA_PINS)
        chosen, outputs = self.addr[_ADDRESS_PINS:], []
        for row in range(rows):
            for column in range(columns):
                outputs.append(Signal(_DATA_PINS, name=f"block{row}_{column}_data"))
                m.submodules[f"block{row}_{column}"] = Instance(
                    "SB_SPRAM256KA",
                    i_CLOCK=ClockSignal(),
                    i_ADDRESS=fitted(self.addr[:_ADDRESS_PINS], _ADDRESS_PINS),
                    i_DATAIN=fitted(self.w_data[column * _DATA_PINS :][:_DATA_PINS], _DATA_PINS),
                    i_WREN=self.w_en & (chosen == row) if rows > 1 else self.w_en,
                    i_MASKWREN=Const(0b1111),
                    i_CHIPSELECT=Const(1),
                    i_STANDBY=Const(0),
                    i_SLEEP=Const(0),
                    i_POWEROFF=Const(1),  # active low
                    o_DATAOUT=outputs[-1],
                )
        read_row = Signal(range(rows), reset_less=True)
        word = Signal(self.width, reset_less=True)
        words = (
            Cat(outputs).word_select(read_row, columns * _DATA_PINS) if rows > 1 else Cat(outputs)
        )
        m.d.sync += [read_row.eq(chosen), word.eq(words)]
        m.d.comb += self.r_data.eq(word)
        return m
