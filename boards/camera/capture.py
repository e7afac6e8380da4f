"""Pairs the camera's bytes into pixels on its own clock, and brings them into `sync`."""

from typing import Any

from amaranth import Cat, ClockDomain, Module, Signal
from amaranth.lib import cdc, wiring
from amaranth.lib.wiring import In, Out

from ...golden.pixels import INPUTS
from ...hdl.streams import beat, free_running
from ..payloads import pixel_word
from .options import CameraOptions


class Capture(wiring.Component):
    """Samples `vsync`, `href` and `data` as `pclk` rises, and gives the pixels on the stream `o`.

    `first` marks the first pixel after VSYNC, and `last` a line's last whole pixel. A pixel leaves
    4 periods of `pclk` and about 2 clocks after its second byte.

    A pixel is held for two periods of `pclk`, and announced by a toggle through two flip-flops.
    It is read between one and two clocks after it changed, so `sync` must be well above `pclk`:
    at 48 and 25 MHz there are 20 ns to spare before, and 38 after. Nothing crosses the other way
    and the camera's side has no reset, so `pclk` may stop and `sync` be reset at any time.
    """

    def __init__(self, options: CameraOptions) -> None:
        self._options = options
        pins = {"pclk": In(1), "vsync": In(1), "href": In(1), "data": In(8)}
        super().__init__(pins | {"o": Out(free_running(beat(INPUTS[options.input])))})

    def elaborate(self, platform: Any) -> Module:
        m, options = Module(), self._options
        m.domains.pclk = domain = ClockDomain(reset_less=True, local=True)
        m.d.comb += domain.clk.eq(self.pclk)
        vsync, href = Signal(), Signal()
        recent = Signal(32)  # four bytes, the newest lowest: the last two show if the line goes on
        m.d.pclk += [vsync.eq(self.vsync), href.eq(self.href), recent.eq(Cat(self.data, recent))]
        between_frames = vsync ^ options.invert_vsync
        in_line = (href ^ options.invert_href) & ~between_frames

        is_second = Signal()
        completed = Signal(2)  # a pixel was whole one period ago, and two
        completes = in_line & is_second
        m.d.pclk += [is_second.eq(in_line & ~is_second), completed.eq(Cat(completes, completed))]

        held = Signal.like(self.o.payload)
        toggle = Signal()
        is_new_frame = Signal()
        early, late = recent[24:], recent[16:24]
        if options.swap_bytes:
            early, late = late, early
        fields = pixel_word(held, options.input)
        with m.If(completed[1]):
            m.d.pclk += [fields.eq(Cat(late, early)), toggle.eq(~toggle), is_new_frame.eq(0)]
            m.d.pclk += [held.first.eq(is_new_frame), held.last.eq(~completes)]
        with m.Elif(between_frames & ~completed[0]):
            m.d.pclk += is_new_frame.eq(1)

        crossed = Signal()
        before = Signal(reset_less=True)
        pixel = Signal.like(held, reset_less=True)
        m.submodules.toggle = cdc.FFSynchronizer(toggle, crossed)
        m.d.sync += [before.eq(crossed), pixel.eq(held)]
        m.d.comb += [self.o.valid.eq(crossed ^ before), self.o.payload.eq(pixel)]
        return m
