"""AXI4-Lite in front of a tunable core's registers."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden.tuning import MOST_WORDS, WORD_BITS
from .registers import BUS

_ADDRESS = range(4 * MOST_WORDS)
_OKAY, _SLAVE_ERROR = 0b00, 0b10
AXI_LITE = wiring.Signature(
    {
        "awvalid": Out(1),
        "awready": In(1),
        "awaddr": Out(_ADDRESS),
        "wvalid": Out(1),
        "wready": In(1),
        "wdata": Out(WORD_BITS),
        "wstrb": Out(WORD_BITS // 8),
        "bvalid": In(1),
        "bready": Out(1),
        "bresp": In(2),
        "arvalid": Out(1),
        "arready": In(1),
        "araddr": Out(_ADDRESS),
        "rvalid": In(1),
        "rready": Out(1),
        "rdata": In(WORD_BITS),
        "rresp": In(2),
    }
)


class AxiLite(wiring.Component):
    """The slave `s_axil`, which drives `bus`. One access at a time, in four clocks or more.

    Registers take whole words: a write of part of one changes nothing, and answers SLVERR.
    """

    s_axil: In(AXI_LITE)
    bus: Out(BUS)

    def elaborate(self, platform: Any) -> Module:
        m, axi, bus = Module(), self.s_axil, self.bus
        whole = axi.wstrb.all()
        read_last = Signal()  # reads and writes take turns, so that neither starves
        m.d.comb += [bus.write.eq(1), axi.rresp.eq(_OKAY)]
        m.d.sync += [axi.awready.eq(0), axi.wready.eq(0), axi.arready.eq(0)]
        with m.FSM():
            with m.State("idle"):
                with m.If(axi.awvalid & axi.wvalid & (read_last | ~axi.arvalid)):
                    m.d.sync += [
                        axi.awready.eq(1),
                        axi.wready.eq(1),
                        axi.bresp.eq(Mux(whole, _OKAY, _SLAVE_ERROR)),
                        bus.valid.eq(whole),
                        bus.address.eq(axi.awaddr[2:]),
                        bus.w_data.eq(axi.wdata),
                        read_last.eq(0),
                    ]
                    m.next = "write"
                with m.Elif(axi.arvalid):
                    m.d.sync += [axi.arready.eq(1), bus.address.eq(axi.araddr[2:]), read_last.eq(1)]
                    m.next = "address"
            with m.State("write"):
                with m.If(bus.ready):
                    m.d.sync += [bus.valid.eq(0), axi.bvalid.eq(1)]
                    m.next = "answer"
            with m.State("address"):
                m.next = "read"
            with m.State("read"):
                m.d.sync += [axi.rdata.eq(bus.r_data), axi.rvalid.eq(1)]
                m.next = "answer"
            with m.State("answer"):
                with m.If(axi.bvalid & axi.bready | axi.rvalid & axi.rready):
                    m.d.sync += [axi.bvalid.eq(0), axi.rvalid.eq(0)]
                    m.next = "idle"
        return m
