"""One lane of DVI's transition-minimised code."""

from typing import Any

from amaranth import Array, Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

WORD_BITS = 10
_TOKENS = 0b1101010100, 0b0010101011, 0b0101010100, 0b1010101011  # by `control`


class TmdsEncoder(wiring.Component):
    """`word` is the code for `byte` if `active`, and else for `control`. Bit 0 is sent first.

    One word a clock, 2 clocks later.
    """

    active: In(1)
    byte: In(8)
    control: In(2)
    word: Out(WORD_BITS)

    latency = 2

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        active, control = Signal(), Signal(2)
        smooth, by_xor = Signal(8), Signal()
        by_xnor = _ones(self.byte[1:]) >= 4  # more than four ones, or four without bit 0
        m.d.sync += [
            active.eq(self.active),
            control.eq(self.control),
            smooth.eq(Cat(self.byte[: n + 1].xor() for n in range(8)) ^ Mux(by_xnor, 0xAA, 0)),
            by_xor.eq(~by_xnor),
        ]

        # Both are half of ones minus zeros: of this byte, and of all that was sent since blanking.
        excess, disparity, inverts = Signal(signed(4)), Signal(signed(4)), Signal()
        is_free = (excess == 0) | (disparity == 0)
        m.d.comb += excess.eq(_ones(smooth) - 4)
        m.d.comb += inverts.eq(Mux(is_free, ~by_xor, excess[-1] == disparity[-1]))
        with m.If(active):
            m.d.sync += self.word.eq(Cat(Mux(inverts, ~smooth, smooth), by_xor, inverts))
            m.d.sync += disparity.eq(disparity + by_xor + Mux(inverts, -excess, excess - 1))
        with m.Else():
            m.d.sync += [self.word.eq(Array(_TOKENS)[control]), disparity.eq(0)]
        return m


def _ones(bits: Value) -> Value:
    half = len(bits) // 2
    return _ones(bits[:half]) + _ones(bits[half:]) if half else bits
