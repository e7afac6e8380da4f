# amaranth: UnusedElaboratable=no
"""A camera, a detector and a monitor on one ULX3S."""

from typing import Any

from amaranth import Cat, Module, Mux, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden import Pipeline
from .. import wire
from ..board import Board
from ..camera import pins
from ..camera.options import CameraOptions
from ..camera.ov7670 import Camera
from ..chip import attach_leds
from ..detectors import boxed
from ..link.transport import UartTransport
from . import ulx3s
from .controls import BUTTONS, SAMPLE_SECONDS
from .dvi import LANES
from .viewer import Viewer


class Screen(wiring.Component):
    """A `Camera` on the pins `camera`, in front of a `Viewer`, whose other ports these are.

    From D0 up, `leds` say: no camera answers; it answers but is silent; a frame came broken; the
    test pattern is on. The upper four count overflows, up to 15. `speedup` shortens the camera's
    set-up and the buttons' debouncing, for simulation. If it is `tunable`, a host writes its
    registers on the UART pins `rx` and `tx`.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        options: CameraOptions,
        clock_hz: float,
        baud: float,
        speedup: float = 1,
        tunable: bool = False,
    ) -> None:
        pipeline, sample_clocks = boxed(pipeline), round(clock_hz * SAMPLE_SECONDS / speedup)
        options.check(pipeline)
        self._camera = Camera(options, clock_hz, speedup, input=pipeline.input)
        self._viewer = Viewer(pipeline, options.size, sample_clocks, tunable)
        self.identity = wire.Identity.of(
            pipeline, tunable, options.size, frames=False, self_test=False, camera=options.format
        )
        self._transport = UartTransport(self.identity, clock_hz / baud) if tunable else None
        ports = {"camera": Out(pins.PINS), "buttons": In(BUTTONS), "leds": Out(8)}
        ports |= {"rising": Out(LANES), "falling": Out(LANES)}
        super().__init__(ports | ({"rx": In(1, init=1), "tx": Out(1, init=1)} if tunable else {}))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.camera = camera = self._camera
        m.submodules.viewer = viewer = self._viewer
        wiring.connect(m, camera.pins, wiring.flipped(self.camera))
        wiring.connect(m, camera.o, viewer.i)
        m.d.comb += [viewer.streaming.eq(camera.streaming), viewer.buttons.eq(self.buttons)]
        m.d.comb += [self.rising.eq(viewer.rising), self.falling.eq(viewer.falling)]
        m.d.sync += self.leds.eq(_lights(camera, viewer.live))
        if transport := self._transport:
            m.submodules.transport = transport
            m.d.comb += [transport.rx.eq(self.rx), self.tx.eq(transport.tx)]
            m.d.comb += transport.requests.ready.eq(1)
            wiring.connect(m, transport.bus, viewer.bus)
        return m

    def attach(self, m: Module, platform: Any, board: Board) -> None:
        pins.attach(m, platform, board, self.camera)
        ulx3s.attach_buttons(m, platform, self.buttons)
        attach_leds(m, platform, "led", self.leds)
        ulx3s.attach_video(m, platform, self.rising, self.falling)


def _lights(camera: Any, live: Value) -> Value:
    is_silent = camera.identified & ~camera.streaming
    overflows = Mux(camera.overflows[4:].any(), 15, camera.overflows[:4])
    return Cat(~camera.identified, is_silent, camera.faults.any(), ~live, overflows)
