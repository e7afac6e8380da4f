# amaranth: UnusedElaboratable=no
"""One box around all of a frame's skin."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.utils import exact_log2

from ...golden.stages import Stage
from ..flops import delayed, equal_parts, late_position
from ..stage import StageConfig
from ..streams import copy_fields
from .records import FinderCircuit


class BboxCircuit(FinderCircuit):
    """One record on `r`, `record_latency` clocks after a frame's last beat. One beat a clock.

    x only rises along a line, so a flag that flips where x equals a side replaces a comparator.
    """

    record_latency = 5

    def __init__(self, stage: Stage, config: StageConfig) -> None:
        super().__init__(config)
        self._lane_bits = exact_log2(config.lanes)

    def elaborate(self, platform: Any) -> Module:
        m, i, r = Module(), self.i, self.r
        m.d.comb += copy_fields(i, self.o)
        real = i.valid & i.p.real
        valid = delayed(m, real, 3, "valid", reset=True)
        last, end = (delayed(m, i.p[name], 3, name) for name in ("last", "end"))
        lanes = delayed(
            m, i.p.skin & ~i.p.padding & real.replicate(self.config.lanes), 3, "skin", reset=True
        )
        skin = lanes.any()

        # Three clocks after a beat: which sides does it move?
        moves_left, moves_right = Signal(), Signal()
        beat_bits = max(1, len(r.p.x0) - self._lane_bits)
        left, right = (Signal(beat_bits, name=name, reset_less=True) for name in ("left", "right"))
        early = late_position(m, beat_bits, i.valid, i.p.last, "early")
        at_left = _reached(m, early, left, moves_left, "left")
        at_right = _reached(m, early, right, moves_right, "right")
        seen, before, beyond = Signal(), Signal(reset_less=True), Signal(reset_less=True)
        m.d.sync += seen.eq((seen | skin) & ~(valid & end))
        with m.If(valid):
            m.d.sync += [
                before.eq(last | before & ~at_left & ~skin),
                beyond.eq(~last & (beyond | at_right | ~seen)),
            ]
        opens = ~seen & (skin | valid & end)  # an empty frame's box is written too
        m.d.sync += [
            moves_left.eq(opens | skin & before & ~at_left),
            moves_right.eq(opens | skin & beyond),
        ]

        # A clock later they move.
        x = late_position(m, beat_bits, valid, last, "x")
        y = late_position(m, len(r.p.y0), valid & last, end, "y")
        top, bottom = (Signal(len(y), name=name, reset_less=True) for name in ("top", "bottom"))
        empty = delayed(m, ~skin, 1, "empty")
        for side, moves, value, when_empty in (
            (left, moves_left, x, -1),
            (right, moves_right, x, 0),
            (top, delayed(m, opens, 1, "moves_top"), y, -1),
            (bottom, delayed(m, opens | skin, 1, "moves_bottom"), y, 0),
        ):
            with m.If(moves):
                m.d.sync += side.eq(Mux(empty, when_empty, value))

        order = range(len(lanes))
        first_lane = self._lane(m, lanes, moves_left, at_left & before, order[::-1])
        last_lane = self._lane(m, lanes, moves_right, at_right, order)
        m.d.comb += [
            r.p.x0.eq(Cat(first_lane, left)),
            r.p.x1.eq(Cat(last_lane, right)),
            r.p.y0.eq(top),
            r.p.y1.eq(bottom),
            r.p.last.eq(1),
            r.valid.eq(delayed(m, valid & end, 2, "ended", reset=True)),
        ]
        return m

    def _lane(self, m: Module, lanes: Value, moves: Value, at: Value, order: range) -> Value:
        """The last lane in `order` that has had skin in a side's beat, or else the first."""
        if not self._lane_bits:
            return Cat()
        had = Signal(len(lanes), reset_less=True)
        lanes, at = delayed(m, lanes, 1, "lanes"), delayed(m, at, 1, "at_side")
        with m.If(moves):
            m.d.sync += had.eq(lanes)
        with m.Elif(at):
            m.d.sync += had.eq(had | lanes)
        lane: Value = Const(order[0], self._lane_bits)
        for each in order[1:]:
            lane = Mux(had[each], each, lane)
        return lane


def _reached(m: Module, x: Value, side: Value, moves: Value, name: str) -> Value:
    """Whether x equalled `side` 2 clocks ago, unless the side has been moving since.

    A move takes 4 clocks, and so is done when the same column comes on the next line.
    """
    equal = delayed(m, Cat(equal_parts(x, side), ~moves), 1, f"{name}_pairs")
    return delayed(m, equal.all() & ~moves, 1, f"at_{name}") & ~moves
