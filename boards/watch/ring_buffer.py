"""The large RAM that records or a snapshot fill, and the link empties."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...hdl.flops import delayed
from ...hdl.ram.single_port import SinglePortRam
from ..link.packets import PAYLOAD
from .layout import BANK_BITS, BANKS, WORD_BYTES, WORDS

POINTER_BITS = exact_log2(WORDS) + 1  # tells a full buffer from an empty one
_BANK = wiring.Signature({"en": Out(1), "addr": Out(range(WORDS)), "data": Out(BANK_BITS)})
# A write for each bank, and the count of words that are ready to leave.
FILL = wiring.Signature(
    {f"bank{n}": Out(_BANK) for n in range(BANKS)} | {"head": Out(POINTER_BITS)}
)


def banks(fill: Any) -> list[Any]:
    return [getattr(fill, f"bank{n}") for n in range(BANKS)]


class RingBuffer(wiring.Component):
    """A ring of words. `fill` may write in every clock, and reading waits for a free one.

    `o` gives the words up to `fill.head`, low byte first, a byte in 4 clocks at most. The byte that
    empties the ring is marked `last`, and none has a `kind`. `tail` counts the words that left.
    """

    fill: In(FILL)
    tail: Out(POINTER_BITS)
    o: Out(PAYLOAD)

    def elaborate(self, platform: object) -> Module:
        m, o = Module(), self.o
        index = Signal(range(WORD_BYTES))
        rams = [SinglePortRam(BANK_BITS, WORDS) for _ in range(BANKS)]
        for at, (ram, bank) in enumerate(zip(rams, banks(self.fill), strict=True)):
            m.submodules[f"bank{at}"] = ram
            m.d.sync += ram.w_en.eq(bank.en)
            m.d.comb += [
                ram.addr.eq(delayed(m, Mux(bank.en, bank.addr, self.tail), 1, "addr")),
                ram.w_data.eq(delayed(m, bank.data, 1, "data")),
            ]

        busy, asks = Signal(), Signal()
        writes = Cat(bank.en for bank in banks(self.fill)).any()
        m.d.comb += asks.eq(~busy & ~writes & (self.tail != self.fill.head))
        with m.If(asks):
            m.d.sync += busy.eq(1)
        with m.If(delayed(m, asks, 1 + SinglePortRam.latency, "asked", reset=True)):
            place = Cat(index, self.tail)
            m.d.sync += [
                o.valid.eq(1),
                o.p.byte.eq(Cat(ram.r_data for ram in rams).word_select(index, 8)),
                place.eq(place + 1),
            ]
        m.d.comb += o.p.last.eq(self.tail == self.fill.head)
        with m.If(o.valid & o.ready):
            m.d.sync += [o.valid.eq(0), busy.eq(0)]
        return m
