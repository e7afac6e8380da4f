"""From WRITE and ENTRIES requests to a tunable chain's registers."""

from amaranth import Cat, Const, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden.tuning import TABLE_ENTRY
from ...hdl.tuning.registers import BUS
from .. import wire
from .packets import PAYLOAD


class RegisterWriter(wiring.Component):
    """Passes requests from `i` to `o` in the same clock, except while a write waits on `bus`.

    It makes one write after each WRITE, and one for each byte of ENTRIES.
    """

    i: In(PAYLOAD)
    o: Out(PAYLOAD)
    bus: Out(BUS)

    def elaborate(self, platform: object) -> Module:
        m, i, o, bus = Module(), self.i, self.o, self.bus
        m.d.comb += [o.p.eq(i.p), o.valid.eq(i.valid & ~bus.valid)]
        m.d.comb += i.ready.eq(o.ready & ~bus.valid)
        is_write, is_entry = Signal(), Signal()
        fields = Signal(8 * wire.WRITE.size, reset_less=True)
        m.d.sync += is_write.eq(i.p.kind == wire.Request.WRITE)
        m.d.sync += is_entry.eq(i.p.kind == wire.Request.ENTRIES)
        m.d.comb += [bus.write.eq(1), bus.address.eq(fields[:16]), bus.w_data.eq(fields[16:])]
        with m.If(bus.ready):
            m.d.sync += bus.valid.eq(0)
        with m.If(i.valid & i.ready & is_write):
            m.d.sync += [fields.eq(Cat(fields[8:], i.p.byte)), bus.valid.eq(i.p.last)]
        with m.If(i.valid & i.ready & is_entry):
            m.d.sync += [fields[:24].eq(Cat(Const(TABLE_ENTRY, 16), i.p.byte)), bus.valid.eq(1)]
        return m
