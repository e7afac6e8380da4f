# amaranth: UnusedElaboratable=no
"""What happens to a frame's records after it: the largest are ranked, and tracked."""

from typing import Any

from amaranth import Module, ResetInserter, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...golden.stages.region import MOST_REGIONS, TRACK_BITS
from ..flops import delayed, load_enable
from ..stages.records import without
from ..streams import free_running
from .ranking import Ranking
from .tracker import Tracker


class RecordPath(wiring.Component):
    """Takes a finder's records on `i`, and gives the chain's on `o`: the same ones at once or, if
    the `record` has an id, the tracked ones within `clocks` of a frame's last.

    With `sink_clocks`, the largest also go to `largest`, whose sink may take so long for each.
    `restart` forgets all frames. On `r`, an empty record then closes a frame that has had others.
    """

    def __init__(self, record: data.StructLayout, sink_clocks: int, can_restart: bool) -> None:
        found, is_tracked = without(record, *TRACK_BITS), "id" in record.members
        self._can_restart = can_restart and "area" in record.members
        self._tracker = Tracker(record) if is_tracked else None
        self._ranking = Ranking(found, is_tracked) if is_tracked or sink_clocks else None
        each = sink_clocks + is_tracked * Tracker.clocks
        self.clocks = (MOST_REGIONS + 1) * each + self._ranking.clocks if self._ranking else 0
        given = dict.fromkeys("or", Out(free_running(record)))
        if sink_clocks:
            given["largest"] = Out(stream.Signature(record))
        super().__init__({"i": In(free_running(found)), "restart": In(1), **given})

    def elaborate(self, platform: Any) -> Module:
        m, o = Module(), self.o
        if ranking := self._ranking:
            m.submodules.ranking = self._restarted(ranking)
            wiring.connect(m, wiring.flipped(self.i), ranking.i)
            largest = ranking.o
            if tracker := self._tracker:
                m.submodules.tracker = self._restarted(tracker)
                wiring.connect(m, ranking.o, tracker.i)
                largest = tracker.o
            if "largest" in self.signature.members:
                wiring.connect(m, largest, wiring.flipped(self.largest))
            else:
                m.d.comb += largest.ready.eq(1)
        if self._tracker:
            m.d.comb += [o.valid.eq(largest.valid & largest.ready), o.p.eq(largest.p)]
        else:
            wiring.connect(m, wiring.flipped(self.i), wiring.flipped(o))
        self._close_after_restart(m)
        return m

    def _restarted(self, part: Any) -> Any:
        return ResetInserter(self.restart)(part) if self._can_restart else part

    def _close_after_restart(self, m: Module) -> None:
        r = self.r
        m.d.comb += [r.valid.eq(self.o.valid), r.p.eq(self.o.p)]
        if self._can_restart:
            is_open = Signal()
            m.d.sync += load_enable(r.valid, is_open, ~r.p.last)
            with m.If(is_open & delayed(m, self.restart, 1, "restarted")):
                m.d.comb += [r.valid.eq(1), r.p.last.eq(1), r.p.x0.eq(-1), r.p.x1.eq(0)]
