"""Pairs the camera's bytes into pixels."""

from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden.pixels import INPUTS
from ...hdl.streams import beat, free_running
from ..payloads import pixel_word
from .options import CameraOptions


class Capture(wiring.Component):
    """Runs on PCLK. Samples `vsync`, `href` and `data`, and gives the pixels on the stream `o`.

    `first` marks the first pixel after VSYNC, and `last` a line's last whole pixel. One pixel in
    two clocks, 3 clocks after its second byte.
    """

    def __init__(self, options: CameraOptions) -> None:
        self._options = options
        pins = {"vsync": In(1), "href": In(1), "data": In(8)}
        super().__init__(pins | {"o": Out(free_running(beat(INPUTS[options.input])))})

    def elaborate(self, platform: Any) -> Module:
        m, options = Module(), self._options
        vsync, href = Signal(), Signal()
        recent = Signal(32)  # four bytes, the newest lowest: the last two show if the line goes on
        m.d.sync += [vsync.eq(self.vsync), href.eq(self.href), recent.eq(Cat(self.data, recent))]
        between_frames = vsync ^ options.invert_vsync
        in_line = (href ^ options.invert_href) & ~between_frames

        is_second = Signal()
        completed = Signal(2)  # a pixel was whole one period ago, and two
        completes = in_line & is_second
        m.d.sync += [is_second.eq(in_line & ~is_second), completed.eq(Cat(completes, completed))]

        o, is_new_frame = self.o, Signal()
        early, late = recent[24:], recent[16:24]
        if options.swap_bytes:
            early, late = late, early
        m.d.comb += [o.valid.eq(completed[1]), pixel_word(o.p, options.input).eq(Cat(late, early))]
        m.d.comb += [o.p.first.eq(is_new_frame), o.p.last.eq(~completes)]
        with m.If(o.valid):
            m.d.sync += is_new_frame.eq(0)
        with m.Elif(between_frames & ~completed[0]):
            m.d.sync += is_new_frame.eq(1)
        return m
