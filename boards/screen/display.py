"""From the frame buffer to the picture on the screen."""

from typing import Any

from amaranth import Array, Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden.stages.effects import TINT
from ...hdl.flops import delayed
from .dvi import VIDEO, TimingGenerator
from .frame_buffer import COLOUR, FrameBuffer, words
from .look import GLYPHS, LABEL_SIZE, View, box_colours


class Display(wiring.Component):
    """Reads a `FrameBuffer` through `address`, `colour` and `skin`, and gives `video`.

    One pixel a clock. Each word becomes 2x2 pixels. `threshold` is only shown.
    """

    def __init__(self, size: tuple[int, int], is_tracked: bool = False) -> None:
        self._size, self._box_colours = size, box_colours(is_tracked)
        reads = {"address": Out(range(words(size))), "colour": In(COLOUR), "skin": In(1)}
        super().__init__({"view": In(View), "threshold": In(8), **reads, "video": Out(VIDEO)})

    def elaborate(self, platform: Any) -> Module:
        m, video, colour, (width, height) = Module(), self.video, self.colour, self._size
        m.submodules.timing = timing = TimingGenerator(self._size)
        row_start = Signal.like(self.address)
        with m.If(timing.y >= height):
            m.d.sync += row_start.eq(0)
        with m.Elif((timing.x == width) & timing.y[0]):
            m.d.sync += row_start.eq(row_start + width // 2)
        m.d.comb += self.address.eq(row_start + timing.x[1:])

        for name in ("active", "hsync", "vsync"):
            m.d.sync += video[name].eq(delayed(m, getattr(timing, name), FrameBuffer.latency, name))
        label = delayed(m, self._label(m, timing.x[1:], timing.y[1:]), FrameBuffer.latency, "label")
        # Boxes are drawn into the picture, so their colour is what keeps the tint off them.
        stored = Cat(colour[name] for name in "rgb")
        outlines = (Cat(Const(level >> 5, 3) for level in each) for each in self._box_colours)
        is_outline = Cat(stored == each for each in outlines).any()
        tinted = (self.view == View.OVERLAY) & self.skin & ~is_outline
        for name, tint in TINT.items():
            level = colour[name].replicate(3)[1:]
            with m.If(label[0]):
                m.d.sync += video[name].eq(label[1].replicate(8))
            with m.Elif(self.view == View.MASK):
                m.d.sync += video[name].eq(self.skin.replicate(8))
            with m.Elif(self.view == View.LIKELIHOOD):
                m.d.sync += video[name].eq(colour)
            with m.Else():
                m.d.sync += video[name].eq(Mux(tinted, level[1:] + (tint + 1) // 2, level))
        return m

    def _label(self, m: Module, x: Value, y: Value) -> Value:
        """Whether this dot lies in the threshold's label, and whether it is lit."""
        digits = Signal(12)
        m.d.sync += digits.eq(Cat(decimal_digits(m, self.threshold)))
        glyphs = Array(Cat(Const(dot, 1) for row in glyph for dot in row) for glyph in GLYPHS)
        lit = Value.cast(glyphs[digits.word_select(x[2:4], 4)]).bit_select(Cat(x[:2], y[:3]), 1)
        return Cat((x < LABEL_SIZE[0]) & (y < LABEL_SIZE[1]), lit)


def decimal_digits(m: Module, byte: Value) -> list[Value]:
    """Hundreds, tens and ones. A table of all 256 would take a simulator minutes to compile."""
    digits = []
    for weight, bits in (100, 2), (10, 4):
        digit = Signal(4)
        for bit in reversed(range(bits)):
            rest = Signal(range(weight << bit))
            m.d.comb += digit[bit].eq(byte >= weight << bit)
            m.d.comb += rest.eq(Mux(digit[bit], byte - (weight << bit), byte))
            byte = rest
        digits.append(digit)
    return [*digits, byte]
