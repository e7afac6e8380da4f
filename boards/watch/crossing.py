"""The camera's words, from its clock to the core's."""

from amaranth import Cat, Module, Signal
from amaranth.lib import cdc, wiring
from amaranth.lib.wiring import In, Out

from ..camera.ov7670 import WORDS

_SLOTS = 4


class Crossing(wiring.Component):
    """A FIFO of a few registers, from `i` in `sync` to `o` in the domain `o`.

    Its pointers are Johnson counters: a slot is full while its bit differs between the two.
    """

    i: In(WORDS)
    o: Out(WORDS)

    def elaborate(self, platform: object) -> Module:
        m, i, o = Module(), self.i, self.o
        written, read, seen_written, seen_read = (Signal(_SLOTS) for _ in range(4))
        m.submodules.written = cdc.FFSynchronizer(written, seen_written, o_domain="o")
        m.submodules.read = cdc.FFSynchronizer(read, seen_read)
        next_written, next_read = (Cat(~each[-1], each[:-1]) for each in (written, read))
        writes_at, reads_at = written ^ next_written, read ^ next_read
        free, full = ~(written ^ seen_read), seen_written ^ read

        # Pixels come two clocks apart, so `ready` may be a register that rests after each.
        m.d.sync += i.ready.eq((writes_at & free).any() & ~(i.valid & i.ready))
        with m.If(i.valid & i.ready):
            m.d.sync += written.eq(next_written)
        advances = ~o.valid | o.ready
        with m.If(advances):
            m.d.o += o.valid.eq((reads_at & full).any())
        with m.If(advances & (reads_at & full).any()):
            m.d.o += read.eq(next_read)
        for at in range(_SLOTS):
            slot = Signal.like(i.payload, name=f"slot{at}", reset_less=True)
            with m.If(i.ready & writes_at[at]):
                m.d.sync += slot.eq(i.payload)
            with m.If(advances & reads_at[at]):
                m.d.o += o.payload.eq(slot)
        return m
