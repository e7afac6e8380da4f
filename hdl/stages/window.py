# amaranth: UnusedElaboratable=no
"""The one window generator. Beyond the frame, the edge pixel repeats."""

from collections.abc import Callable, Sequence
from typing import Any

from amaranth import Module, Value

from ..datapath import Node, Schedule, Sum
from ..line_buffers import Flow, columns, rows, with_held_marks
from ..stage import StageCircuit, StageConfig

Pixel = dict[str, Sum]
Formula = Callable[[list[Pixel]], Pixel]


class Window(StageCircuit):
    """Gives each pixel a function of the (2 radius + 1)^2 pixels around it, unshifted.

    `down` reduces one column of the fields `reads`, from top to bottom. `across` takes the columns'
    results, from left to right, and gives the fields that it writes. Both give whole numbers.
    """

    def __init__(
        self, config: StageConfig, radius: int, reads: Sequence[str], down: Formula, across: Formula
    ) -> None:
        super().__init__(config)
        m = self._module = Module()
        self.lines, self.lookahead = radius, -(-radius // config.lanes)

        def sources(like: dict[str, Node], pixels: list[dict[str, Value]]) -> list[Pixel]:
            return [{name: _source(like[name], each[name]) for name in like} for each in pixels]

        given = {name: Node.source(name, self.i.p[name][: config.given[name]]) for name in reads}
        trial = _nodes(down(sources(given, [dict.fromkeys(reads)] * (2 * radius + 1))))
        written = across(sources(trial, [dict.fromkeys(trial)] * (2 * radius + 1)))
        carried = [name for name in config.wanted if name not in written]

        flow = Flow.of(self.i, config, carried)
        read = Flow.lanes_of(self.i, config, reads)
        flow, windows = columns(m, flow, read, radius, config)
        centred = flow
        flow, found = _compute(m, flow, [_nodes(down(sources(given, each))) for each in windows])
        flow, windows = rows(m, flow, found, radius)
        flow, found = _compute(m, flow, [_nodes(across(sources(trial, each))) for each in windows])
        if radius and config.shortest_line > flow.clocks:
            flow = with_held_marks(m, centred, flow)

        self.latency = flow.clocks
        m.d.comb += self.o.valid.eq(flow.valid)
        m.d.comb += [self.o.p[name].eq(flow.marks[name]) for name, _ in flow.marks.shape()]
        for lane, (passed, results) in enumerate(zip(flow.carried, found, strict=True)):
            for name, bits in config.wanted.items():
                m.d.comb += self.o.p[name].word_select(lane, bits).eq((passed | results)[name])

    def elaborate(self, platform: Any) -> Module:
        return self._module


def _source(like: Node, value: Value) -> Sum:
    return Sum.of(Node(like.name, lambda: value, (), like.lo, like.hi, clocks=0))


def _nodes(pixel: Pixel) -> dict[str, Node]:
    return {name: value.node() for name, value in pixel.items()}


def _compute(
    m: Module, flow: Flow, lanes: list[dict[str, Node]]
) -> tuple[Flow, list[dict[str, Value]]]:
    nodes = [node for lane in lanes for node in lane.values()]
    clocks = max(node.time for node in nodes)
    schedule = Schedule(m, nodes)
    found = [{name: schedule.at(node, clocks) for name, node in lane.items()} for lane in lanes]
    return flow.later(m, clocks), found
