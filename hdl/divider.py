# amaranth: UnusedElaboratable=no
"""A bit-serial restoring divider, for quotients that are needed once a frame."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from .flops import delayed, equal


class Divider(wiring.Component):
    """`quotient` is `numerator` // `denominator`, unsigned, or all ones if that does not fit.

    It does one division at a time, at two clocks for each bit of the numerator. `start` loads the
    numerator, and `done` pulses `latency` clocks later. The denominator must not change meanwhile.
    `by_zero` is right then, and `quotient` holds until the next `start`.
    """

    def __init__(self, numerator_bits: int, denominator_bits: int, quotient_bits: int) -> None:
        self.latency = 2 * numerator_bits + 1
        operands = {"numerator": In(numerator_bits), "denominator": In(denominator_bits)}
        results = {"quotient": Out(quotient_bits), "by_zero": Out(1), "done": Out(1)}
        super().__init__({"start": In(1), **operands, **results})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        running, count = Signal(), Signal(range(self.latency), reset_less=True)
        ends = delayed(m, running & (count == self.latency - 3), 1, "ends", reset=True)
        m.d.sync += [
            running.eq(self.start | running & ~ends),
            count.eq(Mux(running, count + 1, 0)),
            self.done.eq(ends),
        ]

        digits = Signal.like(self.numerator, reset_less=True)
        remainder = Signal.like(self.denominator, reset_less=True)
        quotient = Signal.like(self.quotient, reset_less=True)
        overflow = Signal(reset_less=True)
        trial = Cat(digits[-1], remainder)
        difference = Signal(signed(len(trial) + 1), reset_less=True)
        m.d.sync += difference.eq(trial - self.denominator)
        with m.If(self.start):
            m.d.sync += digits.eq(self.numerator)
            m.d.sync += Cat(remainder, quotient, overflow).eq(0)
        with m.Elif(count[0]):
            m.d.sync += [
                digits.eq(digits << 1),
                remainder.eq(Mux(difference[-1], trial, difference)),
                quotient.eq(Cat(~difference[-1], quotient)),
                overflow.eq(overflow | quotient[-1]),
            ]
        m.d.comb += self.by_zero.eq(equal(m, self.denominator, 0, "by_zero"))
        m.d.comb += self.quotient.eq(quotient | overflow.replicate(len(quotient)))
        return m
