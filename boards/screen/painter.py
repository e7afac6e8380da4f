# amaranth: UnusedElaboratable=no
"""The picture on its way into the store: boxes are drawn on it, and its colours are cut down."""

from typing import Any

from amaranth import Array, Cat, Module, Mux, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...golden.stages.overlay import OUTLINE, Overlay
from ...hdl.flops import delayed
from ...hdl.stage import StageConfig
from ...hdl.stages.overlay import OverlayCircuit
from ...hdl.stages.records import BOX, position
from ...hdl.streams import PIXEL, free_running
from .look import DITHER
from .store import COLOUR, Halver, writes


class Painter(wiring.Component):
    """Takes whole frames on `i`, one pixel a clock, and gives the store's writes on `o`, 8 clocks
    later. If `outlines`, they show the largest boxes that came on `r` before the frame began.
    """

    def __init__(self, record: data.StructLayout, size: tuple[int, int]) -> None:
        self._size = size
        taken = {"i": In(free_running(PIXEL)), "r": In(free_running(record)), "outlines": In(1)}
        super().__init__({**taken, "o": Out(writes(COLOUR.size, size))})

    def elaborate(self, platform: Any) -> Module:
        m, o = Module(), self.o
        m.submodules.halver = halver = Halver(24, self._size)
        drawn = self._overlay(m)
        outline = sum(level << 8 * at for at, level in enumerate(OUTLINE.values()))
        m.d.comb += [
            halver.i.valid.eq(drawn.valid),
            halver.i.p.first.eq(drawn.p.first),
            halver.i.p.last.eq(drawn.p.last),
            halver.i.p.value.eq(Mux(self.outlines & drawn.p.g[0], outline, drawn.p.rgb)),
        ]

        dithers = Array(dither for row in DITHER for dither in row)
        dither = delayed(m, dithers[Cat(halver.column, halver.row)], 1, "dither")
        channels = (halver.o.p.value.word_select(at, 8) for at in range(3))
        scaled = (delayed(m, (each << 3) - each, 1, "scaled") for each in channels)
        levels: Value = Cat((each + dither)[8:11] for each in scaled)
        m.d.comb += [
            o.valid.eq(delayed(m, halver.o.valid, 2, "valid", reset=True)),
            o.p.address.eq(delayed(m, halver.o.p.address, 2, "address")),
            o.p.value.eq(delayed(m, levels, 1, "levels")),
        ]
        return m

    def _overlay(self, m: Module) -> Any:
        """The overlay stage draws on a black `g`, and carries the picture beside it."""
        i, height, fields = self.i, self._size[1], {"g": 8, "rgb": 24}
        place = StageConfig(fields | {"skin": 1}, fields, 1, self._size)
        m.submodules.overlay = overlay = OverlayCircuit(Overlay(), place)
        overlay.boxes = boxes = free_running(self.r.p.shape()).create()
        m.d.sync += [boxes.valid.eq(self.r.valid), boxes.p.eq(self.r.p)]
        m.d.sync += [boxes.p[side][0].eq(0) for side in BOX]  # odd rows and columns are not kept

        tick = overlay.i
        y = position(m, height.bit_length(), tick.valid & tick.p.last, tick.p.end, "y")
        m.d.sync += [
            tick.valid.eq(i.valid),
            tick.p.real.eq(1),
            tick.p.first.eq(i.p.first),
            tick.p.last.eq(i.p.last),
            tick.p.end.eq(i.p.last & (y == height - 1)),
            tick.p.rgb.eq(Cat(i.p.r, i.p.g, i.p.b)),
        ]
        return overlay.o
