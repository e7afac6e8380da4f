# amaranth: UnusedElaboratable=no
"""An OV7670 at its pins, as a stream of whole frames."""

from math import ceil
from typing import Any

from amaranth import ClockDomain, DomainRenamer, Module, Signal, Value
from amaranth.lib import cdc, stream, wiring
from amaranth.lib.wiring import Out

from ...golden import Pipeline, Rule
from ...golden.pixels import INPUTS
from ...hdl import Chain, Options
from ...hdl.frames.repair import FrameRepair
from ...hdl.interfaces.stream_input import input_beat
from ...hdl.streams import beat, copy_fields
from ...support.errors import InputError
from .capture import Capture
from .fifo import PCLK, FrameFifo
from .options import STANDARD, CameraOptions
from .pins import PCLK_HZ, PINS
from .supervisor import Supervisor

_BLANKING = (144, 30)  # pixel times a line, and lines a frame
_SILENT_FRAMES = 4


def whole_frames(input: str) -> stream.Signature:
    """The stream that a board's chain takes, if its size is fixed."""
    return stream.Signature(input_beat(INPUTS[input], Options("board")))


class Camera(wiring.Component):
    """Runs the camera on `pins` from a `sync` clock of 48 to 150 MHz, and gives its frames on `o`.

    `o` carries only whole frames of `options.size`, up to a pixel a clock. `input` is their format:
    the camera's own or RGB888. A missing pixel has zeros in every field. A FIFO holds about `depth`
    pixels while `o` is stalled. If it fills, the rest of that frame is missing or the frame is left
    out, and `overflows` counts it. `faults` counts the frames that were filled or trimmed, for any
    cause. Both stop at 65535. They and `o` are in `domain`, whose clock may be any.

    `identified` and `streaming` are `Supervisor`'s, which sets the camera up again whenever it is
    missing, has lost its settings, or is silent for some frames' time. `speedup` shortens the
    set-up for simulation. `xclk_hz` is the camera's clock, which gives 30 frames/s at 24 MHz.
    """

    def __init__(
        self,
        options: CameraOptions,
        clock_hz: float,
        speedup: float = 1,
        *,
        depth: int = 512,
        input: str = "rgb888",
        domain: str = "sync",
    ) -> None:
        if not 48 <= round(clock_hz / 1e6) <= 150:
            raise InputError(f"the camera needs a clock of 48 to 150 MHz, not {clock_hz / 1e6:g}")
        if speedup < 1:
            raise InputError(f"the camera's speedup is at least 1, not {speedup}")
        self._options, self._depth, self._input, self._domain = options, depth, input, domain
        self._half_period = ceil(clock_hz / (2 * PCLK_HZ))
        self.xclk_hz = clock_hz / (2 * self._half_period)
        across, down = map(sum, zip(options.size, _BLANKING, strict=True))
        silence_s = _SILENT_FRAMES * 2 * across * down / self.xclk_hz
        self._supervisor = Supervisor(options, clock_hz, silence_s, speedup)
        state = {"identified": Out(1), "streaming": Out(1), "overflows": Out(16), "faults": Out(16)}
        super().__init__({"pins": Out(PINS), "o": Out(whole_frames(input)), **state})

    def elaborate(self, platform: Any) -> Module:
        m, pins, options = Module(), self.pins, self._options
        phase = Signal(range(self._half_period))
        m.d.sync += phase.eq(phase + 1)
        with m.If(phase == self._half_period - 1):
            m.d.sync += [phase.eq(0), pins.xclk.eq(~pins.xclk)]

        m.submodules.supervisor = supervisor = self._supervisor
        m.domains += (pclk := ClockDomain(PCLK, reset_less=True, local=True))
        m.d.comb += pclk.clk.eq(pins.pclk)
        m.submodules.capture = capture = DomainRenamer(PCLK)(Capture(options))
        for name in ("vsync", "href", "data"):
            m.d.comb += getattr(capture, name).eq(getattr(pins, name))
        for name in ("reset_n", "sioc", "siod_low"):
            m.d.comb += getattr(pins, name).eq(getattr(supervisor, name))
        m.d.comb += [
            pins.pwdn.eq(0),
            supervisor.siod.eq(pins.siod),
            self.identified.eq(supervisor.identified),
            self.streaming.eq(supervisor.streaming),
        ]
        m.submodules.starts = starts = cdc.PulseSynchronizer(PCLK, "sync")
        m.d.comb += starts.i.eq(capture.o.valid & capture.o.p.first)
        m.d.comb += supervisor.frame_starts.eq(starts.o)

        pixels = capture.o
        if self._input != options.input:
            m.submodules.to_rgb = converter = DomainRenamer(PCLK)(to_rgb(options.input))
            wiring.connect(m, pixels, converter.i)
            pixels = converter.o
        fifo = FrameFifo(beat(INPUTS[self._input]), self._depth)
        m.d.comb += [*copy_fields(pixels, fifo.i), fifo.enable.eq(supervisor.configured)]
        m.submodules.frames = DomainRenamer(self._domain)(self._repair(fifo))
        return m

    def _repair(self, fifo: FrameFifo) -> Module:
        m, size = Module(), Options(size=self._options.size)
        repair = FrameRepair(INPUTS[self._input], size, True, True, can_cut=True)
        m.submodules.fifo, m.submodules.repair = fifo, repair
        wiring.connect(m, fifo.o, repair.i)
        m.d.comb += [*copy_fields(repair.o, self.o), repair.o.ready.eq(self.o.ready)]
        m.d.comb += repair.cut.eq(fifo.cut)
        count_saturating(m, self.overflows, fifo.overflow)
        count_saturating(m, self.faults, first_repair(m, repair))
        return m


def to_rgb(input: str, interface: str = "bare") -> Chain:
    """A chain that gives a camera's pixels as `r`, `g` and `b`. Synthesis drops its unused mask."""
    pipeline = Pipeline(Rule("g > 0"), input=input).with_standard(STANDARD)
    return Chain(pipeline, Options(interface, "picture"))


def first_repair(m: Module, repair: FrameRepair) -> Value:
    """A pulse for each frame that `repair` fills or trims, a clock after it begins to."""
    is_sound, pulse = Signal(), Signal()
    starts = repair.i.valid & repair.i.ready & repair.i.p.first
    is_over = repair.cut & ~repair.in_frame  # what comes until the next start is no fault
    m.d.sync += is_sound.eq(starts | is_sound & ~repair.mends & ~is_over)
    m.d.sync += pulse.eq(is_sound & repair.mends)
    return pulse


def count_saturating(m: Module, count: Signal, pulse: Value) -> None:
    """Counts up to all ones. Pulses are at least two clocks apart."""
    is_full = Signal()
    m.d.sync += [is_full.eq(count.all()), count.eq(count + (pulse & ~is_full))]
