"""The receiving half: only whole, sound and new requests get through."""

from amaranth import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.ram import Ram
from .. import wire
from .packets import PAYLOAD, PacketCursor, SlotRing, add_crc

# What the receiving half tells the sending half.
ACKS = wiring.Signature(
    {
        "heard": Out(1),  # for one clock: a sound packet has arrived, in order or not
        "resend": Out(1),  # with `heard`: it is a RESEND
        "ack": Out(8),  # with `heard`: its `ack` field
        "expected": Out(8),  # the number of the next request to be accepted
    }
)


class PacketRx(wiring.Component):
    """Stores each packet from `i` in a slot, and keeps it only if it is sound and next in order.

    `i` comes from a `UartRx`. `o` gives the kept requests' payloads, a byte in three clocks
    at most, from a few clocks after a packet's end. A request that finds no free slot is dropped,
    and so stays unacknowledged. `hello` is high for one clock after a HELLO.
    """

    i: In(stream.Signature(8, always_ready=True))
    o: Out(PAYLOAD)
    acks: Out(ACKS)
    hello: Out(1)

    def __init__(self, slots: int) -> None:
        self._ring = SlotRing(slots)
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.ram = ram = Ram(8, self._ring.depth)
        delivered = self._ring.counter("delivered")
        self._store(m, ram, delivered)
        self._deliver(m, ram, delivered)
        return m

    def _store(self, m: Module, ram: Ram, delivered: Signal) -> None:
        m.submodules.writer = cursor = PacketCursor()
        at, byte, acks = cursor.at, self.i.payload, self.acks
        check = add_crc(m, clear=at.start)
        room, starts, ends, sound = Signal(), Signal(), Signal(), Signal()
        hello, numbered, in_order = Signal(), Signal(), Signal()

        m.d.sync += [
            starts.eq(byte == wire.START),
            ends.eq(byte == wire.END),
            sound.eq(check.match_detected),
            cursor.step.eq(self.i.valid & (starts | ~at.start)),
            acks.heard.eq(self.i.valid & at.end & ends & sound),
            self.hello.eq(acks.heard & hello),
        ]
        m.d.comb += [
            check.data.eq(byte),
            check.valid.eq(self.i.valid),
            ram.w_en.eq(self.i.valid & room),
            ram.w_addr.eq(self._ring.address(acks.expected, cursor)),
            ram.w_data.eq(byte),
        ]
        with m.If(at.start):  # decided once, so that a packet is never half written
            m.d.sync += room.eq(self._ring.has_room(acks.expected, delivered))
        with m.If(self.i.valid & at.kind):
            m.d.sync += [
                hello.eq(byte == wire.Request.HELLO),
                acks.resend.eq(byte == wire.Request.RESEND),
                numbered.eq((byte & wire.NUMBERED).any()),
            ]
        with m.If(self.i.valid & at.sequence):
            m.d.sync += in_order.eq(byte == acks.expected)
        with m.If(self.i.valid & at.ack):
            m.d.sync += acks.ack.eq(byte)

        # Counting a packet commits it. Otherwise the next one overwrites its slot.
        commit = Signal()
        m.d.sync += commit.eq(acks.heard & numbered & in_order & room)
        with m.If(commit):
            m.d.sync += acks.expected.eq(acks.expected + 1)

    def _deliver(self, m: Module, ram: Ram, delivered: Signal) -> None:
        m.submodules.reader = cursor = PacketCursor()
        at = cursor.at
        waiting = Signal()
        m.d.sync += waiting.eq(self._ring.has_any(self.acks.expected, delivered))
        m.d.comb += [
            ram.r_addr.eq(self._ring.address(delivered, cursor)),
            self.o.valid.eq(cursor.settled & at.payload),
            self.o.p.byte.eq(ram.r_data),
            self.o.p.last.eq(at.payload_end),
            cursor.step.eq(cursor.settled & waiting & (self.o.ready | ~at.payload)),
        ]
        with m.If(cursor.settled & at.kind):
            m.d.sync += self.o.p.kind.eq(ram.r_data)
        with m.If(cursor.settled & at.end):
            m.d.sync += delivered.eq(delivered + 1)
