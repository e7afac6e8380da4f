# amaranth: UnusedElaboratable=no
"""Where on this line each region lies: its marks for the next line, and its sums' place in RAM."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..flops import delayed
from ..ram import Ram
from .regions_merge import ADDING, CHOOSING, WRITING, Merge
from .regions_scan import marks, step


def orders(x_bits: int) -> wiring.Signature:
    """A `step` for the sums, with the address that it reads, and later the one that it writes.

    `keeps` comes a clock before that. There is an address for each pair of columns, as no
    two regions can meet in one.
    """
    addresses = dict.fromkeys(("r_addr", "w_addr"), Out(max(1, x_bits - 1)))
    return wiring.Signature({"step": Out(step(x_bits)), "keeps": Out(1), **addresses})


class RegionExtents(wiring.Component):
    """Carries out one `step` a clock, and passes it on in `orders`, `latency` clocks later.

    A finished region with pixels on this line is kept for the next: it is given on `marks` after
    `mark_latency` clocks, and its sums go to its leftmost column's address. A suspended region's
    sums go to a column of its patch, and the stack has that address and the region's extent.
    """

    latency, mark_latency = Ram.latency + 1, WRITING

    def __init__(self, width: int, x_bits: int) -> None:
        self._most_suspended = (width + 1) // 4
        given = {"marks": Out(marks(x_bits)), "orders": Out(orders(x_bits))}
        super().__init__({"step": In(step(x_bits)), **given})

    def elaborate(self, platform: Any) -> Module:
        m, orders, x_bits = Module(), self.orders, len(self.step.x)
        extent = data.StructLayout({"leftmost": x_bits, "rightmost": x_bits, "alive": 1})
        merge = Merge(m, self.step, extent)
        choosing, adding, writing = (merge.steps[at] for at in (CHOOSING, ADDING, WRITING))
        own, addend, joined, patch = merge.own, merge.addend, merge.joined, merge.patch
        # Regions resume from right to left, and all lie left of the patch's own pixels.
        for loads, register, value in (
            (~own.alive, own.leftmost, adding.x),
            (adding.skin, own.rightmost, adding.x),
            (addend.alive, joined.leftmost, addend.leftmost),
            (~joined.alive, joined.rightmost, addend.rightmost),
        ):
            with m.If(loads):
                m.d.sync += register.eq(value)
        m.d.sync += [
            own.alive.eq(~merge.restarts & (own.alive | adding.skin)),
            joined.alive.eq(~merge.restarts & (joined.alive | addend.alive)),
            patch.alive.eq(own.alive | joined.alive),
            patch.leftmost.eq(Mux(joined.alive, joined.leftmost, own.leftmost)),
            patch.rightmost.eq(Mux(own.alive, own.rightmost, joined.rightmost)),
        ]
        self._mark(m, merge)

        slot = Signal.like(orders.w_addr, reset_less=True)
        with m.If(writing.load | writing.resume):
            m.d.sync += slot.eq(writing.x[1:])
        stacked = self._stack(m, writing.suspend, Cat(patch, slot))
        merge.choose(stacked[: extent.size], 0)
        w_addr = Mux(writing.suspend, slot, patch.leftmost[1:])
        r_addr = Mux(choosing.load, choosing.x[1:], stacked[extent.size :])
        m.d.comb += [
            orders.step.eq(merge.steps[self.latency]),
            orders.r_addr.eq(delayed(m, r_addr, 1, "r_addr")),
            orders.w_addr.eq(delayed(m, w_addr, self.latency, "w_addr")),
            orders.keeps.eq(delayed(m, self.marks.keeps, self.latency - 1, "keeps", reset=True)),
        ]
        return m

    def _mark(self, m: Module, merge: Merge) -> None:
        """A patch's columns are written, and the others hold no skin already. So the clock after a
        patch is free for its marks. On the top line it is not, but there every run is a region."""
        marks, adding, writing = self.marks, merge.steps[ADDING], merge.steps[WRITING]
        will_keep = adding.finish & (merge.own.alive | merge.joined.alive)
        starts_run, early = adding.skin & ~merge.own.alive, merge.steps[CHOOSING]
        stores = delayed(m, early.skin | early.above | early.top, 1, "stores", reset=True)
        m.d.sync += [
            marks.keeps.eq(will_keep),
            marks.left.en.eq(will_keep | stores),
            marks.left.data.eq(Cat(adding.skin | ~stores, adding.top & starts_run | ~stores)),
            marks.right.en.eq(will_keep | adding.skin),
        ]
        m.d.comb += [
            marks.left.addr.eq(
                Mux(delayed(m, stores, 1, "stores"), writing.x, merge.patch.leftmost)
            ),
            marks.right.addr.eq(Mux(writing.skin, writing.x, merge.patch.rightmost)),
            marks.right.data.eq(marks.keeps),
        ]

    def _stack(self, m: Module, pushes: Any, word: Any) -> Any:
        """Its top, as a RAM answers to the step."""
        step, depth = self.step, 1 << max(1, ceil_log2(self._most_suspended))
        m.submodules.stack = ram = Ram(len(word), depth)
        top = Signal(range(depth))
        m.d.sync += top.eq(top + Cat(step.suspend | step.resume, step.resume).as_signed())
        m.d.comb += [ram.r_addr.eq(top), ram.w_en.eq(pushes), ram.w_data.eq(word)]
        m.d.comb += ram.w_addr.eq(delayed(m, top, WRITING - 1, "top"))
        return ram.r_data
