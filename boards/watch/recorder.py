# amaranth: UnusedElaboratable=no
"""Serving WATCH and SNAPSHOT."""

from amaranth import Cat, Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.flops import delayed
from ...hdl.streams import free_running
from .. import wire
from ..link.packets import PAYLOAD
from .grabber import MASK, ORIGIN, PIXELS, Grabber
from .journal import HEALTH, Journal
from .store import Store


class Recorder(wiring.Component):
    """The first WATCH or SNAPSHOT on `requests` after a reset says what `replies` carries.

    The two share the store, so a later request is skipped. `requests` takes a byte a clock.
    `pixels`, `mask` and `r` are never stalled.
    """

    def __init__(
        self, size: tuple[int, int], record: data.StructLayout, slots: int, patience: int
    ) -> None:
        self._journal, self._grabber = Journal(record, slots, patience), Grabber(size)
        seen = {"pixels": PIXELS, "mask": MASK, "r": free_running(record), "health": HEALTH}
        inputs = {name: In(each) for name, each in seen.items()}
        super().__init__(inputs | {"requests": In(PAYLOAD), "replies": Out(PAYLOAD)})

    def elaborate(self, platform: object) -> Module:
        m, asked = Module(), self.requests
        m.submodules.journal = journal = self._journal
        m.submodules.grabber = grabber = self._grabber
        m.submodules.store = store = Store()

        watching, grabbing = Signal(), Signal()
        origin = Signal(ORIGIN, reset_less=True).as_value()
        m.d.comb += asked.ready.eq(1)
        with m.If(asked.valid & ~watching & ~grabbing):
            m.d.sync += [
                origin.eq(Cat(origin[8:], asked.p.byte)),
                watching.eq(asked.p.last & (asked.p.kind == wire.Request.WATCH)),
                grabbing.eq(asked.p.last & (asked.p.kind == wire.Request.SNAPSHOT)),
            ]
        m.d.comb += [
            journal.enable.eq(watching),
            journal.health.eq(self.health),
            journal.tail.eq(store.tail),
            grabber.origin.eq(origin),
            grabber.enable.eq(delayed(m, grabbing, 1, "grabbing", reset=True)),  # after its origin
        ]
        wiring.connect(m, wiring.flipped(self.r), journal.r)
        wiring.connect(m, wiring.flipped(self.pixels), grabber.pixels)
        wiring.connect(m, wiring.flipped(self.mask), grabber.mask)
        with m.If(grabbing):
            wiring.connect(m, grabber.fill, store.fill)
        with m.Else():
            wiring.connect(m, journal.fill, store.fill)
        wiring.connect(m, store.o, wiring.flipped(self.replies))
        return m
