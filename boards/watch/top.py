# amaranth: UnusedElaboratable=no
"""A detector between a camera's pins and a UART's."""

from dataclasses import replace
from typing import Any

from amaranth import (
    Cat,
    ClockDomain,
    DomainRenamer,
    Instance,
    Module,
    ResetInserter,
    ResetSignal,
    Signal,
)
from amaranth.lib import cdc, wiring
from amaranth.lib.wiring import In, Out

from ...golden import Pipeline
from ...hdl import Chain, Options
from ...hdl.flops import position
from ...hdl.stages.records import record_fields
from ...hdl.streams import copy_fields
from ...support.errors import InputError
from .. import wire
from ..board import Board
from ..camera import pins
from ..camera.options import CameraOptions
from ..camera.ov7670 import Camera, to_rgb
from ..chip import attach_leds
from ..designs import CORE, CORE_DIVIDER
from ..detectors import check_detector, with_finder
from ..link.transport import UartTransport
from ..payloads import pixel_word
from ..records import record_slots
from .recorder import Recorder

_FIFO_PIXELS = 32  # stages stall only in the camera's blanking
_STATUS_S = 0.04  # a little over a frame's time
_BLINK_FRAMES = 16


class Watch(wiring.Component):
    """Runs `pipeline` on the `camera`'s frames, and serves WATCH and SNAPSHOT on `rx` and `tx`.

    `sync`, of `clock_hz`, sets the camera up. All else is in the domain `core`, at half that rate:
    a pixel comes every two of its clocks, and an UltraPlus has time to spare. A frame's regions
    leave within a few lines' time of its end, if the host keeps up.

    `red` is high while the camera is missing or silent, and `green` while it is not. After an
    overflow, `green` blinks. `speedup` shortens every wait, for simulation. HELLO spares the chain,
    so a `tunable` one keeps its registers.
    """

    camera: Out(pins.PINS)
    rx: In(1, init=1)
    tx: Out(1, init=1)
    red: Out(1)
    green: Out(1)

    def __init__(
        self,
        pipeline: Pipeline,
        options: CameraOptions,
        clock_hz: float,
        baud: float,
        speedup: float = 1,
        tunable: bool = False,
    ) -> None:
        check_detector(pipeline)
        options.check(pipeline)
        pipeline, core_hz, size = with_finder(pipeline), clock_hz / CORE_DIVIDER, options.size
        # The camera gives its own 16 bits, which a snapshot has room for.
        self._camera = Camera(
            options, clock_hz, speedup, depth=_FIFO_PIXELS, input=options.input, domain=CORE
        )
        # Widening RGB565 is all that a chain does with that input, so only YUV needs a converter.
        input = "rgb565" if options.format == "rgb565" else pipeline.input
        self._options, self._converts = options, input != options.input
        ports = Options("board", tunable=tunable, size=size, always_ready=True)
        self._chain = Chain(replace(pipeline, input=input), ports)
        record, slots = self._chain.r.p.shape(), record_slots(pipeline)
        if "sum_r" in record.members:
            raise InputError("the sums of a region's colours need more RAM than this board has")
        self._recorder = Recorder(size, record, slots, int(core_hz * _STATUS_S / speedup))
        self.identity = wire.Identity.of(
            pipeline,
            tunable,
            size,
            frames=False,
            self_test=False,
            record_fields=len(record_fields(record)),
            record_slots=slots,
            camera=options.format,
        )
        self._transport = UartTransport(self.identity, core_hz / baud)
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m, core, recorder = Module(), Module(), self._recorder
        m.submodules.camera = camera = self._camera
        m.submodules.core = DomainRenamer(CORE)(core)
        core.submodules.chain = chain = self._chain
        core.submodules.transport = transport = self._transport
        core.submodules.recorder = ResetInserter(transport.hello)(recorder)
        wiring.connect(m, camera.pins, wiring.flipped(self.camera))
        if self._converts:
            self._convert(core, camera.o, chain.i)
        else:
            wiring.connect(m, camera.o, chain.i)
        wiring.connect(m, chain.r, recorder.r)
        wiring.connect(m, transport.requests, recorder.requests)
        wiring.connect(m, recorder.replies, transport.replies)
        if self.identity.tunable:
            wiring.connect(m, transport.bus, chain.bus)

        health = recorder.health
        state = (Cat(each.identified, each.streaming) for each in (camera, health))
        m.submodules.state = cdc.FFSynchronizer(*state, o_domain=CORE)
        m.d.comb += [
            transport.rx.eq(self.rx),
            self.tx.eq(transport.tx),
            health.overflows.eq(camera.overflows),
            health.faults.eq(camera.faults),
            *copy_fields(camera.o, recorder.pixels),
            recorder.pixels.valid.eq(camera.o.valid & camera.o.ready),
            recorder.pixels.p.word.eq(pixel_word(camera.o.p, self._options.input)),
            *copy_fields(chain.o, recorder.mask),
        ]

        frames = Signal(range(_BLINK_FRAMES))
        core.d.sync += [
            frames.eq(frames + (chain.o.valid & chain.o.p.first)),
            self.red.eq(~health.streaming),
            self.green.eq(health.streaming & ~(health.overflows.any() & frames[-1])),
        ]
        return m

    def _convert(self, m: Module, yuv: Any, rgb: Any) -> None:
        """A chain does not pass `end` on, so the lines are counted again behind the converter."""
        m.submodules.to_rgb = converter = to_rgb(self._options.input, "board")
        wiring.connect(m, yuv, converter.i)
        height, line_ends = self._options.size[1], rgb.valid & rgb.ready & rgb.p.last
        y = position(m, height.bit_length(), line_ends, rgb.p.end, "y")
        m.d.comb += [*copy_fields(converter.o, rgb), converter.o.ready.eq(rgb.ready)]
        m.d.comb += rgb.p.end.eq(converter.o.p.last & (y == height - 1))

    def attach(self, m: Module, platform: Any, board: Board) -> None:
        """Make the core's clock, and connect the camera and the LEDs of an iCEBreaker."""
        m.domains += (core := ClockDomain(CORE))
        half = Signal(reset_less=True)
        m.d.sync += half.eq(~half)
        m.submodules.core_clock = Instance(
            "SB_GB", i_USER_SIGNAL_TO_GLOBAL_BUFFER=half, o_GLOBAL_BUFFER_OUTPUT=core.clk
        )
        m.submodules.core_reset = cdc.FFSynchronizer(ResetSignal(), core.rst, o_domain=CORE, init=1)
        pins.attach(m, platform, board, self.camera)
        attach_leds(m, platform, "led_r", self.red)
        attach_leds(m, platform, "led_g", self.green)
