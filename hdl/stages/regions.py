# amaranth: UnusedElaboratable=no
"""8-connected regions in one pass, and the filter on their size and shape."""

from typing import Any

from amaranth import Module
from amaranth.lib import wiring

from ...golden.stages.region import Region
from ...golden.stages.regions import Regions
from ..datapath import Node, Schedule, Sum, all_of, any_of, at_least, multiply
from ..flops import delayed
from ..stage import StageConfig
from ..streams import copy_fields, fields_of
from .records import HANDOVER, FinderCircuit
from .regions_extent import RegionExtents
from .regions_scan import RegionScanner
from .regions_sums import RegionAccumulator

_TO_SUMS = 1 + RegionScanner.latency + RegionExtents.latency  # clocks


class RegionsCircuit(FinderCircuit):
    """A record on `r` for each region, as the line below it passes. One pixel a clock.

    An empty record with `last` closes each frame, within the idle clocks after it. Each record's
    fields stay for a clock more.
    """

    idle_after_line = RegionScanner.latency + RegionExtents.mark_latency
    scans_blank_line = True

    def __init__(self, stage: Regions, config: StageConfig) -> None:
        super().__init__(config)
        self._sums = RegionAccumulator(config.size, self.r.p.shape(), stage.min_area)
        found = self._sums.r.p
        self._record = {name: Node.source(name, found[name]) for name in fields_of(self.r)}
        self._passes = any_of(self._record["last"], self._fits(stage))
        closing = _TO_SUMS + RegionAccumulator.latency + 2 + self._passes.time
        self.idle_after_frame = self.idle_after_line + closing + HANDOVER

    def elaborate(self, platform: Any) -> Module:
        m, i = Module(), self.i
        m.d.comb += copy_fields(i, self.o)
        m.submodules.scanner = scanner = RegionScanner(self.config.size, self.idle_after_line)
        m.submodules.sums = sums = self._sums
        m.d.comb += scanner.valid.eq(delayed(m, i.valid & i.p.real, 1, "valid", reset=True))
        for name in ("skin", "top", "last", "end"):
            m.d.comb += getattr(scanner, name).eq(delayed(m, i.p[name], 1, name))
        m.submodules.extents = extents = RegionExtents(self.config.size[0], len(scanner.step.x))
        m.d.comb += extents.step.eq(scanner.step)
        for name, _ in sums.colour.shape():
            m.d.comb += sums.colour[name].eq(delayed(m, i.p[name], _TO_SUMS, name))
        wiring.connect(m, extents.marks, scanner.marks)
        wiring.connect(m, extents.orders, sums.orders)

        schedule, time = Schedule(m, [self._passes, *self._record.values()]), self._passes.time
        valid = delayed(m, sums.r.valid, time, "found", reset=True)
        m.d.comb += self.r.valid.eq(valid & schedule.at(self._passes, time))
        m.d.comb += [self.r.p[name].eq(schedule.at(n, time)) for name, n in self._record.items()]
        return m

    def _fits(self, stage: Regions) -> Node:
        if not stage.shapes:
            return all_of()
        x0, y0, x1, y1, area = (Sum.of(self._record[name]) for name in Region._fields[:5])
        width = (x1 - x0 + 1).within(1, self.config.size[0])
        height = (y1 - y0 + 1).within(1, self.config.size[1])
        box = multiply(width, height).added_up()
        fits = (
            all_of(_within(height, width, *each.tallness), _within(area, box, *each.fill))
            for each in stage.shapes
        )
        return any_of(*fits)


def _within(part: Sum, whole: Sum, least: int, most: int) -> Node:
    """Whether the ratio lies between two bounds in sixteenths."""
    return all_of(at_least(16 * part, least * whole), at_least(most * whole, 16 * part))
