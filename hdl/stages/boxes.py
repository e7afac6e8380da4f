# amaranth: UnusedElaboratable=no
"""The boxes of the frame before, drawn on the picture."""

from collections.abc import Sequence
from itertools import batched
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data
from amaranth.lib.wiring import In
from amaranth.utils import exact_log2

from ...golden.stages import Stage
from ...golden.stages.overlay import BOX_COLOURS
from ...golden.stages.region import BOX
from ..flops import delayed, equal, position
from ..stage import StageCircuit, StageConfig
from ..streams import fields_of, free_running
from .bbox import BboxCircuit
from .box_list import SORTING_CLOCKS, in_order, largest
from .records import HANDOVER, exceeds


class BoxesCircuit(StageCircuit):
    """Draws the records of `boxes` on the next frame, while it `shows` them. One beat a clock,
    `latency` clocks later. Regions that are not tracked take `sorting_clocks` more after a frame.
    """

    idle_after_frame = BboxCircuit.record_latency + HANDOVER

    def __init__(self, stage: Stage, config: StageConfig) -> None:
        assert config.records
        super().__init__(config, boxes=In(free_running(config.records)), shows=In(1, init=1))
        bits = fields_of(self.boxes)
        colour_bits = exact_log2(len(BOX_COLOURS)) * ("id" in bits)
        self._box = data.StructLayout({name: bits[name] for name in BOX} | {"colour": colour_bits})
        self.latency = 6 if "area" in bits else 4
        self.sorting_clocks = SORTING_CLOCKS * ("area" in bits and "id" not in bits)

    def elaborate(self, platform: Any) -> Module:
        m, i, lanes = Module(), self.i, self.config.lanes
        valid = i.valid & i.p.real
        beat = position(m, self._box["x0"].width, valid, i.p.last, "x")
        xs = [Cat(Const(lane, exact_log2(lanes)), beat) for lane in range(lanes)]
        y = position(m, self._box["y0"].width, valid & i.p.last, i.p.end, "y")
        beats = delayed(m, valid, 2, "beats", reset=True)
        last, end = (delayed(m, i.p[name], 2, name) for name in ("last", "end"))
        # The boxes are spread over the chip, so a reset reaches them a clock late, through this.
        runs = delayed(m, Const(1), 1, "runs", reset=True)

        outlines: list[tuple[Value, Value]] = []
        for shown, box in self._boxes(m, runs):
            ((on_row, in_rows),) = _span(m, [y], box.y0, box.y1, beats & last, end, runs)
            across = _span(m, xs, box.x0, box.x1, beats, last, runs)
            hits = Cat(on_row & within | on_column & in_rows for on_column, within in across)
            outlines.append((delayed(m, Mux(shown, hits, 0), 1, "outline"), box.colour))
        while len(outlines) > 1:
            outlines = [_topmost(m, some) for some in batched(outlines, 4, strict=True)]
        ((drawn, colour),) = outlines

        def changed(beat: Any) -> dict[str, Value]:
            tables = (Cat(Const(each[at], 8) for each in BOX_COLOURS) for at in range(3))
            return {
                name: Cat(
                    Mux(
                        drawn[lane] & self.shows,
                        table.word_select(colour, 8),
                        beat[name].word_select(lane, 8),
                    )
                    for lane in range(lanes)
                )
                for name, table in zip("rgb", tables, strict=True)
            }

        self.pass_on(m, changed)
        return m

    def _boxes(self, m: Module, runs: Value) -> list[tuple[Value, Any]]:
        """Whether each is shown in this frame, and where. The top one comes first."""
        boxes, record = self.boxes, self.boxes.p
        if "area" not in fields_of(boxes):
            return [self._shown(m, runs, boxes.valid, ~exceeds(record.x0, record.x1), record)]
        came = delayed(m, boxes.valid & ~record.last, 1, "came", reset=True)
        closes = delayed(m, boxes.valid & record.last, 1, "closes", reset=True)
        box, area = Signal(self._box, reset_less=True), Signal(len(record.area), reset_less=True)
        with m.If(boxes.valid):
            m.d.sync += [area.eq(record.area), *(box[name].eq(record[name]) for name in BOX)]
            m.d.sync += box.colour.eq(record.id if "id" in fields_of(boxes) else 0)
        if self.sorting_clocks:
            places = largest(m, came, box, area, closes, runs)
        else:
            places = in_order(m, came, box, closes)
        return [self._shown(m, runs, *each) for each in places]

    def _shown(
        self, m: Module, runs: Value, when: Value, present: Value, record: Any
    ) -> tuple[Value, Any]:
        shown, box = Signal(reset_less=True), Signal(self._box, reset_less=True)
        m.d.sync += shown.eq(runs & Mux(when, present, shown))
        with m.If(when):
            m.d.sync += [box[name].eq(record[name]) for name, field in self._box if field.width]
        return shown, box


def _topmost(m: Module, outlines: Sequence[tuple[Value, Value]]) -> tuple[Value, Value]:
    """A clock later, whether any of these is hit, and the colour of the first."""
    *higher, (hit, colour) = outlines
    for its_hit, its_colour in reversed(higher):
        hit, colour = hit | its_hit, Mux(its_hit, its_colour, colour)
    return delayed(m, hit, 1, "hit"), delayed(m, colour, 1, "colour")


def _span(
    m: Module,
    positions: Sequence[Value],
    low: Value,
    high: Value,
    step: Value,
    wrap: Value,
    runs: Value,
) -> list[tuple[Value, Value]]:
    """For each of some rising positions, 2 clocks later: is it at an end, and is it within?"""
    entered = Signal(reset_less=True)
    found, carried = [], entered
    for each in positions:
        enters, leaves = equal(m, each, low, "enters"), equal(m, each, high, "leaves")
        found.append((enters | leaves, enters | carried))
        carried = (enters | carried) & ~leaves
    m.d.sync += entered.eq(runs & Mux(step, carried & ~wrap, entered))
    return found
