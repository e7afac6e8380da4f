# amaranth: UnusedElaboratable=no
"""The camera on the fast clock, and its words and health on the core's."""

from dataclasses import replace

from amaranth import Cat, DomainRenamer, Module, Signal
from amaranth.lib import cdc, stream, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.streams import beat
from ..camera.options import CameraOptions
from ..camera.ov7670 import Camera
from ..camera.pins import PINS
from .journal import HEALTH
from .layout import BANK_BITS

CORE = "core"  # the domain of all but the camera
WORDS = stream.Signature(beat({"word": BANK_BITS}))
_FIFO_PIXELS = 32  # stages rest only in blanking, and a deeper FIFO is slower
_SLOTS = 4
_HEALTH_CLOCKS = 32


class Front(wiring.Component):
    """A `Camera` in `sync`, with its frames on `o` and its `health` in the domain `CORE`.

    A pixel is the camera's own 16 bits, which a snapshot has room for. `o` takes a pixel every two
    of its clocks or faster. `health` lags by up to 40 clocks of `sync`, which may run up to four
    times as fast as `CORE`, at any phase.
    """

    pins: Out(PINS)
    o: Out(WORDS)
    health: Out(HEALTH)

    def __init__(self, options: CameraOptions, clock_hz: float, speedup: float) -> None:
        self._camera = Camera(options, clock_hz, speedup, _FIFO_PIXELS)
        # It is now set up for its format. Read as RGB565, any 16 bits pass unchanged.
        self._camera.options = replace(options, format="rgb565")
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.camera = camera = self._camera
        m.submodules.crossing = crossing = DomainRenamer({"o": CORE})(_Crossing())
        wiring.connect(m, camera.pins, wiring.flipped(self.pins))
        wiring.connect(m, crossing.o, wiring.flipped(self.o))
        seen, i = camera.o.p, crossing.i
        m.d.comb += [
            i.valid.eq(camera.o.valid),
            camera.o.ready.eq(i.ready),
            i.p.first.eq(seen.first),
            i.p.last.eq(seen.last),
            i.p.word.eq(Cat(seen.b[3:], seen.g[2:], seen.r[3:])),
        ]

        # A copy stands still for long enough to be taken whole.
        phase, held = Signal(range(_HEALTH_CLOCKS)), Signal(HEALTH, reset_less=True)
        copies, steady, was_steady = Signal(), Signal(), Signal()
        m.d.sync += [phase.eq(phase + 1), copies.eq(phase == 0)]
        with m.If(copies):
            m.d.sync += [held[name].eq(getattr(camera, name)) for name in HEALTH.members]
        m.submodules.steady = cdc.FFSynchronizer(phase[-1], steady, o_domain=CORE)
        m.d[CORE] += was_steady.eq(steady)
        with m.If(steady & ~was_steady):
            m.d[CORE] += self.health.eq(held)
        return m


class _Crossing(wiring.Component):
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
