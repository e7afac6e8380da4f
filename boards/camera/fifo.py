# amaranth: UnusedElaboratable=no
"""The FIFO between a camera, which cannot wait, and a chain, which may."""

from typing import Any

from amaranth import Fragment, Module, Signal
from amaranth.lib import cdc, data, stream, wiring
from amaranth.lib.fifo import AsyncFIFO
from amaranth.lib.wiring import In, Out

from ...hdl.flops import delayed
from ...hdl.interfaces.edge import ram_fifo
from ...hdl.interfaces.skid_buffer import SkidBuffer
from ...hdl.streams import free_running

PCLK = "pclk"  # the camera's own clock domain. It has no reset, as that clock may stop
_CROSSING = 16  # beats, which fit LUT RAM: the AsyncFIFO would be slow in an ECP5's block RAM


class FrameFifo(wiring.Component):
    """Holds `depth` beats between `i`, in the domain `PCLK`, and `o`. One beat a clock.

    A beat takes 2 periods of `PCLK` and 3 to 7 clocks. If the FIFO fills, `overflow` pulses, and it
    drops what it holds and all up to the next frame. It also drops all while `enable`, which may be
    asynchronous, is low. `cut` is high in both cases. A reset does not empty it.
    """

    def __init__(self, layout: data.Layout, depth: int) -> None:
        self._depth = depth
        streams = {"i": In(free_running(layout)), "o": Out(stream.Signature(layout))}
        super().__init__(streams | {"enable": In(1), "cut": Out(1), "overflow": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m, i, o, layout = Module(), self.i, self.o, self.i.p.shape()
        is_deep = self._depth > 2 * _CROSSING
        crossing = _CROSSING if is_deep else self._depth
        fifo = AsyncFIFO(width=layout.size, depth=crossing, w_domain=PCLK, r_domain="sync")
        m.submodules.fifo = Fragment.get(fifo, _NoAsynchronousReset())
        dropping = Signal()
        is_wanted = i.valid & i.p.first | ~dropping & ~(fifo.w_en & ~fifo.w_rdy)
        m.d[PCLK] += [dropping.eq(~is_wanted), fifo.w_en.eq(i.valid & is_wanted)]
        m.d[PCLK] += fifo.w_data.eq(i.p)

        # A beat takes longer to cross than `dropping`, so a frame's first one is never dropped.
        has_overflowed, is_enabled = Signal(), Signal()
        m.submodules.dropping = cdc.FFSynchronizer(dropping, has_overflowed)
        m.submodules.enable = cdc.FFSynchronizer(self.enable, is_enabled)
        m.d.sync += self.overflow.eq(has_overflowed & ~delayed(m, has_overflowed, 1, "before"))
        m.d.sync += self.cut.eq(has_overflowed | ~is_enabled)

        crossed = fifo.r_stream
        if is_deep:
            m.submodules.queue = queue = ram_fifo(layout, self._depth)
            wiring.connect(m, crossed, queue.i)
            crossed = queue.o
        m.submodules.skid = skid = SkidBuffer(layout)  # a RAM's output is late, and so is `ready`
        wiring.connect(m, crossed, skid.i)
        m.d.comb += [o.p.eq(skid.o.p), o.valid.eq(skid.o.valid & ~self.cut)]
        m.d.comb += skid.o.ready.eq(o.ready | self.cut)
        return m


class _NoAsynchronousReset:
    """A platform that leaves out the FIFO's unused reset, which `hdl.verilog` could not print."""

    def get_async_ff_sync(self, synchronizer: cdc.AsyncFFSynchronizer) -> Module:
        return Module()
