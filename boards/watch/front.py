# amaranth: UnusedElaboratable=no
"""The camera on the fast clock, and its words and health on the core's."""

from amaranth import DomainRenamer, Module, Signal
from amaranth.lib import cdc, wiring
from amaranth.lib.wiring import Out

from ..camera.options import CameraOptions
from ..camera.ov7670 import WORDS, Camera
from ..camera.pins import PINS
from ..designs import CORE
from .crossing import Crossing
from .journal import HEALTH

_FIFO_PIXELS = 32  # stages rest only in blanking, and a deeper FIFO is slower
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
        self._camera = Camera(options, clock_hz, speedup, depth=_FIFO_PIXELS, raw=True)
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.camera = camera = self._camera
        m.submodules.crossing = crossing = DomainRenamer({"o": CORE})(Crossing())
        wiring.connect(m, camera.pins, wiring.flipped(self.pins))
        wiring.connect(m, camera.o, crossing.i)
        wiring.connect(m, crossing.o, wiring.flipped(self.o))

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
