"""A frame's records, kept until its results have left."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.flops import delayed
from ...hdl.ram import Ram
from ...hdl.stages.records import without
from ...hdl.streams import free_running
from .. import wire
from ..payloads import region_items, status_item
from ..records import item_bytes
from .packets import PAYLOAD

_SETTLING = 5  # clocks from a new address to its byte: the RAM's two, and the registers after it


class RecordSender(wiring.Component):
    """Counts the regions on `r`, which come 2 clocks apart at least, and keeps the first ones.

    After the frame's last record and a clock of `start`, it sends them and then a status on `o`,
    a byte in 7 clocks at most. The next frame's records may come once that is done.
    """

    def __init__(self, layout: data.StructLayout, identity: wire.Identity) -> None:
        self._slots = identity.record_slots  # one less than a power of two
        self._size = identity.size
        super().__init__({"r": In(free_running(layout)), "start": In(1), "o": Out(PAYLOAD)})

    def elaborate(self, platform: object) -> Module:
        m, r, o = Module(), self.r, self.o
        layout = without(r.p.shape(), "last")
        m.submodules.ram = ram = Ram(layout.size, self._slots + 1)  # the last word takes the rest
        count = Signal(len(r.p.x0) + len(r.p.y0) + 1)
        kept, given = (Signal(range(self._slots + 1), name=name) for name in ("kept", "given"))
        found, closed, started = Signal(), Signal(), Signal()
        arrived = delayed(m, r.valid, 1, "arrived", reset=True)
        ending = delayed(m, r.valid & r.p.last, 2, "ending", reset=True)
        record = Signal(layout, reset_less=True)
        m.d.sync += [
            found.eq(arrived & (record.x0 <= record.x1)),
            closed.eq(closed | ending),
            started.eq(started | self.start),
            *(record[name].eq(r.p[name]) for name in layout.members),
        ]
        with m.If(found):
            m.d.sync += [count.eq(count + 1), kept.eq(kept + ~kept.all())]
        m.d.comb += [ram.w_en.eq(found), ram.w_data.eq(delayed(m, record, 1, "record"))]
        m.d.comb += [ram.w_addr.eq(kept), ram.r_addr.eq(given)]

        region, *details = region_items(m, self._size, layout(ram.r_data))
        is_details = Signal()
        region = Mux(is_details, *details, region) if details else region
        item = Signal(8 * item_bytes(self._size), reset_less=True)
        index, is_status, item_ends = Signal(range(len(item) // 8)), Signal(), Signal()
        m.d.comb += o.p.kind.eq(wire.Reply.RECORDS)
        m.d.sync += [
            is_status.eq(given == kept),
            item.eq(Mux(is_status, status_item(m, closes=1, found=count), region)),
            item_ends.eq(index == len(item) // 8 - 1),
            o.p.byte.eq(item.word_select(index, 8)),
            o.p.last.eq(item_ends & is_status),
        ]

        settled, taken = Signal(_SETTLING), Signal()
        m.d.comb += o.valid.eq(settled[-1])
        m.d.sync += [settled.eq(Cat(started & closed, settled)), taken.eq(o.valid & o.ready)]
        with m.If(o.valid & o.ready | taken):
            m.d.sync += settled.eq(0)
        with m.If(taken):
            region_ends = item_ends & is_details if details else item_ends
            m.d.sync += [index.eq(Mux(item_ends, 0, index + 1)), given.eq(given + region_ends)]
            if details:
                m.d.sync += is_details.eq(is_details ^ item_ends & ~is_status)
            with m.If(o.p.last):
                m.d.sync += [each.eq(0) for each in (count, kept, given, closed, started)]
        return m
