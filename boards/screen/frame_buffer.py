"""The frame buffer: every other pixel of every other line."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...hdl import Ram
from ...hdl.streams import beat, copy_fields, free_running
from .look import View

COLOUR = data.StructLayout({"r": 3, "g": 3, "b": 3})


def words(size: tuple[int, int]) -> int:
    return size[0] // 2 * (size[1] // 2)


def writes(bits: int, size: tuple[int, int]) -> Any:
    """A stream of values with their places in the frame buffer."""
    return free_running(data.StructLayout({"address": range(words(size)), "value": bits}))


class Subsampler(wiring.Component):
    """Of the whole frames on `i`, gives the pixels that are kept on `o`, a clock later.

    `column` and `row` are the lowest bits of that pixel's place in the frame buffer.
    """

    def __init__(self, bits: int, size: tuple[int, int]) -> None:
        streams = {"i": In(free_running(beat({"value": bits}))), "o": Out(writes(bits, size))}
        super().__init__({**streams, "column": Out(2), "row": Out(2)})

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        x, counted = Signal(3), Signal(3)
        y = Mux(i.p.first, 0, counted)
        kept = i.valid & ~x[0] & ~y[0]
        with m.If(i.valid):
            m.d.sync += [x.eq(Mux(i.p.last, 0, x + 1)), counted.eq(y + i.p.last)]
        with m.If(kept):
            m.d.sync += o.p.address.eq(Mux(i.p.first, 0, o.p.address + 1))
        m.d.sync += [o.valid.eq(kept), o.p.value.eq(i.p.value)]
        m.d.sync += [self.column.eq(x[1:]), self.row.eq(y[1:])]
        return m


def subsample(m: Module, beats: Any, name: str, port: Any, size: tuple[int, int]) -> None:
    """Write the field `name` of the whole frames in `beats` to `port`, two clocks later."""
    m.submodules[name] = subsampler = Subsampler(len(port.p.value), size)
    m.d.sync += [*copy_fields(beats, subsampler.i), subsampler.i.p.value.eq(beats.p[name])]
    wiring.connect(m, subsampler.o, port)


class FrameBuffer(wiring.Component):
    """One plane for the `mask`, and one for the `picture` or, in its view, the `score`.

    Each takes a write a clock, at its own time, so that the picture need not wait for its mask.
    In the domain `pixel`, `colour` and `skin` follow `address` by `latency` clocks.
    """

    latency = Ram.latency

    def __init__(self, size: tuple[int, int]) -> None:
        self._words = words(size)
        planes = {"picture": COLOUR.size, "score": 8, "mask": 1}
        read = {"address": In(range(self._words)), "colour": Out(COLOUR), "skin": Out(1)}
        written = {name: In(writes(bits, size)) for name, bits in planes.items()}
        super().__init__({"view": In(View), **written, **read})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        picture, score, mask = (
            Cat(each.valid, each.p) for each in (self.picture, self.score, self.mask)
        )
        shown = Mux(self.view == View.LIKELIHOOD, score, picture)
        for name, write, read in ("colours", shown, self.colour), ("skins", mask, self.skin):
            m.submodules[name] = ram = Ram(read.shape(), self._words, r_domain="pixel")
            chosen = Signal(len(write), name=f"{name}_write", reset_less=True)
            m.d.sync += chosen.eq(write)
            m.d.comb += Cat(ram.w_en, ram.w_addr, ram.w_data).eq(chosen)
            m.d.comb += [ram.r_addr.eq(self.address), read.eq(ram.r_data)]
        return m
