"""AXI4-Lite in front of the registers."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden.tuning import WORD_BITS
from ..bus import register_bus
from ..flops import delayed

_OKAY, _SLAVE_ERROR = 0b00, 0b10


def axi_lite(words: int) -> wiring.Signature:
    address = range(4 * words)
    return wiring.Signature(
        {"awvalid": Out(1), "awready": In(1), "awaddr": Out(address)}
        | {"wvalid": Out(1), "wready": In(1), "wdata": Out(WORD_BITS), "wstrb": Out(WORD_BITS // 8)}
        | {"bvalid": In(1), "bready": Out(1), "bresp": In(2)}
        | {"arvalid": Out(1), "arready": In(1), "araddr": Out(address)}
        | {"rvalid": In(1), "rready": Out(1), "rdata": In(WORD_BITS), "rresp": In(2)}
    )


class AxiLite(wiring.Component):
    """The slave `s_axil`, which drives `bus`. One access at a time, in five clocks or more.

    Registers take whole words: a write of part of one changes nothing, and answers SLVERR.
    """

    def __init__(self, words: int, read_latency: int) -> None:
        self._read_latency = read_latency
        super().__init__({"s_axil": In(axi_lite(words)), "bus": Out(register_bus(words))})

    def elaborate(self, platform: Any) -> Module:
        m, axi, bus = Module(), self.s_axil, self.bus
        idle, writing = Signal(init=1), Signal()
        read_last = Signal()  # reads and writes take turns, so that neither starves
        # The master may lie far away, so its wishes pass a register before anything is decided.
        has_write = delayed(m, axi.awvalid & axi.wvalid, 1, "has_write", reset=True)
        has_read = delayed(m, axi.arvalid, 1, "has_read", reset=True)
        answers = axi.bvalid & axi.bready | axi.rvalid & axi.rready
        is_write, whole = has_write & (read_last | ~has_read), axi.wstrb.all()
        is_read = delayed(m, axi.arready, 1 + self._read_latency, "is_read", reset=True)
        m.d.comb += [bus.write.eq(1), axi.rresp.eq(_OKAY), axi.wready.eq(axi.awready)]
        m.d.sync += [
            idle.eq(idle & ~has_write & ~has_read | delayed(m, answers, 1, "answered", reset=True)),
            axi.awready.eq(idle & is_write),
            axi.arready.eq(idle & has_read & ~is_write),
            read_last.eq(axi.arready | read_last & ~axi.awready),
            writing.eq(axi.awready | writing & bus.valid),
            bus.valid.eq(axi.awready & whole | bus.valid & ~bus.ready),
            axi.bvalid.eq(writing & ~bus.valid | axi.bvalid & ~axi.bready),
            axi.rvalid.eq(is_read | axi.rvalid & ~axi.rready),
        ]
        with m.If(axi.awready | axi.arready):
            m.d.sync += bus.address.eq(Mux(axi.awready, axi.awaddr, axi.araddr)[2:])
        with m.If(axi.awready):
            m.d.sync += [bus.w_data.eq(axi.wdata), axi.bresp.eq(Mux(whole, _OKAY, _SLAVE_ERROR))]
        with m.If(is_read):
            m.d.sync += axi.rdata.eq(bus.r_data)
        return m
