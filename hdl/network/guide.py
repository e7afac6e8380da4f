# amaranth: UnusedElaboratable=no
"""The one thing that waits, pixel by pixel, for its context: a few bits of colour."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from ..ram.single_port import SinglePortRam
from .raster import LINE

_PER_WORD = 4  # ticks; one of them reads the word, and another writes it


class GuideDelay(wiring.Component):
    """Gives on `o` what was on `i` a lap of lines before, `latency` clocks after each `valid`.

    One tick a clock. A lap is `lines` lines, a multiple of 4, so that it ends with a whole word.
    """

    latency = SinglePortRam.latency + 3

    def __init__(self, bits: int, lines: int, width: int) -> None:
        self._depth = lines * width // _PER_WORD
        ticks = dict.fromkeys(("valid", "last", "frame_starts"), In(1))
        super().__init__(ticks | {"line": In(LINE), "i": In(bits), "o": Out(bits)})

    def elaborate(self, platform: Any) -> Module:
        m, bits = Module(), len(self.i)
        m.submodules.ram = ram = SinglePortRam(_PER_WORD * bits, self._depth)
        turn = Signal(_PER_WORD, reset_less=True)
        address = Signal.like(ram.addr, reset_less=True)
        coming, going = (Signal(_PER_WORD * bits, reset_less=True) for _ in range(2))
        writes = Signal()
        laps = delayed(m, self.valid & self.last & self.line.laps, 1, "laps")
        with m.If(self.valid):
            m.d.sync += [turn.eq(turn.rotate_left(1)), coming.eq(Cat(coming[bits:], self.i))]
        m.d.sync += writes.eq(self.valid & turn[-1])
        m.d.sync += address.eq(Mux(laps | self.frame_starts, 0, address + writes))
        with m.If(self.frame_starts):
            m.d.sync += turn.eq(1)
        m.d.comb += [ram.addr.eq(address), ram.w_en.eq(writes), ram.w_data.eq(coming)]

        loads, shifts = (
            delayed(m, each, self.latency - 1, name)
            for name, each in {"loads": turn[0], "shifts": self.valid}.items()
        )
        word = delayed(m, ram.r_data, 1, "word")
        with m.If(shifts):
            m.d.sync += going.eq(Mux(loads, word, going[bits:]))
        m.d.comb += self.o.eq(going)
        return m
