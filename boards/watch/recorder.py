# amaranth: UnusedElaboratable=no
"""Serving WATCH and SNAPSHOT."""

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.flops import delayed
from ...hdl.stages.records import record_fields
from ...hdl.streams import free_running
from .. import wire
from ..link.packets import PAYLOAD
from .grabber import MASK, ORIGIN, PIXELS, CropGrabber
from .layout import takes_snapshots
from .region_logger import HEALTH, RegionLogger
from .ring_buffer import RingBuffer


class Recorder(wiring.Component):
    """The first WATCH or SNAPSHOT on `requests` after a reset says what `replies` carries.

    The two share the ring buffer, so a later request is skipped. With tracked records, so is every
    SNAPSHOT, and synthesis removes its logic. `requests` takes a byte a clock. `pixels`, `mask` and
    `r` are never stalled.
    """

    def __init__(
        self, size: tuple[int, int], record: data.StructLayout, slots: int, timeout: int
    ) -> None:
        self._logger, self._grabber = RegionLogger(size, record, slots, timeout), CropGrabber(size)
        seen = {"pixels": PIXELS, "mask": MASK, "r": free_running(record), "health": HEALTH}
        inputs = {name: In(each) for name, each in seen.items()}
        super().__init__(inputs | {"requests": In(PAYLOAD), "replies": Out(PAYLOAD)})

    def elaborate(self, platform: object) -> Module:
        m, asked = Module(), self.requests
        m.submodules.logger = logger = self._logger
        m.submodules.grabber = grabber = self._grabber
        m.submodules.ring = ring = RingBuffer()

        watching, grabbing = Signal(), Signal()
        origin = Signal(ORIGIN, reset_less=True).as_value()
        m.d.comb += asked.ready.eq(1)
        with m.If(asked.valid & ~watching & ~grabbing):
            m.d.sync += [
                origin.eq(Cat(origin[8:], asked.p.byte)),
                watching.eq(asked.p.last & (asked.p.kind == wire.Request.WATCH)),
            ]
            if takes_snapshots(len(record_fields(self.r.p.shape()))):
                m.d.sync += grabbing.eq(asked.p.last & (asked.p.kind == wire.Request.SNAPSHOT))
        m.d.comb += [
            grabber.origin.eq(origin),
            grabber.enable.eq(delayed(m, watching | grabbing, 1, "asked", reset=True)),
            logger.enable.eq(watching),
            # A frame that started before the request may have had other registers.
            logger.begun.eq(watching & grabber.begun),
            logger.health.eq(self.health),
            logger.tail.eq(ring.tail),
        ]
        wiring.connect(m, wiring.flipped(self.r), logger.r)
        wiring.connect(m, wiring.flipped(self.pixels), grabber.pixels)
        wiring.connect(m, wiring.flipped(self.mask), grabber.mask)
        with m.If(grabbing):
            wiring.connect(m, grabber.fill, ring.fill)
        with m.Else():
            wiring.connect(m, logger.fill, ring.fill)
        wiring.connect(m, ring.o, wiring.flipped(self.replies))
        m.d.comb += self.replies.p.kind.eq(Mux(grabbing, wire.Reply.STORED, wire.Reply.RECORDS))
        return m
