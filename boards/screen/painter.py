# amaranth: UnusedElaboratable=no
"""The picture on its way into the frame buffer: it gets its boxes, and fewer colours."""

from typing import Any

from amaranth import Array, Cat, Module, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...golden.pixels import INPUTS
from ...golden.stages.overlay import Boxes
from ...golden.stages.region import BOX
from ...hdl.flops import delayed, position
from ...hdl.stage import StageConfig
from ...hdl.stages.boxes import BoxesCircuit
from ...hdl.streams import beat, frame_marks, free_running
from ..camera.ov7670 import to_rgb
from .frame_buffer import COLOUR, Subsampler, writes
from .look import DITHER


class Painter(wiring.Component):
    """Takes whole frames in the format `input` on `i`, and gives the frame buffer's writes on `o`.

    One pixel a clock, at most 9 clocks after it has become RGB. If `outlines`, the writes show
    the largest boxes that came on `r` before the frame began.
    """

    def __init__(self, input: str, record: data.StructLayout, size: tuple[int, int]) -> None:
        self._input, self._size = input, size
        pixels, records = free_running(beat(INPUTS[input])), free_running(record)
        taken = {"i": In(pixels), "r": In(records), "outlines": In(1)}
        super().__init__({**taken, "o": Out(writes(COLOUR.size, size))})

    def elaborate(self, platform: Any) -> Module:
        m, o = Module(), self.o
        m.submodules.subsampler = subsampler = Subsampler(24, self._size)
        drawn = self._overlay(m)
        m.d.comb += [
            subsampler.i.valid.eq(drawn.valid),
            subsampler.i.p.first.eq(drawn.p.first),
            subsampler.i.p.last.eq(drawn.p.last),
            subsampler.i.p.value.eq(Cat(drawn.p.r, drawn.p.g, drawn.p.b)),
        ]

        dithers = Array(dither for row in DITHER for dither in row)
        dither = delayed(m, dithers[Cat(subsampler.column, subsampler.row)], 1, "dither")
        channels = (subsampler.o.p.value.word_select(at, 8) for at in range(3))
        scaled = (delayed(m, (each << 3) - each, 1, "scaled") for each in channels)
        levels: Value = Cat((each + dither)[8:11] for each in scaled)
        m.d.comb += [
            o.valid.eq(delayed(m, subsampler.o.valid, 2, "valid", reset=True)),
            o.p.address.eq(delayed(m, subsampler.o.p.address, 2, "address")),
            o.p.value.eq(delayed(m, levels, 1, "levels")),
        ]
        return m

    def _overlay(self, m: Module) -> Any:
        fields, height = INPUTS["rgb888"], self._size[1]
        config = StageConfig(
            fields, fields, 1, self._size, frame_marks(1), records=self.r.p.shape()
        )
        m.submodules.overlay = overlay = BoxesCircuit(Boxes(), config)
        m.d.comb += overlay.shows.eq(self.outlines)
        boxes = overlay.boxes
        m.d.sync += [boxes.valid.eq(self.r.valid), boxes.p.eq(self.r.p)]
        m.d.sync += [boxes.p[side][0].eq(0) for side in BOX]  # odd rows and columns are not kept

        m.submodules.to_rgb = converter = to_rgb(self._input)
        wiring.connect(m, wiring.flipped(self.i), converter.i)
        pixel, given = converter.o, overlay.i
        y = position(m, height.bit_length(), given.valid & given.p.last, given.p.end, "y")
        m.d.sync += [
            given.valid.eq(pixel.valid),
            given.p.real.eq(1),
            given.p.first.eq(pixel.p.first),
            given.p.last.eq(pixel.p.last),
            given.p.end.eq(pixel.p.last & (y == height - 1)),
            *(given.p[name].eq(pixel.p[name]) for name in fields),
        ]
        return overlay.o
