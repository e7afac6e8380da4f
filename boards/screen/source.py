# amaranth: UnusedElaboratable=no
"""Where frames come from: the camera, or a test pattern."""

from typing import Any

from amaranth import Array, Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden.pixels import encode
from ..camera.options import STANDARD
from ..camera.ov7670 import whole_frames
from ..payloads import pixel_word
from ..pixel_words import to_words
from .look import pattern_cell, pattern_colours


class PatternGenerator(wiring.Component):
    """Endless frames of `size` in the format `input` on `o`, one pixel a clock."""

    def __init__(self, input: str, size: tuple[int, int]) -> None:
        self._input, self._size = input, size
        super().__init__({"o": Out(whole_frames(input))})

    def elaborate(self, platform: Any) -> Module:
        m, o = Module(), self.o
        (width, height), (across, down) = self._size, pattern_cell(self._size)
        column, last = _patches(m, o.ready, width, across)
        row, bottom = _patches(m, o.ready & last, height, down)
        first, is_odd = Signal(init=1), Signal()
        with m.If(o.ready):
            m.d.sync += [first.eq(o.p.end), is_odd.eq(~is_odd & ~last)]
        even, odd = (Array(words)[Cat(column, row)] for words in self._words())
        m.d.comb += [o.valid.eq(1), o.p.first.eq(first), o.p.last.eq(last)]
        m.d.comb += o.p.end.eq(last & bottom)
        m.d.comb += pixel_word(o.p, self._input).eq(Mux(is_odd, odd, even))
        return m

    def _words(self) -> Any:
        """Each patch's pixel in even columns, and in odd ones: they differ in 4:2:2."""
        pairs = pattern_colours().reshape(-1, 1, 3).repeat(2, 1)
        return to_words(encode(pairs, self._input, STANDARD), self._input).T.tolist()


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


class SourceSelector(wiring.Component):
    """Gives the frames of `camera` on `o` if `live`, and else the test pattern's.

    One pixel in 2 clocks, a clock late. It changes its source only between two frames. The
    camera's pixels are dropped while they are not wanted.
    """

    def __init__(self, input: str, size: tuple[int, int]) -> None:
        self._pattern, frames = PatternGenerator(input, size), whole_frames(input)
        super().__init__({"live": In(1), "camera": In(frames), "o": Out(frames)})

    def elaborate(self, platform: Any) -> Module:
        m, camera, o = Module(), self.camera, self.o
        m.submodules.pattern = pattern = self._pattern
        in_frame, was_live = Signal(), Signal()
        is_live = Mux(in_frame, was_live, self.live)
        m.d.comb += [pattern.o.ready.eq(~o.valid & ~is_live), camera.ready.eq(~o.valid | ~is_live)]
        with m.If(~o.valid):
            m.d.sync += [o.p.eq(Mux(is_live, camera.p, pattern.o.p)), was_live.eq(is_live)]
            m.d.sync += o.valid.eq(~is_live | camera.valid & (in_frame | camera.p.first))
        with m.Else():
            m.d.sync += [o.valid.eq(~o.ready), in_frame.eq(~o.p.end)]
        return m
