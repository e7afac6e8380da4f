"""What the two directions share: a place in a packet, the CRC, and a ring of packet slots."""

from amaranth import Cat, Module, ResetInserter, Signal, Value
from amaranth.lib import crc, data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from .. import wire

# A stream of payload bytes. `last` marks the end of a request, or of a run of replies.
PAYLOAD = stream.Signature(data.StructLayout({"kind": 8, "byte": 8, "last": 1}))

_FIELDS = (*wire.OFFSETS, "payload", "payload_end")


class PacketCursor(wiring.Component):
    """A place in a packet, which `step` moves on by one byte, from the last back to the first.

    `at` names the field at `offset`, one clock late. `settled` is low for the two clocks after a
    step: when it is high, `at` is right, and so is the output of a RAM that `offset` addresses.
    """

    step: In(1)
    offset: Out(range(wire.PACKET_BYTES))
    at: Out(data.StructLayout(dict.fromkeys(_FIELDS, 1)))
    settled: Out(1)

    def elaborate(self, platform: object) -> Module:
        m = Module()
        moved = Signal(init=1)
        m.d.sync += [moved.eq(self.step), self.settled.eq(~self.step & ~moved)]
        with m.If(self.step):
            m.d.sync += self.offset.eq(self.offset + 1)
        for name, offset in wire.OFFSETS.items():
            m.d.sync += self.at[name].eq(self.offset == offset)
        m.d.sync += [
            self.at.payload.eq(~self.offset.matches(*wire.OFFSETS.values())),
            self.at.payload_end.eq(self.offset == wire.OFFSETS["crc_high"] - 1),
        ]
        return m


def add_crc(m: Module, *, clear: Value) -> crc.Processor:
    """A CRC of bytes, held at its start by `clear`, which costs no logic, unlike its `start`."""
    processor = crc.catalog.CRC16_IBM_3740(data_width=8).create()
    m.submodules.crc = ResetInserter(clear)(processor)
    return processor


class SlotRing:
    """Arithmetic on the sequence numbers of packets kept in `slots` slots, a power of two."""

    def __init__(self, slots: int) -> None:
        self._bits = exact_log2(slots)
        self.depth = slots * wire.PACKET_BYTES

    def counter(self, name: str) -> Signal:
        """As much of a sequence number as it takes to tell a full ring from an empty one."""
        return Signal(self._bits + 1, name=name)

    def address(self, number: Value, cursor: PacketCursor) -> Value:
        return Cat(cursor.offset, number[: self._bits])

    def has_any(self, head: Value, tail: Value) -> Value:
        return (head ^ tail)[: self._bits + 1] != 0

    def has_room(self, head: Value, tail: Value) -> Value:
        return (head ^ tail)[: self._bits + 1] != 1 << self._bits
