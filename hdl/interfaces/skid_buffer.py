"""A register in both directions of a stream."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out


class SkidBuffer(wiring.Component):
    """Passes beats from `i` to `o`, one a clock and a clock later. Every output is a register.

    Amaranth's FIFOs compare counts for their `ready`, and so would not give it from a register.
    """

    latency = 1

    def __init__(self, layout: data.Layout) -> None:
        super().__init__({"i": In(stream.Signature(layout)), "o": Out(stream.Signature(layout))})

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        is_empty = Signal(init=1)
        skid, given = (Signal.like(i.p, name=name, reset_less=True) for name in ("skid", "given"))
        has_room, has_beat = ~o.valid | o.ready, i.valid | ~is_empty
        m.d.comb += [i.ready.eq(is_empty), o.p.eq(given)]
        m.d.sync += [o.valid.eq(has_beat | ~has_room), is_empty.eq(has_room | ~has_beat)]
        with m.If(is_empty):
            m.d.sync += skid.eq(i.p)
        with m.If(has_room):
            m.d.sync += given.eq(Mux(is_empty, i.p, skid))
        return m
