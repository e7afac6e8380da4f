"""Between payload bytes and the chain's pixel streams."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...golden.pixels import INPUTS
from ...hdl.streams import MARKS, beat
from .. import wire
from ..payloads import pixel_word
from ..pixel_words import pixel_bytes
from .packets import PAYLOAD

SIZE = data.StructLayout({"width": wire.SIDE_BITS, "height": wire.SIDE_BITS})


def _count(m: Module, name: str, limit: Value, *, step: Value, clear: Value) -> Signal:
    """Count from 1. The result says that the count is at `limit`, two clocks after a change."""
    count = Signal(wire.SIDE_BITS, name=name, reset_less=True)
    reached = Signal(name=f"last_{name}")
    with m.If(clear):
        m.d.sync += count.eq(1)
    with m.Elif(step):
        m.d.sync += count.eq(count + 1)
    m.d.sync += reached.eq(count == limit)
    return reached


class PixelUnpacker(wiring.Component):
    """Turns the FRAME and PIXELS requests on `i` into marked pixels on `o`, and skips the rest.

    `i` may give a byte in three clocks at most. `busy` is high, and `size` is steady, from a FRAME
    until `done`; the next FRAME waits for that. Bytes beyond a frame's last pixel are dropped.
    """

    def __init__(self, input: str = "rgb888") -> None:
        self._input = input
        pixels = stream.Signature(beat(INPUTS[input], marks={**MARKS, "end": 1}))
        frame = {"size": Out(SIZE), "busy": Out(1), "done": In(1)}
        super().__init__({"i": In(PAYLOAD), "o": Out(pixels), **frame})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        is_frame, is_pixels, feeding = Signal(), Signal(), Signal()
        size_byte, pixel_byte, moved, line_ended = Signal(), Signal(), Signal(), Signal()

        # A byte is taken the clock after it is seen, so that every wide enable is a register.
        wanted = self.i.valid & ~self.i.ready & ~self.o.valid & ~(is_frame & self.busy)
        m.d.sync += [
            is_frame.eq(self.i.p.kind == wire.Request.FRAME),
            is_pixels.eq(self.i.p.kind == wire.Request.PIXELS),
            self.i.ready.eq(wanted),
            size_byte.eq(wanted & is_frame),
            pixel_byte.eq(wanted & is_pixels & feeding),
            moved.eq(self.o.valid & self.o.ready),
            line_ended.eq(self.o.valid & self.o.ready & self.o.p.last),
        ]

        size = self.size.as_value()
        with m.If(size_byte):
            m.d.sync += size.eq(Cat(size[8:], self.i.p.byte))
            with m.If(self.i.p.last):
                m.d.sync += [self.busy.eq(1), feeding.eq(1), self.o.p.first.eq(1)]
        with m.If(self.done):
            m.d.sync += self.busy.eq(0)

        channel = Signal(pixel_bytes(self._input), init=1)
        word = pixel_word(self.o.p, self._input)
        with m.If(self.o.ready):
            m.d.sync += self.o.valid.eq(0)
        with m.If(pixel_byte):
            m.d.sync += [
                word.eq(Cat(self.i.p.byte, word)),
                channel.eq(channel.rotate_left(1)),
                self.o.valid.eq(channel[-1]),
            ]

        last_x = _count(m, "x", self.size.width, step=moved, clear=size_byte | line_ended)
        last_y = _count(m, "y", self.size.height, step=line_ended, clear=size_byte)
        m.d.comb += self.o.p.last.eq(last_x)
        m.d.sync += self.o.p.end.eq(last_x & last_y)  # a pixel takes longer than this lags
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += [self.o.p.first.eq(0), feeding.eq(~self.o.p.end)]
        return m


class ResultPacker(wiring.Component):
    """Packs the chain's results from `i` into bytes on `o`, taking one in three clocks at most.

    While `busy`, it counts lines up to `height`, however late they come. The frame's last byte is
    filled up with zeros and marked `last`; `done` is high for the clock on which it leaves.
    """

    def __init__(self, layout: data.Layout, output: str) -> None:
        self._output = output
        super().__init__(
            {
                "i": In(stream.Signature(layout)),
                "o": Out(PAYLOAD),
                "height": In(wire.SIDE_BITS),
                "busy": In(1),
                "done": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        bits = wire.BITS_PER_PIXEL[self._output]
        result = self.i.p[wire.FIELDS[self._output]]
        byte, last = self.o.p.byte, self.o.p.last
        held = Signal(range(8 // bits))  # results in `byte`, wrapping to 0 when it is full
        line_ended = Signal()
        last_y = _count(m, "y", self.height, step=line_ended, clear=~self.busy)

        m.d.comb += self.o.p.kind.eq(wire.RESULTS[self._output])
        m.d.sync += line_ended.eq(self.i.valid & self.i.ready & self.i.p.last)
        with m.FSM():
            with m.State("take"):
                m.d.comb += self.i.ready.eq(1)
                with m.If(self.i.valid | last):
                    m.d.sync += [
                        byte.eq(Cat(byte[bits:], Mux(last, 0, result))),
                        held.eq(held + 1),
                        last.eq(last | (self.i.p.last & last_y)),
                    ]
                    m.next = "count"
            with m.State("count"):
                m.next = "check"
            with m.State("check"):
                with m.If(held == 0):
                    m.next = "offer"
                with m.Else():
                    m.next = "take"
            with m.State("offer"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    m.d.comb += self.done.eq(last)
                    m.d.sync += last.eq(0)
                    m.next = "take"
        return m
