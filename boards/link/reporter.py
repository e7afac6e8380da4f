"""A frame's records, kept until its results have left."""

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.flops import delayed
from ...hdl.ram import Ram
from ...hdl.streams import free_running
from .. import wire
from .packets import PAYLOAD

_SETTLING = 5  # clocks from a new address to its byte: the RAM's two, and the registers after it


class Reporter(wiring.Component):
    """Counts the regions on `r`, which come 2 clocks apart at least, and keeps the first `slots`.

    After the frame's last record and a clock of `start`, it sends the count and then the records
    on `o`, a byte in 7 clocks at most. The next frame's records may come once that is done.
    """

    def __init__(self, layout: data.StructLayout, slots: int) -> None:
        self._slots = slots  # one less than a power of two: address 0 stands for the count
        self.fields = [name for name in wire.RECORD_BYTES if name in layout.members]
        super().__init__({"r": In(free_running(layout)), "start": In(1), "o": Out(PAYLOAD)})

    def elaborate(self, platform: object) -> Module:
        m, r, o = Module(), self.r, self.o
        layout = data.StructLayout({name: len(r.p[name]) for name in self.fields})
        m.submodules.ram = ram = Ram(layout.size, self._slots + 1)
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
            ram.w_en.eq(found & ~kept.all()),
            *(record[name].eq(r.p[name]) for name in self.fields),
        ]
        with m.If(found):
            m.d.sync += [count.eq(count + 1), kept.eq(kept + ~kept.all())]
        m.d.comb += ram.w_data.eq(delayed(m, record, 2, "record"))
        m.d.comb += [ram.w_addr.eq(kept), ram.r_addr.eq(given)]

        stored = layout(ram.r_data)
        padded = Cat(stored[name] | Const(0, 8 * wire.RECORD_BYTES[name]) for name in self.fields)
        item = Signal(len(padded), reset_less=True)
        index, is_count, item_ends = Signal(range(len(item) // 8)), Signal(), Signal()
        m.d.comb += o.p.kind.eq(wire.Reply.RECORDS)
        m.d.sync += [
            is_count.eq(given == 0),
            item.eq(Mux(is_count, count, padded)),
            item_ends.eq(index == len(item) // 8 - 1),
            o.p.byte.eq(item.word_select(index, 8)),
            o.p.last.eq(item_ends & (given == kept)),
        ]

        settled, taken = Signal(_SETTLING), Signal()
        m.d.comb += o.valid.eq(settled[-1])
        m.d.sync += [settled.eq(Cat(started & closed, settled)), taken.eq(o.valid & o.ready)]
        with m.If(o.valid & o.ready | taken):
            m.d.sync += settled.eq(0)
        with m.If(taken):
            m.d.sync += [index.eq(Mux(item_ends, 0, index + 1)), given.eq(given + item_ends)]
            with m.If(o.p.last):
                m.d.sync += [each.eq(0) for each in (count, kept, given, closed, started)]
        return m
