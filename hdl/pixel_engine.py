# amaranth: UnusedElaboratable=no
"""The engines that judge each pixel by its colour alone: rules, ellipses and tables."""

from typing import Any

from amaranth import Cat, Module, Signal

from ..support.families import ECP5
from .datapath import Node, Schedule, Sum
from .engines import Classifier
from .engines.colour import Colour
from .stage import StageCircuit, StageConfig

_MOST_LANES_WITH_DSPS = 2  # a tunable ellipse takes up to 14 a lane, and the smallest ECP5 has 28


def lane_colours(port: Any, config: StageConfig, standard: str) -> list[Colour]:
    """The pixel in each lane. In 4:2:2, two lanes share their chroma."""

    def channel(name: str, lane: int) -> Sum:
        bits = config.given[name]
        return Sum.of(Node.source(name, port.p[name].word_select(lane, bits))) * (1 << 8 - bits)

    lanes = [{name: channel(name, lane) for name in config.given} for lane in range(config.lanes)]
    if "c" in config.given:
        lanes = [
            {"y": lane["y"], "cb": lanes[at & ~1]["c"], "cr": lanes[at | 1]["c"]}
            for at, lane in enumerate(lanes)
        ]
    has_blocks = config.family == ECP5.name and config.lanes <= _MOST_LANES_WITH_DSPS
    return [Colour(lane, standard, has_blocks) for lane in lanes]


class PixelEngine(StageCircuit):
    """Takes a pixel's channels, and gives its mask, its score or any channel. One beat a clock.

    The pixels come `skew` clocks before their marks, and `latency` counts from the marks. That
    spares an input, which needs time to find the marks, from delaying the pixels as well.
    """

    def __init__(self, config: StageConfig, classifier: Classifier, most_skew: float = 0) -> None:
        super().__init__(config)
        colours = lane_colours(self.i, config, classifier.pipeline.engine.standard)
        self._marks = {name: Node.source(name, self.i.p[name]) for name in config.marks}
        self._outputs = {
            name: [classifier.field(name, colour) for colour in colours] for name in config.wanted
        }
        self._depth = max(1, *(node.time for nodes in self._outputs.values() for node in nodes))
        self.skew = int(min(most_skew, self._depth))
        self.latency = self._depth - self.skew

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        results = (node for nodes in self._outputs.values() for node in nodes)
        schedule = Schedule(m, [*self._marks.values(), *results])
        for name, node in self._marks.items():
            m.d.comb += self.o.p[name].eq(schedule.at(node, self.latency))
        for name, nodes in self._outputs.items():
            for lane, node in enumerate(nodes):
                field = self.o.p[name].word_select(lane, self.config.wanted[name])
                m.d.comb += field.eq(schedule.at(node, self._depth))
        valid = Signal(self.latency)
        m.d.sync += valid.eq(Cat(self.i.valid, valid))
        m.d.comb += self.o.valid.eq(Cat(self.i.valid, valid)[-1])
        return m
