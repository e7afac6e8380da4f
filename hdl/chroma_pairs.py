# amaranth: UnusedElaboratable=no
"""YCbCr 4:2:2 to 4:4:4, at one pixel a beat."""

from typing import Any

from amaranth import Module, Mux, Signal

from .stage import StageCircuit


class ChromaPairs(StageCircuit):
    """Takes `y` and `c`, and gives both pixels of a pair the pair's `cb` and `cr`. One a clock.

    The second pixel leaves 2 clocks after it came, and the first a clock before it. A lone pixel
    at the end of a broken line does not wait: it takes the Cr of the pair before.
    """

    latency = 2
    waits_for_pairs = True

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        held = Signal.like(i.p, reset_less=True)
        earlier_c = Signal(8, reset_less=True)
        held_is_second = Signal()
        waits_for_second = Signal()
        is_due = Signal()
        is_second = waits_for_second & ~i.p.first
        m.d.sync += is_due.eq(i.valid & (is_second | i.p.last))
        with m.If(i.valid):
            m.d.sync += [
                held.eq(i.p),
                earlier_c.eq(held.c),
                held_is_second.eq(is_second),
                waits_for_second.eq(~is_second & ~i.p.last),
            ]
        m.d.sync += [
            o.valid.eq(is_due | waits_for_second & i.valid),
            *(o.p[name].eq(held[name]) for name in (*self.config.marks, "y")),
            o.p.cb.eq(Mux(held_is_second, earlier_c, held.c)),
            o.p.cr.eq(Mux(waits_for_second, i.p.c, Mux(held_is_second, held.c, earlier_c))),
        ]
        return m
