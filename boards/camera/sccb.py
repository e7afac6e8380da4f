"""The master's end of SCCB, the camera's two-wire control bus."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal
from amaranth.lib import cdc, wiring
from amaranth.lib.wiring import In, Out


class Sccb(wiring.Component):
    """One transmission to the device at `address`, from a pulse on `start` until `busy` falls.

    It sends `first`, and with `two_bytes` then `second`. With `reads` it takes one byte instead,
    and `differs` then says whether that was other than `first`. Hold these inputs meanwhile.
    A bit takes four pulses of `tick`, which are at least two clocks apart. A transmission takes
    20 bits, or 29 with `two_bytes`. SCCB has no acknowledgement to rely on, so none is read.
    """

    tick: In(1)
    start: In(1)
    reads: In(1)
    two_bytes: In(1)
    first: In(8)
    second: In(8)
    busy: Out(1)
    differs: Out(1)
    sioc: Out(1, init=1)
    siod_low: Out(1)
    siod: In(1, init=1)

    def __init__(self, address: int) -> None:
        self._address = address
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        line = Signal()
        m.submodules.line = cdc.FFSynchronizer(self.siod, line)
        quarter = Signal(2)
        place = Signal(4)  # in a byte, highest bit first; 8 is the ninth bit, which is left free
        phase = Signal(2)  # the address, then each byte
        bit = Signal(reset_less=True)
        address = Cat(self.reads, Const(self._address, 7))
        byte = Mux(phase[1], self.second, Mux(phase[0], self.first, address))[:8]
        m.d.sync += bit.eq(byte[::-1].bit_select(place[:3], 1))
        listens = self.reads & phase[0]
        at = [self.tick & (quarter == each) for each in range(4)]
        with m.If(self.tick & self.busy):
            m.d.sync += quarter.eq(quarter + 1)

        with m.FSM():
            with m.State("idle"), m.If(self.start):
                m.d.sync += [self.busy.eq(1), self.differs.eq(0), phase.eq(0)]
                m.next = "start"
            with m.State("start"):
                with m.If(at[2]):
                    m.d.sync += self.siod_low.eq(1)
                with m.If(at[3]):
                    m.next = "bits"
            with m.State("bits"):
                with m.If(self.tick):
                    m.d.sync += self.sioc.eq(quarter[1])
                with m.If(at[1]):
                    m.d.sync += self.siod_low.eq(~(bit | listens | place[3]))
                with m.If(at[3] & ~place[3]):
                    m.d.sync += place.eq(place + 1)
                    m.d.sync += self.differs.eq(self.differs | listens & (line ^ bit))
                with m.If(at[3] & place[3]):
                    m.d.sync += [place.eq(0), phase.eq(phase + 1)]
                    with m.If(Mux(self.two_bytes, phase[1], phase[0])):
                        m.next = "stop"
            with m.State("stop"):
                with m.If(self.tick):
                    m.d.sync += self.sioc.eq(quarter[1])
                with m.If(at[1]):
                    m.d.sync += self.siod_low.eq(1)
                with m.If(at[3]):
                    m.d.sync += [self.siod_low.eq(0), self.busy.eq(0)]
                    m.next = "idle"
        return m
