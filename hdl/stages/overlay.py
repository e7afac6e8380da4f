# amaranth: UnusedElaboratable=no
"""The picture with its skin tinted, under the boxes of the frame before."""

from collections.abc import Sequence
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data
from amaranth.lib.wiring import In
from amaranth.utils import exact_log2

from ...golden.stages import Stage
from ...golden.stages.overlay import MOST_BOXES, OUTLINE, TINT
from ..flops import delayed, position
from ..stage import StageCircuit, StageConfig
from ..streams import fields_of, free_running
from .bbox import BboxCircuit
from .records import BOX, HANDOVER, exceeds, record_bits


class OverlayCircuit(StageCircuit):
    """Draws the records of `boxes` on the next frame. One beat a clock, 4 clocks later."""

    latency = 4
    idle_after_frame = BboxCircuit.record_latency + HANDOVER

    def __init__(self, stage: Stage, config: StageConfig) -> None:
        assert config.records
        super().__init__(config, boxes=In(free_running(config.records)))
        self._bits = record_bits(config.size)

    def elaborate(self, platform: Any) -> Module:
        m, i, o, lanes = Module(), self.i, self.o, self.config.lanes
        valid = i.valid & i.p.real
        beat = position(m, self._bits["x0"], valid, i.p.last, "x")
        xs = [Cat(Const(lane, exact_log2(lanes)), beat) for lane in range(lanes)]
        y = position(m, self._bits["y0"], valid & i.p.last, i.p.end, "y")
        beats = delayed(m, valid, 1, "beats", reset=True)
        last, end = (delayed(m, i.p[name], 1, name) for name in ("last", "end"))

        outlines = []
        for shown, box in self._largest(m) if "area" in fields_of(self.boxes) else self._only(m):
            ((on_row, in_rows),) = _span(m, [y], box.y0, box.y1, beats & last, end)
            across = _span(m, xs, box.x0, box.x1, beats, last)
            hits = Cat(on_row & within | on_column & in_rows for on_column, within in across)
            outlines.append(delayed(m, Mux(shown, hits, 0), 1, "outline"))
        drawn = delayed(m, Cat(Cat(bits).any() for bits in zip(*outlines, strict=True)), 1, "drawn")

        late = delayed(m, i.p, self.latency - 1, "beat")
        given = Signal(o.p.shape(), reset_less=True)
        m.d.comb += [o.valid.eq(delayed(m, i.valid, self.latency, "valid", reset=True))]
        m.d.comb += o.p.eq(given)
        for name in fields_of(o):
            value = late[name]
            if name in TINT:
                levels = [value.word_select(lane, 8) for lane in range(lanes)]
                value = Cat(
                    Mux(line, OUTLINE[name], Mux(skin, level[1:] + (TINT[name] + 1) // 2, level))[
                        :8
                    ]
                    for line, skin, level in zip(drawn, late.skin, levels, strict=True)
                )
            m.d.sync += given[name].eq(value)
        return m

    def _shown(self, m: Module, when: Value, present: Value, record: Any) -> tuple[Value, Any]:
        shown = Signal()
        box = Signal(data.StructLayout({name: self._bits[name] for name in BOX}), reset_less=True)
        with m.If(when):
            m.d.sync += [shown.eq(present), *(box[name].eq(record[name]) for name in BOX)]
        return shown, box

    def _only(self, m: Module) -> list[tuple[Value, Any]]:
        record = self.boxes.p
        return [self._shown(m, self.boxes.valid, record.x0 <= record.x1, record)]

    def _largest(self, m: Module) -> list[tuple[Value, Any]]:
        """A sorted list. A record is compared with every entry, and goes in on the next clock."""
        rank = ("y1", "x1", "x0", "y0", "area")  # lowest first, and y1 never decides
        layout = data.StructLayout({name: self._bits[name] for name in rank})
        new = Signal(layout, reset_less=True)
        with m.If(self.boxes.valid):
            m.d.sync += [new[name].eq(self.boxes.p[name]) for name in rank]
        came = delayed(m, self.boxes.valid & ~self.boxes.p.last, 1, "came", reset=True)
        closes = delayed(m, self.boxes.valid & self.boxes.p.last, 2, "closes", reset=True)

        boxes, higher, higher_yields, higher_taken = [], new, Const(0), Const(1)
        for at in range(MOST_BOXES):
            entry = Signal(layout, name=f"entry{at}", reset_less=True)
            taken = Signal(name=f"taken{at}")
            # Two short carry chains are faster than a long one.
            outranks = ~taken | exceeds(new.area, entry.area)
            larger = delayed(m, came & outranks, 1, "larger", reset=True)
            not_less = delayed(m, came & ~exceeds(entry.area, new.area), 1, "not_less", reset=True)
            ours, theirs = (Cat(each[name] for name in rank[1:-1]) for each in (new, entry))
            yields = larger | not_less & delayed(m, exceeds(ours, theirs), 1, "later")
            with m.If(yields):
                m.d.sync += entry.eq(Mux(higher_yields, higher, new))
            with m.If(closes):
                m.d.sync += taken.eq(0)
            with m.Elif(yields):
                m.d.sync += taken.eq(higher_taken)
            boxes.append(self._shown(m, closes, taken, entry))
            higher, higher_yields, higher_taken = entry, yields, taken
        return boxes


def _span(
    m: Module, positions: Sequence[Value], low: Value, high: Value, step: Value, wrap: Value
) -> list[tuple[Value, Value]]:
    """For each of some rising positions, a clock later: is it at an end, and is it within?"""
    entered = Signal()
    found, carried = [], entered
    for each in positions:
        enters, leaves = delayed(m, each == low, 1, "enters"), delayed(m, each == high, 1, "leaves")
        found.append((enters | leaves, enters | carried))
        carried = (enters | carried) & ~leaves
    with m.If(step):
        m.d.sync += entered.eq(carried & ~wrap)
    return found
