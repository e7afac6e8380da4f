# amaranth: UnusedElaboratable=no
"""The delay line that aligns each pixel's colour score, its guide, with the network's output."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from ..ram.single_port import SinglePortRam
from .line_tracker import LINE

_PER_WORD = 4  # beats in a word; the RAM is read at one of them, and written at another


class GuideDelay(wiring.Component):
    """Delays `i` by `lines` lines, in a single-port RAM. It takes one beat a clock.

    `o` follows each `valid` by `latency` clocks. The address returns to zero at `frame_starts`, and
    at the `last` beat of a line with `line.wraps`. `lines` is a multiple of 4, so that this happens
    between whole words.
    """

    latency = SinglePortRam.latency + 3

    def __init__(self, bits: int, lines: int, width: int) -> None:
        self._depth = lines * width // _PER_WORD
        beats = dict.fromkeys(("valid", "last", "frame_starts"), In(1))
        super().__init__(beats | {"line": In(LINE), "i": In(bits), "o": Out(bits)})

    def elaborate(self, platform: Any) -> Module:
        m, bits = Module(), len(self.i)
        m.submodules.ram = ram = SinglePortRam(_PER_WORD * bits, self._depth)
        phase = Signal(_PER_WORD, reset_less=True)
        address = Signal.like(ram.addr, reset_less=True)
        packed, unpacked = (Signal(_PER_WORD * bits, reset_less=True) for _ in range(2))
        writes = Signal()
        wraps = delayed(m, self.valid & self.last & self.line.wraps, 1, "wraps")
        with m.If(self.valid):
            m.d.sync += [phase.eq(phase.rotate_left(1)), packed.eq(Cat(packed[bits:], self.i))]
        m.d.sync += writes.eq(self.valid & phase[-1])
        m.d.sync += address.eq(Mux(wraps | self.frame_starts, 0, address + writes))
        with m.If(self.frame_starts):
            m.d.sync += phase.eq(1)
        m.d.comb += [ram.addr.eq(address), ram.w_en.eq(writes), ram.w_data.eq(packed)]

        loads, shifts = (
            delayed(m, each, self.latency - 1, name)
            for name, each in {"loads": phase[0], "shifts": self.valid}.items()
        )
        word = delayed(m, ram.r_data, 1, "word")
        with m.If(shifts):
            m.d.sync += unpacked.eq(Mux(loads, word, unpacked[bits:]))
        m.d.comb += self.o.eq(unpacked)
        return m
