# amaranth: UnusedElaboratable=no
"""A processor's view: one bank of registers, behind AXI4-Lite or SPI."""

from typing import Any

from amaranth import Module, Mux
from amaranth.lib import data, wiring
from amaranth.lib.wiring import Out

from ...golden.region_registers import ALL_WORDS
from ...golden.tuning import MOST_WORDS
from ..bus import READ_LATENCY
from ..flops import delayed
from ..options import Options
from ..streams import forward
from ..tuning.registers import BUS
from .axi_lite import AxiLite
from .region_bank import RegionBank
from .spi import Spi


class Control(wiring.Component):
    """Has the port `s_axil` or `spi`. The lowest words are those of `tuning`, if the options ask
    for it. With a `record`, the rest are those of `bank`, whose `irq` is a port too.
    """

    def __init__(self, options: Options, record: data.StructLayout | None) -> None:
        self.bank = RegionBank(record) if record else None
        words = ALL_WORDS if record else MOST_WORDS
        latency = RegionBank.read_latency if record else READ_LATENCY
        self._port = "spi" if options.control == "spi" else "s_axil"
        self._slave = Spi(words) if self._port == "spi" else AxiLite(words, latency)
        self.ports = {self._port: self._slave.signature.members[self._port]}
        self.ports |= {"irq": Out(1)} if record else {}
        super().__init__(self.ports | ({"tuning": Out(BUS)} if options.tunable else {}))

    def elaborate(self, platform: Any) -> Module:
        m, bus = Module(), self._slave.bus
        m.submodules.slave = self._slave
        forward(m, self, self._slave, [self._port])
        if not (bank := self.bank):
            wiring.connect(m, bus, wiring.flipped(self.tuning))
            return m
        m.submodules.bank = bank
        m.d.comb += self.irq.eq(bank.irq)
        wiring.connect(m, bus, bank.bus)
        if "tuning" in self.signature.members:
            tuning, is_low = self.tuning, bus.address < MOST_WORDS
            m.d.comb += [
                tuning.valid.eq(bus.valid & is_low),
                *(
                    getattr(tuning, each).eq(getattr(bus, each))
                    for each in ("write", "address", "w_data")
                ),
                bus.ready.eq(tuning.ready | ~is_low),
                bus.r_data.eq(Mux(delayed(m, is_low, 1, "is_low"), tuning.r_data, bank.bus.r_data)),
            ]
        return m
