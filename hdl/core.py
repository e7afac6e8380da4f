# amaranth: UnusedElaboratable=no
"""A pipeline as a circuit."""

from collections.abc import Mapping
from typing import Any

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..golden import Pipeline, Rule
from ..golden.pixels import INPUTS
from ..golden.tuning import Tuning
from ..support.errors import InputError
from .checks import check_rule
from .datapath import Node, Schedule, Sum
from .engines import Classifier
from .engines.colour import Colour
from .interfaces.chroma_pairs import ChromaPairs
from .streams import beat, free_running
from .tuning.registers import Registers


class Core(wiring.Component):
    """Takes pixels on the stream `i`, and gives the fields of `output` on the stream `o`.

    `lanes` pixels a clock, the leftmost in each field's lowest bits, with any gaps. A beat leaves
    `latency` clocks after it came, with its marks; but see `ChromaPairs` for 4:2:2 in one lane.
    A reset of one clock discards the beats in flight. A `tunable` core has the registers' `bus`.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        output: str | Mapping[str, int] = "mask",
        lanes: int = 1,
        tunable: bool = False,
    ) -> None:
        pipeline.require_circuit()
        if pipeline.stages or (pipeline.is_network and isinstance(output, str)):
            raise InputError("a Core works on single pixels: build others with hdl.stages.staged")
        if isinstance(pipeline.engine, Rule):
            check_rule(pipeline.engine, lanes)
        self._fields = pipeline.fields(output) if isinstance(output, str) else output
        self.lanes = lanes
        taken, given = (beat(each, lanes) for each in (INPUTS[pipeline.input], self._fields))
        super().__init__({"i": In(free_running(taken)), "o": Out(free_running(given))})
        self._pairs = ChromaPairs() if pipeline.input == "ycbcr422" and lanes == 1 else None
        self._pixels = self._pairs.o if self._pairs else self.i

        tuning = Tuning.of(pipeline) if tunable else None
        self._registers = Registers(tuning) if tuning else None
        if self._registers:
            self.bus = self._registers.bus
        classifier = Classifier(pipeline, tuning, self._registers)

        colours = [Colour(lane, pipeline.engine.standard) for lane in self._lanes()]
        marks = {name: [Node.source(name, self._pixels.p[name])] for name in ("first", "last")}
        self._outputs = marks | {
            name: [classifier.field(name, colour) for colour in colours] for name in self._fields
        }
        self._depth = max(1, *(node.time for nodes in self._outputs.values() for node in nodes))
        self.latency = self._depth + (self._pairs.latency if self._pairs else 0)

    def _lanes(self) -> list[dict[str, Sum]]:
        """The channels that each lane is given."""

        def field(name: str, lane: int) -> Sum:
            whole = self._pixels.p[name]
            bits = len(whole) // self.lanes
            return Sum.of(Node.source(name, whole.word_select(lane, bits))) * (1 << 8 - bits)

        names = [name for name, _ in self._pixels.p.shape()][2:]
        lanes = [{name: field(name, lane) for name in names} for lane in range(self.lanes)]
        if "c" not in names:
            return lanes
        return [
            {"y": lane["y"], "cb": lanes[at & ~1]["c"], "cr": lanes[at | 1]["c"]}
            for at, lane in enumerate(lanes)
        ]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if self._pairs:
            m.submodules.pairs = self._pairs
            wiring.connect(m, wiring.flipped(self.i), self._pairs.i)
        schedule = Schedule(m, (node for nodes in self._outputs.values() for node in nodes))
        for name, nodes in self._outputs.items():
            for lane, node in enumerate(nodes):
                field = self.o.p[name].word_select(lane, self._fields.get(name, 1))
                m.d.comb += field.eq(schedule.at(node, self._depth))
        valid = Signal(self._depth)
        m.d.sync += valid.eq(Cat(self._pixels.valid, valid))
        m.d.comb += self.o.valid.eq(valid[-1])
        if self._registers:
            m.submodules.registers = self._registers
            m.d.comb += self._registers.frame_starts.eq(self._pixels.valid & self._pixels.p.first)
        return m
