# amaranth: UnusedElaboratable=no
"""The FIFO between a camera, which cannot wait, and a chain, which may."""

from typing import Any

from amaranth import Fragment, Module, Signal
from amaranth.lib import cdc, data, stream, wiring
from amaranth.lib.fifo import AsyncFIFOBuffered
from amaranth.lib.wiring import In, Out

from ...hdl.streams import free_running


class FrameFifo(wiring.Component):
    """Holds `depth` beats between `i` in `sync` and `o` in `domain`. One a clock, 4 clocks later.

    If it fills, or `enable` is low, it drops what it holds and all up to the next frame's first
    beat. `cut` is high meanwhile, and `overflow` pulses once if it filled. Both are in `domain`.
    """

    def __init__(self, layout: data.Layout, depth: int, domain: str) -> None:
        self._depth, self._domain = depth, domain
        streams = {"i": In(free_running(layout)), "o": Out(stream.Signature(layout))}
        super().__init__(streams | {"enable": In(1), "cut": Out(1), "overflow": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m, i, o, domain = Module(), self.i, self.o, self._domain
        fifo = AsyncFIFOBuffered(
            width=i.p.shape().size, depth=self._depth + 1, w_domain="sync", r_domain=domain
        )
        m.submodules.fifo = Fragment.get(fifo, _SynchronousReset(domain))
        m.submodules.overflow = overflow = cdc.PulseSynchronizer("sync", domain)
        dropping = Signal(init=1)
        m.d.comb += [fifo.w_data.eq(i.p), fifo.w_en.eq(i.valid & (~dropping | i.p.first))]
        m.d.sync += overflow.i.eq(fifo.w_en & ~fifo.w_rdy)
        with m.If(fifo.w_en):
            m.d.sync += dropping.eq(~fifo.w_rdy)
        with m.If(~self.enable):
            m.d.comb += fifo.w_en.eq(0)
            m.d.sync += dropping.eq(1)

        # A beat takes a clock longer to cross than this, so a frame's first one is never dropped.
        m.submodules.cut = cdc.FFSynchronizer(dropping, self.cut, o_domain=domain, init=1)
        m.d.comb += [
            o.p.eq(fifo.r_data),
            o.valid.eq(fifo.r_rdy & ~self.cut),
            fifo.r_en.eq(o.ready | self.cut),
            self.overflow.eq(overflow.o),
        ]
        return m


class _SynchronousReset:
    """Stands in for the FIFO's platform, as our Verilog printer has no asynchronous reset."""

    def __init__(self, domain: str) -> None:
        self._domain = domain

    def get_async_ff_sync(self, reset: cdc.AsyncFFSynchronizer) -> cdc.FFSynchronizer:
        # Four stages outlast the two that bring the write pointer across.
        return cdc.FFSynchronizer(
            reset.i, reset.o, o_domain=self._domain, init=1, reset_less=False, stages=4
        )
