# amaranth: UnusedElaboratable=no
"""Upsampling of the context's cells to a score for each pixel."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...golden.network import CELL
from ...golden.network.features import bits_of
from ..datapath import Node, Schedule, Sum, clamp, select
from ..datapath.node import digits
from ..flops import at_line_start, delayed
from .context_store import ContextStore
from .geometry import Geometry
from .line_tracker import line_layout


class Interpolator(wiring.Component):
    """Interpolates the scores in `store` bilinearly, and mixes them by each pixel's `guides`.

    It takes one beat a clock, marked by `valid` and `last`. The beat's `guides` come
    `guide_latency` clocks after it, and its `scores` leave `latency` clocks after it.
    With `in_blocks`, all pixels of a block take the same place between the cells.
    """

    def __init__(self, geometry: Geometry, store: ContextStore, in_blocks: bool) -> None:
        self._geometry, self._store = geometry, store
        network, lanes = geometry.network, geometry.config.lanes
        widths = [bits_of(each) for each in network.guides]
        beats = {"valid": In(1), "last": In(1), "line": In(line_layout(geometry))}
        pixels = {"guides": In(sum(widths) * lanes), "scores": Out(8 * lanes)}
        super().__init__(beats | pixels | {"last_column": In(len(store.r_column))})

        self._dropped = dropped = geometry.halvings * in_blocks
        bits = network.activation_bits
        above, below = (_scores(row, bits) for row in (store.above, store.below))
        down = digits(Node.source("down", self.line.down[dropped:]), 1)
        self._down = [_between(*pair, down).node() for pair in zip(above, below, strict=True)]
        self._to_cells = store.latency + max(node.time for node in self._down)

        self._left, self._right = (
            Signal(8 * len(above), name=name, reset_less=True) for name in ("left", "right")
        )
        self._x = Signal(geometry.phase_bits - dropped, name="x")
        across = digits(Node.source("across", self._x), 1)[exact_log2(lanes) :]
        pairs = list(zip(_scores(self._left, 8), _scores(self._right, 8), strict=True))
        by_lane = [
            [_between(*pair, [*_bits(lane, lanes), *across]).node() for pair in pairs]
            for lane in range(lanes)
        ]
        wait = max(node.time for nodes in by_lane for node in nodes)
        guides = iter(Node("guide", lambda b=bit: b, (), 0, 1, wait) for bit in self.guides)
        self._scores = [
            _mixed(nodes, [[next(guides) for _ in range(width)] for width in widths])
            for nodes in by_lane
        ]
        self._mixing = max(node.time for node in self._scores)
        self.guide_latency = self._to_cells + wait
        self.latency = self._to_cells + 1 + self._mixing

    def elaborate(self, platform: Any) -> Module:
        m, geometry, store = Module(), self._geometry, self._store
        centre = CELL // 2 << geometry.halvings  # a line starts half a cell right of a centre
        x = geometry.phase_along(m, self.valid, self.last, self.line.step, centre)
        starts_line = at_line_start(m, self.valid, self.last)
        moves = self.valid & (starts_line | (x == 0))

        column = Signal.like(store.r_column, reset_less=True)
        goes_on = delayed(m, column != self.last_column, 1, "goes_on")
        with m.If(moves):
            m.d.sync += column.eq(Mux(starts_line, 0, column + goes_on))
        m.d.comb += [store.reads.eq(moves), store.r_column.eq(column)]

        schedule = Schedule(m, [*self._down, *self._scores])
        clocks = self._to_cells - store.latency
        cell = Cat(_byte(schedule.at(node, clocks)) for node in self._down)
        alone = delayed(m, starts_line, self._to_cells, "alone")
        with m.If(delayed(m, moves, self._to_cells, "moves")):
            m.d.sync += [self._left.eq(Mux(alone, cell, self._right)), self._right.eq(cell)]
        m.d.comb += self._x.eq(delayed(m, x[self._dropped :], self._to_cells + 1, "x"))
        m.d.comb += self.scores.eq(Cat(_byte(schedule.at(n, self._mixing)) for n in self._scores))
        return m


def _scores(cell: Value, bits: int) -> list[Sum]:
    words = (cell.word_select(at, bits) for at in range(len(cell) // bits))
    return [Sum.of(Node.source("score", word)) * (1 << 8 - bits) for word in words]


def _bits(lane: int, lanes: int) -> list[Node]:
    return [Sum.of(lane >> at & 1).node() for at in range(exact_log2(lanes))]


def _byte(value: Value) -> Value:
    return (value | Const(0, 8))[:8]


def _change(start: Sum, end: Sum, share: list[Node]) -> Sum:
    """(end - start) * share / 2^bits, with no multiplier: each bit selects `start` or `end`."""
    parts = ((select(bit, end, start) - start) * (1 << at) for at, bit in enumerate(share))
    return sum(parts, Sum()) / (1 << len(share))


def _between(start: Sum, end: Sum, share: list[Node]) -> Sum:
    return (start + _change(start, end, share)).floor()


def _mixed(scores: list[Node], guides: list[list[Node]]) -> Node:
    base, *ends = map(Sum.of, scores)
    changes = (_change(base, end, guide) for end, guide in zip(ends, guides, strict=True))
    return clamp(sum(changes, base).floor(), 0, 255).node()
