# amaranth: UnusedElaboratable=no
"""What every design with a host has: a UART, packets in both directions, and register writes."""

from amaranth import Module, ResetInserter
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...hdl.tuning.registers import BUS
from .. import wire
from .packet_rx import PacketRx
from .packet_tx import PacketTx
from .packets import PAYLOAD
from .register_writer import RegisterWriter
from .uart import UartRx, UartTx


class UartTransport(wiring.Component):
    """Gives the payloads that come on the pin `rx` on `requests`, and sends `replies` on `tx`.

    Each stream moves a byte in three clocks at most. `hello` is high for one clock after a HELLO,
    which resets the packet layer. If the `identity` is tunable, it writes registers on `bus`.
    """

    def __init__(self, identity: wire.Identity, clocks_per_bit: float) -> None:
        self._identity = identity
        self._uart = UartRx(clocks_per_bit), UartTx(clocks_per_bit)
        pins = {"rx": In(1, init=1), "tx": Out(1, init=1)}
        ports = {"requests": Out(PAYLOAD), "replies": In(PAYLOAD), "hello": Out(1)}
        super().__init__(pins | ports | ({"bus": Out(BUS)} if identity.tunable else {}))

    def elaborate(self, platform: object) -> Module:
        m, session = Module(), Module()
        m.submodules.uart_rx, m.submodules.uart_tx = uart_rx, uart_tx = self._uart
        # HELLO spares the UART, where a byte cut short would misalign the host's receiver.
        m.submodules.session = ResetInserter(self.hello)(session)
        session.submodules.packet_rx = packet_rx = PacketRx(self._identity.request_slots)
        session.submodules.packet_tx = packet_tx = PacketTx(self._identity)
        m.d.comb += [uart_rx.rx.eq(self.rx), self.tx.eq(uart_tx.tx), self.hello.eq(packet_rx.hello)]
        wiring.connect(m, uart_rx.o, packet_rx.i)
        wiring.connect(m, packet_rx.acks, packet_tx.acks)
        wiring.connect(m, wiring.flipped(self.replies), packet_tx.i)
        wiring.connect(m, packet_tx.o, uart_tx.i)
        requests = packet_rx.o
        if self._identity.tunable:
            session.submodules.writer = writer = RegisterWriter()
            wiring.connect(m, requests, writer.i)
            wiring.connect(m, writer.bus, wiring.flipped(self.bus))
            requests = writer.o
        wiring.connect(m, requests, wiring.flipped(self.requests))
        return m
