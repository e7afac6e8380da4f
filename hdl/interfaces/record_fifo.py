# amaranth: UnusedElaboratable=no
"""Records for a sink that may stall. The pixels never wait for it."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from ..streams import fields_of, free_running
from .edge import ram_fifo

_DEPTH = 256
ROOM = 224  # records that may wait; the rest of the FIFO is for those with `last`
_ROOM_FOR_LAST = _DEPTH - 4
_MISSED_BITS = 16


class RecordFifo(wiring.Component):
    """A FIFO from `i`, whose records lie 2 clocks apart or more, to `r`, 4 clocks later.

    A record that finds no room is lost. Beside `last`, `dropped` counts the regions that were lost
    since the `last` before, and `missed` the frames that lost theirs. Both stop at all ones.
    """

    def __init__(self, record: data.StructLayout) -> None:
        pixel_bits = record["x0"].width + record["y0"].width
        counts = {"dropped": max(pixel_bits, _MISSED_BITS), "missed": _MISSED_BITS}
        self._given = data.StructLayout({**record.members, **counts})
        r = {"payload": Out(self._given), "valid": Out(1), "ready": In(1, init=1)}
        super().__init__({"i": In(free_running(record)), "r": Out(wiring.Signature(r))})

    def elaborate(self, platform: Any) -> Module:
        m, i, r = Module(), self.i, self.r
        m.submodules.fifo = fifo = ram_fifo(self._given, _DEPTH)
        m.d.comb += [r.valid.eq(fifo.o.valid), r.payload.eq(fifo.o.p), fifo.o.ready.eq(r.ready)]

        level = Signal(range(_DEPTH))
        full, full_for_last = Signal(), Signal()
        left = delayed(m, r.valid & r.ready, 1, "left", reset=True)
        m.d.sync += level.eq(Mux(fifo.i.valid, level + ~left, level - left))
        m.d.sync += [full.eq(level >= ROOM), full_for_last.eq(level >= _ROOM_FOR_LAST)]
        refused = Mux(i.p.last, full_for_last, full)
        m.d.comb += fifo.i.valid.eq(i.valid & ~refused)
        m.d.comb += [fifo.i.p[name].eq(i.p[name]) for name in fields_of(i)]

        lost = delayed(m, i.valid & refused, 1, "lost", reset=True)
        reported = delayed(m, fifo.i.valid & i.p.last, 1, "reported", reset=True)
        for name, counts in ("dropped", i.p.x0 <= i.p.x1), ("missed", i.p.last):
            count = Signal(len(r.payload[name]), name=name)
            rises = delayed(m, counts & ~count.all(), 1, f"{name}_rises")
            with m.If(reported):
                m.d.sync += count.eq(0)
            with m.Elif(lost & rises):
                m.d.sync += count.eq(count + 1)
            m.d.comb += fifo.i.p[name].eq(count)
        return m
