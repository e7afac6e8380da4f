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
from ...golden.stages.region import BOX, MOST_REGIONS
from ..flops import delayed, equal, position
from ..stage import StageCircuit, StageConfig
from ..streams import fields_of, free_running
from .bbox import BboxCircuit
from .records import HANDOVER, exceeds
from .sorted_list import SortedList


class BoxesCircuit(StageCircuit):
    """Draws the records of `boxes` on the next frame, while it `shows` them. One beat a clock,
    `latency` clocks later.
    """

    idle_after_frame = BboxCircuit.record_latency + HANDOVER

    def __init__(self, stage: Stage, config: StageConfig) -> None:
        assert config.records
        super().__init__(config, boxes=In(free_running(config.records)), shows=In(1, init=1))
        bits = fields_of(self.boxes)
        colour_bits = exact_log2(len(BOX_COLOURS)) * ("id" in bits)
        self._box = data.StructLayout({name: bits[name] for name in BOX} | {"colour": colour_bits})
        self.latency = 6 if "area" in bits else 4

    def elaborate(self, platform: Any) -> Module:
        m, i, lanes = Module(), self.i, self.config.lanes
        valid = i.valid & i.p.real
        beat = position(m, self._box["x0"].width, valid, i.p.last, "x")
        xs = [Cat(Const(lane, exact_log2(lanes)), beat) for lane in range(lanes)]
        y = position(m, self._box["y0"].width, valid & i.p.last, i.p.end, "y")
        beats = delayed(m, valid, 2, "beats", reset=True)
        last, end = (delayed(m, i.p[name], 2, name) for name in ("last", "end"))

        outlines: list[tuple[Value, Value]] = []
        for shown, box in self._boxes(m):
            ((on_row, in_rows),) = _span(m, [y], box.y0, box.y1, beats & last, end)
            across = _span(m, xs, box.x0, box.x1, beats, last)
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

    def _boxes(self, m: Module) -> list[tuple[Value, Any]]:
        """Whether each is shown in this frame, and where. The top one comes first."""
        boxes, record = self.boxes, self.boxes.p
        if "area" not in fields_of(boxes):
            return [self._shown(m, boxes.valid, ~exceeds(record.x0, record.x1), record)]
        came = delayed(m, boxes.valid & ~record.last, 1, "came", reset=True)
        closes = delayed(m, boxes.valid & record.last, 2, "closes", reset=True)
        is_ranked = "id" in fields_of(boxes)  # then all tie, and so keep their order
        layout = data.StructLayout(
            {**self._box.members, "area": 0 if is_ranked else len(record.area)}
        )
        new = Signal(layout, reset_less=True)
        with m.If(boxes.valid):
            m.d.sync += [new[name].eq(record[name]) for name in (*BOX, "area")]
            m.d.sync += new.colour.eq(record.id if is_ranked else 0)
        entries = [Signal(layout, name=f"entry{at}", reset_less=True) for at in range(MOST_REGIONS)]
        tie_break = None if is_ranked else lambda each: Cat(each.x1, each.x0, each.y0)
        taken = SortedList(m, entries, new, came, 0, closes, tie_break=tie_break).taken
        return [self._shown(m, closes, *each) for each in zip(taken, entries, strict=True)]

    def _shown(self, m: Module, when: Value, present: Value, record: Any) -> tuple[Value, Any]:
        shown, box = Signal(), Signal(self._box, reset_less=True)
        with m.If(when):
            m.d.sync += shown.eq(present)
            m.d.sync += [box[name].eq(record[name]) for name, field in self._box if field.width]
        return shown, box


def _topmost(m: Module, outlines: Sequence[tuple[Value, Value]]) -> tuple[Value, Value]:
    """A clock later, whether any of these is hit, and the colour of the first."""
    *higher, (hit, colour) = outlines
    for its_hit, its_colour in reversed(higher):
        hit, colour = hit | its_hit, Mux(its_hit, its_colour, colour)
    return delayed(m, hit, 1, "hit"), delayed(m, colour, 1, "colour")


def _span(
    m: Module, positions: Sequence[Value], low: Value, high: Value, step: Value, wrap: Value
) -> list[tuple[Value, Value]]:
    """For each of some rising positions, 2 clocks later: is it at an end, and is it within?"""
    entered = Signal()
    found, carried = [], entered
    for each in positions:
        enters, leaves = equal(m, each, low, "enters"), equal(m, each, high, "leaves")
        found.append((enters | leaves, enters | carried))
        carried = (enters | carried) & ~leaves
    with m.If(step):
        m.d.sync += entered.eq(carried & ~wrap)
    return found
