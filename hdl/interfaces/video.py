"""Plain parallel video: pixels beside DE, HSYNC and VSYNC."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..streams import fields_of


def _signals(port: Any) -> data.StructLayout:
    pixels = {name: bits for name, bits in fields_of(port).items() if name not in ("first", "last")}
    return data.StructLayout({"de": 1, "hsync": 1, "vsync": 1, **pixels})


class Video(wiring.Component):
    """`core` between `i` and `o`, which have `de`, `hsync`, `vsync` and the pixels' fields.

    One beat a clock. Everything leaves `latency` clocks after it came, and pixels are zero outside
    `de`. Each run of `de` is a line. Any edge of `vsync` ends a frame, so either polarity will do.
    """

    def __init__(self, core: wiring.Component) -> None:
        self._core, self.latency = core, core.latency + 2
        super().__init__({"i": In(_signals(core.i)), "o": Out(_signals(core.o))})

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        m.submodules.core = core = self._core

        # Pixels wait a clock, since only the next `de` shows which is a line's last.
        held = Signal.like(i, reset_less=True)
        active = Signal()
        between_frames = Signal(init=1)
        m.d.sync += [
            held.eq(i),
            active.eq(i.de),
            between_frames.eq((i.vsync != held.vsync) | between_frames & ~active),
        ]
        m.d.comb += [
            core.i.valid.eq(active),
            core.i.p.first.eq(between_frames),
            core.i.p.last.eq(~i.de),
            *(core.i.p[name].eq(held[name]) for name, _ in list(i.shape())[3:]),
        ]

        for name in ("hsync", "vsync"):
            delay = Signal(self.latency - 1, name=f"{name}_delay", reset_less=True)
            m.d.sync += delay.eq(Cat(held[name], delay))
            m.d.comb += o[name].eq(delay[-1])
        for name, field in o.shape():
            if name not in ("hsync", "vsync"):
                given = Signal(field.width, name=f"given_{name}")
                m.d.sync += given.eq(Mux(core.o.valid, 1 if name == "de" else core.o.p[name], 0))
                m.d.comb += o[name].eq(given)
        return m
