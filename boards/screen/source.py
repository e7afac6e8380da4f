"""Where frames come from: the camera, or a test pattern."""

from typing import Any

from amaranth import Array, Cat, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.streams import PIXEL
from .look import PATTERN, pattern_cell


class Pattern(wiring.Component):
    """Endless frames of `size` on `o`, one pixel a clock."""

    o: Out(stream.Signature(PIXEL))

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m, o = Module(), self.o
        (width, height), (across, down) = self._size, pattern_cell(self._size)
        column, last = _patches(m, o.ready, width, across)
        row, bottom = _patches(m, o.ready & last, height, down)
        first = Signal(init=1)
        with m.If(o.ready):
            m.d.sync += first.eq(last & bottom)
        colours = Array(colour for colours in PATTERN for colour in colours)
        m.d.comb += [o.valid.eq(1), o.p.first.eq(first), o.p.last.eq(last)]
        m.d.comb += Cat(o.p.b, o.p.g, o.p.r).eq(colours[Cat(column, row)])
        return m


def _patches(m: Module, step: Value, length: int, side: int) -> tuple[Value, Value]:
    """Along one axis: the patch's number, and whether this is the last position."""
    position, within = Signal(range(length)), Signal(range(side))
    patch, last = Signal(range(-(-length // side))), Signal()
    leaves = within == side - 1
    with m.If(step):
        m.d.sync += [
            last.eq(position == length - 2),
            position.eq(Mux(last, 0, position + 1)),
            within.eq(Mux(last | leaves, 0, within + 1)),
            patch.eq(Mux(last, 0, patch + leaves)),
        ]
    return patch, last


class Source(wiring.Component):
    """Gives the frames of `camera` on `o` if `live`, and else the test pattern's.

    One pixel in 2 clocks, a clock late. It starts at a frame's first pixel, so reset it whenever
    `live` changes. The camera's pixels are dropped while they are not wanted.
    """

    live: In(1)
    camera: In(stream.Signature(PIXEL))
    o: Out(stream.Signature(PIXEL))

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m, camera, o = Module(), self.camera, self.o
        m.submodules.pattern = pattern = Pattern(self._size)
        m.d.comb += [pattern.o.ready.eq(~o.valid), camera.ready.eq(~o.valid | ~self.live)]
        began = Signal()
        with m.If(~o.valid):
            m.d.sync += o.p.eq(Mux(self.live, camera.p, pattern.o.p))
            m.d.sync += o.valid.eq(~self.live | camera.valid & (began | camera.p.first))
        with m.Else():
            m.d.sync += [o.valid.eq(~o.ready), began.eq(1)]
        return m
