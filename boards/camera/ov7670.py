# amaranth: UnusedElaboratable=no
"""An OV7670 at its pins, as a stream of whole RGB frames."""

from dataclasses import replace
from math import ceil
from typing import Any

from amaranth import Cat, Module, ResetInserter, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import Out

from ...golden import Pipeline
from ...golden.colour import Converter
from ...golden.pixels import INPUTS
from ...hdl import Core, Edge
from ...hdl.streams import PIXEL, beat
from ...support.errors import InputError
from .capture import Capture
from .options import STANDARD, CameraOptions
from .pins import PCLK_HZ, PINS
from .supervisor import Supervisor
from .whole import WholeFrames

WORDS = stream.Signature(beat({"word": 16}))  # the two bytes of a pixel, the first one high
_BLANKING = (144, 30)  # pixel times a line, and lines a frame
_SILENT_FRAMES = 4


class Camera(wiring.Component):
    """Runs the camera on `pins` from a `sync` clock of 48 to 150 MHz, and gives its frames on `o`.

    `o` carries only whole frames of `options.size`, at most one pixel every two clocks; see
    `WholeFrames`. A FIFO holds about `depth` pixels while `o` is stalled. If it fills, the rest of
    that frame is black or the frame is left out, and `overflows` counts it. `faults` counts the
    frames that were filled or trimmed, for any cause. Both stop at 65535.

    `identified` and `streaming` are `Supervisor`'s, which sets the camera up again whenever it is
    missing, has lost its settings, or is silent for some frames' time. `speedup` shortens the
    set-up for simulation. `xclk_hz` is the camera's clock, which gives 30 frames/s at 24 MHz.
    With `raw`, `o` carries the camera's own `WORDS`, and a missing pixel is the word 0.
    """

    def __init__(
        self,
        options: CameraOptions,
        clock_hz: float,
        speedup: float = 1,
        *,
        depth: int = 512,
        raw: bool = False,
    ) -> None:
        if not 48 <= round(clock_hz / 1e6) <= 150:
            raise InputError(f"the camera needs a clock of 48 to 150 MHz, not {clock_hz / 1e6:g}")
        if speedup < 1:
            raise InputError(f"the camera's speedup is at least 1, not {speedup}")
        self._depth, self._raw = depth, raw
        # Read as RGB565, any 16 bits pass unchanged.
        self._read_as = replace(options, format="rgb565") if raw else options
        self._half_period = ceil(clock_hz / (2 * PCLK_HZ))
        self.xclk_hz = clock_hz / (2 * self._half_period)
        across, down = map(sum, zip(options.size, _BLANKING, strict=True))
        silence_s = _SILENT_FRAMES * 2 * across * down / self.xclk_hz
        self._supervisor = Supervisor(options, clock_hz, silence_s, speedup)
        frames = WORDS if raw else stream.Signature(PIXEL)
        state = {"identified": Out(1), "streaming": Out(1), "overflows": Out(16), "faults": Out(16)}
        super().__init__({"pins": Out(PINS), "o": Out(frames), **state})

    def elaborate(self, platform: Any) -> Module:
        m, pins, options = Module(), self.pins, self._read_as
        phase = Signal(range(self._half_period))
        m.d.sync += phase.eq(phase + 1)
        with m.If(phase == self._half_period - 1):
            m.d.sync += [phase.eq(0), pins.xclk.eq(~pins.xclk)]

        m.submodules.supervisor = supervisor = self._supervisor
        m.submodules.capture = capture = Capture(options)
        m.submodules.whole = whole = WholeFrames(options.size)
        fifo = Edge(to_rgb(options), self._depth)
        m.submodules.fifo = ResetInserter(whole.cut)(fifo)
        for name in ("pclk", "vsync", "href", "data"):
            m.d.comb += getattr(capture, name).eq(getattr(pins, name))
        for name in ("reset_n", "sioc", "siod_low"):
            m.d.comb += getattr(pins, name).eq(getattr(supervisor, name))
        m.d.comb += [
            pins.pwdn.eq(0),
            supervisor.siod.eq(pins.siod),
            self.identified.eq(supervisor.identified),
            self.streaming.eq(supervisor.streaming),
            fifo.i.valid.eq(capture.o.valid),
            fifo.i.payload.eq(capture.o.payload),
        ]
        wiring.connect(m, fifo.o, whole.i)
        m.d.comb += [self.o.valid.eq(whole.o.valid), whole.o.ready.eq(self.o.ready)]
        m.d.comb += self.o.payload.eq(rgb565_bits(whole.o.p) if self._raw else whole.o.p)

        overflowed = Signal()
        is_lost = capture.o.valid & ~fifo.i.ready & ~whole.cut
        m.d.sync += [
            supervisor.frame_starts.eq(capture.o.valid & capture.o.p.first),
            overflowed.eq(is_lost),
            whole.cut.eq(is_lost | ~supervisor.configured),
        ]
        count_saturating(m, self.overflows, overflowed)
        count_saturating(m, self.faults, whole.fault)
        return m


def to_rgb(options: CameraOptions) -> Core:
    return Core(Pipeline(Converter(standard=STANDARD), input=options.input), INPUTS["rgb888"])


def rgb565_bits(pixel: Any) -> Value:
    """The bits of an RGB beat that RGB565 fills, laid out as a beat of `WORDS`."""
    return Cat(pixel.first, pixel.last, pixel.b[3:], pixel.g[2:], pixel.r[3:])


def count_saturating(m: Module, count: Signal, pulse: Value) -> None:
    """Counts up to all ones. Pulses are at least two clocks apart."""
    is_full = Signal()
    m.d.sync += [is_full.eq(count.all()), count.eq(count + (pulse & ~is_full))]
