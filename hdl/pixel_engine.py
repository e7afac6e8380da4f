# amaranth: UnusedElaboratable=no
"""The engines that judge each pixel by its colour alone: rules, ellipses and tables."""

from typing import Any

from amaranth import Cat, Module, Signal

from .datapath import Node, Schedule, Sum
from .engines import Classifier
from .engines.colour import Colour
from .stage import StageCircuit, StageConfig


class PixelEngine(StageCircuit):
    """Takes a pixel's channels, and gives its mask, its score or any channel. One beat a clock.

    The pixels come `skew` clocks before their marks, and `latency` counts from the marks. That
    spares an input, which needs time to find the marks, from delaying the pixels as well.
    """

    def __init__(self, config: StageConfig, classifier: Classifier, most_skew: float = 0) -> None:
        super().__init__(config)
        standard = classifier.pipeline.engine.standard
        colours = [Colour(lane, standard) for lane in self._lanes()]
        self._marks = {name: Node.source(name, self.i.p[name]) for name in config.marks}
        self._outputs = {
            name: [classifier.field(name, colour) for colour in colours] for name in config.wanted
        }
        self._depth = max(1, *(node.time for nodes in self._outputs.values() for node in nodes))
        self.skew = int(min(most_skew, self._depth))
        self.latency = self._depth - self.skew

    def _lanes(self) -> list[dict[str, Sum]]:
        """The channels that each lane is given. In 4:2:2, two lanes share their chroma."""

        def channel(name: str, lane: int) -> Sum:
            bits = self.config.given[name]
            return Sum.of(Node.source(name, self.i.p[name].word_select(lane, bits))) * 2 ** (
                8 - bits
            )

        names, count = self.config.given, self.config.lanes
        lanes = [{name: channel(name, lane) for name in names} for lane in range(count)]
        if "c" not in names:
            return lanes
        return [
            {"y": lane["y"], "cb": lanes[at & ~1]["c"], "cr": lanes[at | 1]["c"]}
            for at, lane in enumerate(lanes)
        ]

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
