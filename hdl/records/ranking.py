# amaranth: UnusedElaboratable=no
"""A frame's largest regions, in order."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ...golden.stages.region import MOST_REGIONS
from ..flops import delayed, position
from ..ram import Ram
from ..stages.records import without
from ..streams import free_running
from .sorted_list import SortedList

_TURNS = MOST_REGIONS - 1  # of the list, which bring the next entry to its top
_SETTLING = 2 + Ram.latency


class Ranking(wiring.Component):
    """Takes records on `i`, each of which stays for 2 clocks. After a frame's last, it gives the
    largest 16 and an empty last one on `o`, once or `twice`, in `clocks` if `o` never waits.

    Only the areas are sorted. The other fields stay in a RAM, at the slot of the one they evict. A
    record on `o` stays for 2 clocks after it is taken.
    """

    def __init__(self, record: data.StructLayout, twice: bool) -> None:
        self._twice = twice
        self.clocks = 4 + (1 + twice) * (MOST_REGIONS + 1) * (_TURNS + _SETTLING + 4)
        super().__init__({"i": In(free_running(record)), "o": Out(stream.Signature(record))})

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        layout = data.StructLayout({"area": len(i.p.area), "slot": range(MOST_REGIONS)})
        entries = [Signal(layout, name=f"entry{at}", reset_less=True) for at in range(MOST_REGIONS)]
        new, came = Signal(layout), i.valid & ~i.p.last
        closed = delayed(m, i.valid & i.p.last, 2, "closed", reset=True)
        rotates, clears = Signal(), Signal()
        ranks = SortedList(m, entries, new, i.valid, i.p.last, clears, rotates)

        compared = delayed(m, came, 1, "compared", reset=True)
        unused = position(m, len(new.slot), compared | clears, clears, "unused")
        m.d.comb += new.area.eq(i.p.area)
        m.d.comb += new.slot.eq(Mux(ranks.taken[-1], entries[-1].slot, unused))

        m.d.comb += o.p.area.eq(entries[0].area)
        comes_up, settled = self._list(m, closed, ranks.taken[0], rotates, clears)
        self._keep_others(m, ranks.inserts & compared, new.slot, entries[0].slot, comes_up, settled)
        return m

    def _keep_others(
        self, m: Module, wins: Value, slot: Value, top: Value, comes_up: Value, settled: Value
    ) -> None:
        """They go in and out in two halves, since an iCE40's block RAM is only 16 bits wide."""
        i, o, others = self.i, self.o, without(self.i.p.shape(), "area", "last")
        taken = Cat(i.p[name] for name in others.members)
        bits = max(others["y1"].offset, -(-others.size // 2))
        m.submodules.others = ram = Ram(bits, 2 * MOST_REGIONS)
        first, second = Signal(bits, reset_less=True), Signal(others.size - bits)
        given, writes = others(Cat(first, second)), wins | delayed(m, wins, 1, "won", reset=True)
        m.d.comb += [
            ram.w_en.eq(delayed(m, writes, 1, "writes", reset=True)),
            ram.w_addr.eq(delayed(m, Cat(slot, i.valid), 2, "slot")),
            ram.w_data.eq(delayed(m, Mux(i.valid, taken[:bits], taken[bits:]), 2, "half")),
            ram.r_addr.eq(Cat(top, comes_up)),
            second.eq(ram.r_data),
            *(o.p[name].eq(given[name]) for name in others.members),
        ]
        with m.If(settled):
            m.d.sync += first.eq(ram.r_data)
            with m.If(o.p.last):
                m.d.sync += [given.x0.eq(-1), given.x1.eq(0)]

    def _list(self, m: Module, starts: Any, is_taken: Any, rotates: Any, clears: Any) -> Any:
        """Each pass turns the list all the way round, so that it ends as it began. The two results
        say when an entry comes to the top, and when the RAM has answered."""
        o, steps = self.o, Signal()
        rank = Signal(range(MOST_REGIONS + 1), reset_less=True)
        ended = delayed(m, o.valid & o.ready & o.p.last, 1, "ended", reset=True)
        is_final = Signal(init=not self._twice)
        m.d.sync += is_final.eq(is_final ^ ended & self._twice)
        turn = Signal(range(_TURNS + 1), reset_less=True)
        m.d.sync += turn.eq(turn + 1)
        turned = delayed(m, rotates & (turn == _TURNS - 2), 1, "turned", reset=True)
        with m.If(steps):
            m.d.sync += [rank.eq(rank + 1), turn.eq(0)]
        with m.If(starts | ended):
            m.d.sync += rank.eq(0)
        comes_up = delayed(m, starts | turned | ended & ~is_final, 2, "comes_up", reset=True)
        settled = delayed(m, comes_up, Ram.latency, "settled", reset=True)
        m.d.sync += [
            o.p.last.eq(rank[-1]),
            o.valid.eq(settled & (is_taken | o.p.last) | o.valid & ~o.ready),
            steps.eq(~o.p.last & Mux(o.valid, o.ready, settled & ~is_taken)),
            rotates.eq(steps | rotates & ~turned),
            clears.eq(ended & is_final),
        ]
        return comes_up, settled
