# amaranth: UnusedElaboratable=no
"""Back-pressure around a core that cannot be stalled."""

from typing import Any

from amaranth import Module, Mux, Signal, Value, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ..flops import delayed, toggles
from ..ram import Ram
from ..streams import free_running

_LEAST_BITS = 96  # Yosys makes a smaller RAM from an iCE40's flip-flops, which is slower


class Edge(wiring.Component):
    """Gives `core` streams `i` and `o` that have `ready`, without an enable on its registers.

    A FIFO behind the core has room for every beat that was let in. One beat a clock. A beat is
    offered `latency` clocks after it came or, if that is later, the clock after the one before it
    left. `i.ready` is high unless, two clocks earlier, `window` beats or more were inside.

    With a `ready_latency`, beats come on `i` so many clocks after `i.ready` let them in, and are
    taken whatever it then is.
    """

    def __init__(self, core: wiring.Component, depth: int = 0, ready_latency: int = 0) -> None:
        self.core, self.ready_latency = core, ready_latency
        self.latency = core.latency + 1 + Ram.latency
        taken, given = core.i.payload.shape(), core.o.payload.shape()
        needed = self.latency + 2 + ready_latency
        self._depth = 1 << ceil_log2(max(needed, _LEAST_BITS // given.size, depth))
        self.window = self._depth - 1 - ready_latency
        super().__init__({"i": In(stream.Signature(taken)), "o": Out(stream.Signature(given))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.core = core = self.core
        m.submodules.fifo = ram = Ram(self.o.payload.shape(), self._depth)

        m.d.comb += [
            core.i.valid.eq(self.i.valid if self.ready_latency else self.i.valid & self.i.ready),
            core.i.payload.eq(self.i.payload),
        ]
        came = Signal()
        left = Signal()
        m.d.sync += [came.eq(core.i.valid), left.eq(self.o.valid & self.o.ready)]
        m.d.comb += self.i.ready.eq(self._fewer_than(m, self.window, came, left, "inside"))

        fetch = Signal()
        fetched = Signal()
        full = Signal()  # fetched and o.valid, kept apart so that r_en is one LUT from o.ready
        empty = self._fewer_than(m, 1, core.o.valid, fetch, "stored")
        write_at = Signal.like(ram.w_addr)
        read_at = Signal.like(ram.r_addr)
        m.d.comb += [
            ram.w_en.eq(core.o.valid),
            ram.w_addr.eq(write_at),
            ram.w_data.eq(core.o.payload),
            ram.r_addr.eq(read_at),
            ram.r_out_en.eq(~self.o.valid | self.o.ready),
            ram.r_en.eq(~full | self.o.ready),
            fetch.eq(ram.r_en & ~empty),
            self.o.payload.eq(ram.r_data),
        ]
        m.d.sync += [
            write_at.eq(write_at ^ toggles(write_at, core.o.valid)),
            read_at.eq(read_at ^ toggles(read_at, fetch)),
            fetched.eq(~ram.r_en | ~empty),
            full.eq((~ram.r_en | ~empty) & (~ram.r_out_en | fetched)),
            self.o.valid.eq(~ram.r_out_en | fetched),
        ]
        return m

    def _fewer_than(self, m: Module, limit: int, up: Value, down: Value, name: str) -> Value:
        """Count from -limit, so that the answer is a sign bit, straight from a register."""
        count = Signal(signed(ceil_log2(self._depth) + 1), init=-limit, name=name)
        m.d.sync += count.eq(count ^ toggles(Mux(up, count, ~count), up ^ down))
        return count[-1]


def ram_fifo(layout: data.Layout, depth: int) -> Edge:
    """A plain FIFO. Unlike Amaranth's, it reads through a block RAM's own output register, without
    which an ECP5's takes 5.8 ns."""
    return Edge(_Register(layout), depth)


class _Register(wiring.Component):
    latency = 1

    def __init__(self, layout: data.Layout) -> None:
        super().__init__({"i": In(free_running(layout)), "o": Out(free_running(layout))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.d.sync += self.o.valid.eq(self.i.valid)
        m.d.comb += self.o.p.eq(delayed(m, self.i.p, 1, "record"))
        return m
