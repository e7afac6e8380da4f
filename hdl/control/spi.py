"""An SPI peripheral in front of the registers, for a microcontroller."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import cdc, wiring
from amaranth.lib.wiring import In, Out

from ...golden.tuning import WORD_BITS
from ..bus import register_bus
from ..flops import delayed

SPI = wiring.Signature({"sck": Out(1), "cs_n": Out(1, init=1), "mosi": Out(1), "miso": In(1)})
CLOCKS_PER_BIT = 10  # at least
COMMAND_BITS, WRITE = 16, 0x8000


class Spi(wiring.Component):
    """Drives `bus` from `spi`, in mode 0, which it samples with its own clock.

    A transfer is a byte offset of 16 bits, with `WRITE` set to write, and then any number of words
    at rising offsets. All have their highest bit first. A word that is cut short is not written.
    """

    def __init__(self, words: int) -> None:
        super().__init__({"spi": In(SPI), "bus": Out(register_bus(words))})

    def elaborate(self, platform: Any) -> Module:
        m, spi, bus = Module(), self.spi, self.bus
        sck, idle, mosi = pins = Signal(3)
        m.submodules.pins = cdc.FFSynchronizer(Cat(spi.sck, spi.cs_n, spi.mosi), pins)
        shifts = delayed(
            m, sck & ~delayed(m, sck, 1, "sck_before") & ~idle, 1, "shifts", reset=True
        )
        word, count = (
            Signal(WORD_BITS, reset_less=True),
            Signal(range(WORD_BITS), init=COMMAND_BITS),
        )
        is_command, is_write = Signal(init=1), Signal()
        # An offset's lowest two bits are zero, which gives the time to fetch the first word.
        has_address, ends = (
            delayed(m, shifts & (count == WORD_BITS - at), 1, "ends", reset=True) for at in (3, 1)
        )
        bit = delayed(m, mosi, 1, "bit")
        m.d.comb += [spi.miso.eq(word[-1]), bus.write.eq(1)]
        with m.If(shifts):
            m.d.sync += [word.eq(Cat(bit, word)), count.eq(count + 1)]
        m.d.sync += bus.valid.eq(ends & is_write & ~is_command | bus.valid & ~bus.ready)
        with m.If(delayed(m, bus.valid & bus.ready | ends & ~is_write, 1, "steps", reset=True)):
            m.d.sync += bus.address.eq(bus.address + 1)
        with m.If(has_address & is_command):
            m.d.sync += [bus.address.eq(word), is_write.eq(word[COMMAND_BITS - 3])]
        with m.If(ends):
            m.d.sync += [is_command.eq(0), word.eq(bus.r_data), bus.w_data.eq(word)]
        with m.If(idle):
            m.d.sync += [is_command.eq(1), count.eq(COMMAND_BITS)]
        return m
