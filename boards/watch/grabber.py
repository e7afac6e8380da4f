"""A crop of one frame and of its mask, into the ring buffer."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.streams import beat, free_running
from .. import wire
from .layout import BANK_BITS, PIXELS_PER_WORD, WORDS, crop_size, crop_words
from .ring_buffer import FILL, banks

ORIGIN = data.StructLayout({"x": wire.SIDE_BITS, "y": wire.SIDE_BITS})
PIXELS = free_running(beat({"word": BANK_BITS}))
MASK = free_running(beat({"skin": 1}))


class CropGrabber(wiring.Component):
    """Once `enable` is high, writes the crop at `origin` of the next frame on `pixels`.

    That frame's `mask` may come up to a frame later, and has a bank to itself. Each takes a beat a
    clock, and writes it in the same clock. `fill.head` rises when both are done, once in a reset.
    `begun` rises a clock after that mask's first beat.
    """

    enable: In(1)
    origin: In(ORIGIN)
    pixels: In(PIXELS)
    mask: In(MASK)
    fill: Out(FILL)
    begun: Out(1)

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        *pixel_banks, mask_bank = banks(self.fill)
        inside, word, lanes, started, _ = self._follow(m, self.pixels, self.enable)
        for bank, lane in zip(pixel_banks, lanes, strict=True):
            m.d.comb += [bank.en.eq(inside & lane), bank.addr.eq(word)]
            m.d.comb += bank.data.eq(self.pixels.p.word)

        inside, word, lanes, begun, done = self._follow(m, self.mask, started)
        m.d.comb += self.begun.eq(begun)
        bits = Signal(PIXELS_PER_WORD)
        now = Cat(Mux(lane, self.mask.p.skin, bit) for lane, bit in zip(lanes, bits, strict=True))
        with m.If(inside):
            m.d.sync += bits.eq(now)
        m.d.comb += [mask_bank.en.eq(inside), mask_bank.addr.eq(word), mask_bank.data.eq(now)]
        m.d.comb += self.fill.head.eq(Mux(done, crop_words(self._size), 0))
        return m

    def _follow(self, m: Module, beats: Any, armed: Value) -> tuple[Value, ...]:
        """If a beat is in the crop; its word and lane; if the frame has begun; if it is done."""
        started, done = Signal(), Signal()
        moves = beats.valid & (started | armed & beats.p.first)
        # Places count from the crop's corner, so those before it wrap to large numbers.
        x, y = (Signal(side.bit_length(), reset_less=True) for side in self._size)
        with m.If(Mux(moves, beats.p.last, ~started)):
            m.d.sync += x.eq(-self.origin.x)
        with m.Elif(moves):
            m.d.sync += x.eq(x + 1)
        with m.If(~started & ~moves):
            m.d.sync += y.eq(-self.origin.y)
        with m.Elif(moves & beats.p.last):
            m.d.sync += y.eq(y + 1)

        width, height = crop_size(self._size)
        inside = moves & ~done & (x < width) & (y < height)
        word, lanes = Signal(range(WORDS)), Signal(PIXELS_PER_WORD, init=1)
        m.d.sync += [started.eq(started | moves), done.eq(done | started & (y == height))]
        with m.If(inside):
            m.d.sync += [lanes.eq(lanes.rotate_left(1)), word.eq(word + lanes[-1])]
        return inside, word, lanes, started, done
