# amaranth: UnusedElaboratable=no
"""Each pixel's features: colours through the table engine, contrasts through the line buffers."""

from typing import Any

from amaranth import Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...golden import Axis, Network, Table
from ...golden.network import Contrast, Feature
from ...golden.network.features import FARTHEST_CONTRAST, bits_of
from ..datapath import Node, Schedule, Sum, at_least, minimum, select, shift_right
from ..engines.colour import Colour
from ..engines.table import axis_bin, table_level
from ..flops import at_line_start, delayed
from ..line_buffers import Flow, columns
from ..ram import Ram
from ..stage import StageConfig, marked_beat
from ..streams import free_running
from .line_tracker import LINE

_COLUMN_CLOCKS = 1 + Ram.latency


class FeatureExtractor(wiring.Component):
    """Gives the features of each beat on `i` as `values`, `latency` clocks later, one beat a clock.

    `values` is zero between beats and on flush lines, which `line` marks. `guide` is the first
    feature alone, `guide_latency` clocks after the beat.
    """

    def __init__(self, network: Network, config: StageConfig) -> None:
        self._config = config
        layout = data.StructLayout({f"f{at}": bits_of(f) for at, f in enumerate(network.features)})
        ports = {"i": In(free_running(marked_beat(config.given, 1))), "line": In(LINE)}
        super().__init__(ports | {"values": Out(layout), "guide": Out(layout["f0"].shape)})

        sources = {name: Sum.of(Node.source(name, self.i.p[name])) for name in config.given}
        known = {name: each * (1 << 8 - config.given[name]) for name, each in sources.items()}
        colour = Colour(known, network.standard)
        self._luma = colour["y"].node()
        self._near: dict[tuple[int, int], Signal] = {}  # lumas, by lines up and pixels left
        self._near_nodes: dict[tuple[int, int], Sum] = {}
        self._nodes = [self._feature(each, colour) for each in network.features]
        self.guide_latency = self._nodes[0].time
        self.latency = max(node.time for node in self._nodes) + 1

    def _feature(self, feature: Feature, colour: Colour) -> Node:
        match feature:
            case Table():
                return table_level(feature, colour)
            case Axis():
                return axis_bin(feature, colour[feature.channel])
        return self._contrast(feature)

    def _contrast(self, contrast: Contrast) -> Node:
        here, there = self._luma_at(0, 0), self._luma_at(contrast.up, contrast.left)
        rise = (here - there).added_up()
        size = select(at_least(rise, Sum()), rise, -rise).within(0, 255).node()
        steps = Sum.of(shift_right(size, contrast.step.bit_length() - 1))
        return minimum(steps, Sum.of((1 << contrast.bits) - 1)).node()

    def _luma_at(self, up: int, left: int) -> Sum:
        if (up, left) not in self._near:
            luma = self._near[up, left] = Signal(8, name=f"luma_{up}_{left}")
            clocks = self._luma.time + _COLUMN_CLOCKS + 1
            self._near_nodes[up, left] = Sum.of(Node("luma", lambda: luma, (), 0, 255, clocks))
        return self._near_nodes[up, left]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        schedule = Schedule(m, [self._luma, *self._nodes])
        flow = Flow.of(self.i, self._config, ()).later(m, self._luma.time)
        if self._near:
            self._neighbours(m, flow, schedule.at(self._luma, self._luma.time))
        valid = delayed(m, flow.valid, self.latency - 1 - flow.clocks, "valid", reset=True)
        for (name, _), node in zip(self.values.shape(), self._nodes, strict=True):
            value = schedule.at(node, self.latency - 1)
            m.d.sync += self.values[name].eq(value & (valid & self.line.real).as_signed())
        m.d.comb += self.guide.eq(schedule.at(self._nodes[0], self.guide_latency))
        return m

    def _neighbours(self, m: Module, flow: Flow, luma: Value) -> None:
        """The window is centred on the line above, so that no other feature waits for a line."""
        luma |= Const(0, 8)
        _, (column,) = columns(m, flow, [{"y": luma}], 1, self._config)
        now = flow.later(m, _COLUMN_CLOCKS)
        here = delayed(m, luma, _COLUMN_CLOCKS, "y")
        found = {(0, 0): here}
        starts_line = at_line_start(m, now.valid, now.marks.last)
        for far in range(1, FARTHEST_CONTRAST + 1):
            found[far, 0] = Mux(self.line.top, here, column[FARTHEST_CONTRAST - far]["y"])
            held = Signal(8, name=f"left{far}", reset_less=True)
            with m.If(now.valid):
                m.d.sync += held.eq(found[0, far - 1])
            found[0, far] = Mux(starts_line, here, held)
        m.d.comb += [signal.eq(found[offset]) for offset, signal in self._near.items()]
