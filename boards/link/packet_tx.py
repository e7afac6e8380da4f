"""The sending half: replies are kept until the host has them."""

from functools import reduce
from operator import or_

from amaranth import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.ram import Ram
from .. import wire
from .packet_rx import ACKS
from .packets import PAYLOAD, PacketCursor, SlotRing, add_crc


class PacketTx(wiring.Component):
    """Fills numbered replies from `i`, and sends them on `o`, again if the host asks.

    `i` takes a byte in three clocks at most, and stalls while every slot is unacknowledged. A
    packet leaves once it is full, or after a byte marked `last`; its kind is its first byte's.
    `o` goes to a `UartTx`. It sends `identity` after a reset, and an ACK when a request
    has been heard and there is no other reply to carry the acknowledgement.
    """

    i: In(PAYLOAD)
    acks: In(ACKS)
    o: Out(stream.Signature(8))

    def __init__(self, identity: wire.Identity) -> None:
        self._identity = identity
        self._ring = SlotRing(identity.reply_slots)
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.ram = ram = Ram(8, self._ring.depth)
        filled, acknowledged = self._ring.counter("filled"), Signal(8)
        with m.If(self.acks.heard):
            m.d.sync += acknowledged.eq(self.acks.ack)
        self._fill(m, ram, filled, acknowledged)
        self._send(m, ram, filled, acknowledged)
        return m

    def _fill(self, m: Module, ram: Ram, filled: Signal, acknowledged: Signal) -> None:
        m.submodules.writer = cursor = PacketCursor()
        at = cursor.at
        room, padding = Signal(), Signal()
        m.d.sync += room.eq(self._ring.has_room(filled, acknowledged))

        blocked = (at.start & ~room) | ((at.start | at.payload) & ~padding & ~self.i.valid)
        m.d.comb += [
            cursor.step.eq(cursor.settled & ~blocked),
            self.i.ready.eq(cursor.settled & at.payload & ~padding),
            ram.w_en.eq(cursor.settled & ~at.start),
            ram.w_addr.eq(self._ring.address(filled, cursor)),
            ram.w_data.eq(Mux(at.kind, self.i.p.kind, Mux(padding, 0, self.i.p.byte))),
        ]
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += padding.eq(self.i.p.last)
        with m.If(cursor.settled & at.end):
            m.d.sync += [filled.eq(filled + 1), padding.eq(0)]

    def _send(self, m: Module, ram: Ram, filled: Signal, acknowledged: Signal) -> None:
        greeting = bytes(wire.Packet(wire.Reply.IDENTITY, payload=bytes(self._identity)))
        m.submodules.rom = rom = Ram(8, len(greeting), init=greeting, writable=False)
        m.submodules.reader = cursor = PacketCursor()
        at = cursor.at
        check = add_crc(m, clear=at.start)

        sent = Signal(8)
        greet, stored = Signal(init=1), Signal()  # what the packet under way is; else an ACK
        waiting, owed, rewind = Signal(), Signal(init=1), Signal()
        m.d.sync += waiting.eq(self._ring.has_any(filled, sent))

        ram_or_rom = Mux(stored, ram.r_data, Mux(greet, rom.r_data, 0))
        fields = [
            (at.start, wire.START),
            (at.kind | at.payload, ram_or_rom),
            (at.kind & ~stored & ~greet, wire.Reply.ACK),
            (at.sequence, sent),
            (at.ack, self.acks.expected),
            (at.crc_high, check.crc[8:]),
            (at.crc_low, check.crc[:8]),
            (at.end, wire.END),
        ]
        with m.If(~self.o.valid):
            m.d.sync += self.o.payload.eq(reduce(or_, (Mux(on, value, 0) for on, value in fields)))
        m.d.comb += [
            ram.r_addr.eq(self._ring.address(sent, cursor)),
            rom.r_addr.eq(cursor.offset),
            check.data.eq(self.o.payload),
        ]

        # A byte takes tens of clocks to send, so each of these steps has a clock to itself.
        m.d.sync += check.valid.eq(0)
        with m.FSM() as fsm:
            with m.State("idle"):
                with m.If(rewind):  # only between packets, as `sent` addresses the RAM
                    m.d.sync += [sent.eq(acknowledged), rewind.eq(0)]
                    m.next = "recount"
                with m.Elif(cursor.settled & (waiting | owed)):
                    m.d.sync += [stored.eq(waiting), owed.eq(0)]
                    m.next = "fetch"
            with m.State("recount"):
                m.next = "idle"
            with m.State("fetch"), m.If(cursor.settled):
                m.d.sync += check.valid.eq(~at.crc_high)  # which would disturb `crc_low`
                m.next = "offer"
            with m.State("offer"), m.If(self.o.ready):
                m.next = "step"
            with m.State("step"):
                m.d.comb += cursor.step.eq(1)
                with m.If(at.end):
                    m.d.sync += [sent.eq(sent + stored), greet.eq(0)]
                    m.next = "idle"
                with m.Else():
                    m.next = "fetch"
        m.d.comb += self.o.valid.eq(fsm.ongoing("offer"))

        with m.If(self.acks.heard):
            m.d.sync += owed.eq(1)
            with m.If(self.acks.resend):
                m.d.sync += rewind.eq(1)
