# amaranth: UnusedElaboratable=no
"""Each pixel's features: colours through the table engine, contrasts through the line buffers."""

from dataclasses import replace
from itertools import cycle
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...golden import Axis, Table
from ...golden.colour import CHANNELS
from ...golden.network import Contrast, Feature
from ...golden.network.features import FARTHEST_CONTRAST, bits_of
from ..datapath import Node, Schedule, Sum, at_least, minimum, select, shift_right
from ..engines.colour import Colour
from ..engines.table import axis_bin, table_level
from ..flops import at_line_start, delayed
from ..line_buffers import Flow, columns
from ..pixel_engine import lane_colours
from ..ram import Ram
from ..stage import marked_beat
from ..streams import free_running
from .geometry import Geometry
from .line_tracker import LineTracker, line_layout

_COLUMN_CLOCKS = 1 + Ram.latency


class FeatureExtractor(wiring.Component):
    """Takes one beat a clock on `i`, and gives the features of the pixels that the context sees.

    They are on `values` after `latency` clocks, and a clock after their `valid` and `last`. Between
    them, `values` is zero. Every beat gives its wanted `colours` after `latency` clocks too, and
    each lane's `guides` after `guide_latency`.
    """

    def __init__(self, geometry: Geometry) -> None:
        self._geometry, network, config = geometry, geometry.network, geometry.config
        layout = data.StructLayout({f"f{at}": bits_of(f) for at, f in enumerate(network.features)})
        wanted = {name: 8 * config.lanes for name in config.wanted if name in CHANNELS}
        super().__init__(
            {
                "i": In(free_running(marked_beat(config.given, config.lanes))),
                "line": In(line_layout(geometry)),
                "valid": Out(1),
                "last": Out(1),
                "values": Out(layout),
                "guides": Out(sum(map(bits_of, network.guides)) * config.lanes),
                "colours": Out(data.StructLayout(wanted)),
            }
        )
        lanes = lane_colours(self.i, config, network.standard)
        self._colours = {name: [lane[name].node() for lane in lanes] for name in wanted}
        self._luma = lanes[-1]["y"].node()  # a block's last column is in the last lane
        self._sampled_at = max(self._luma.time, LineTracker.latency + 1)
        self._near: dict[tuple[int, int], Signal] = {}  # lumas, by lines up and pixels left
        self._near_nodes: dict[tuple[int, int], Sum] = {}
        self._nodes = [self._feature(each, lanes[-1]) for each in network.features]
        self._guides = [self._feature(each, lane) for lane in lanes[:-1] for each in network.guides]
        self._guides += self._nodes[: len(network.guides)]
        self.guide_latency = max(node.time for node in self._guides)
        self._outputs = [*self._nodes, *(n for nodes in self._colours.values() for n in nodes)]
        self.latency = max(self._sampled_at, *(node.time for node in self._outputs)) + 1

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
            clocks = self._sampled_at + _COLUMN_CLOCKS + 1
            self._near_nodes[up, left] = Sum.of(Node("luma", lambda: luma, (), 0, 255, clocks))
        return self._near_nodes[up, left]

    def elaborate(self, platform: Any) -> Module:
        m, network = Module(), self._geometry.network
        schedule = Schedule(m, [self._luma, *self._guides, *self._outputs])

        def joined(nodes: list[Node], widths: list[int], clocks: int) -> Value:
            values = (schedule.at(node, clocks) | Const(0, 8) for node in nodes)
            return Cat(value[:width] for value, width in zip(values, cycle(widths)))

        flow = self._seen(m)
        if self._near:
            self._neighbours(m, flow, schedule.at(self._luma, self._sampled_at))
        flow = flow.later(m, self.latency - 1 - self._sampled_at)
        values = joined(self._nodes, list(map(bits_of, network.features)), self.latency - 1)
        m.d.sync += self.values.eq(values & flow.valid.as_signed())
        m.d.comb += [self.valid.eq(flow.valid), self.last.eq(flow.marks.last)]
        widths = list(map(bits_of, network.guides))
        m.d.comb += self.guides.eq(joined(self._guides, widths, self.guide_latency))
        for name, nodes in self._colours.items():
            m.d.comb += self.colours[name].eq(joined(nodes, [8], self.latency))
        return m

    def _seen(self, m: Module) -> Flow:
        """The beats that the context sees."""
        geometry, line = self._geometry, self.line
        flow = Flow.of(self.i, geometry.config, ()).later(m, self._sampled_at - 1)
        x = geometry.phase_along(m, flow.valid, flow.marks.last, line.step, 0)
        is_seen = (geometry.ends_block(x, line.step) | flow.marks.last) & line.is_seen
        seen = replace(flow, valid=flow.valid & flow.marks.real & is_seen, carried=[{}])
        return seen.later(m, 1)

    def _neighbours(self, m: Module, flow: Flow, luma: Value) -> None:
        """The window is centred on the line above, so that no other feature waits for a line."""
        luma |= Const(0, 8)
        size = self._geometry.seen_width, self._geometry.config.size[1]
        seen = replace(self._geometry.config, lanes=1, size=size, is_raster=False)
        _, (column,) = columns(m, flow, [{"y": luma}], 1, seen)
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
