# amaranth: UnusedElaboratable=no
"""A detector between a camera's pins and a UART's."""

from typing import Any, cast

from amaranth import Cat, ClockDomain, DomainRenamer, Instance, Module, ResetSignal, Signal
from amaranth.lib import cdc, wiring
from amaranth.lib.wiring import In, Out

from ...golden import Pipeline
from ...hdl import Edge, Options
from ...hdl.stages import staged
from ...hdl.streams import fields_of
from .. import wire
from ..board import Board
from ..camera import pins
from ..camera.options import CameraOptions
from ..camera.ov7670 import rgb565_bits, to_rgb
from ..chip import attach_leds
from ..designs import CORE, CORE_DIVIDER
from ..detectors import check_detector, with_finder
from ..link.ends import REQUEST_SLOTS, Ends
from .front import Front
from .recorder import Recorder

_REPLY_SLOTS = 4
_PATIENCE_S = 0.04  # a little over a frame's time
_BLINK_FRAMES = 16


class Watch(wiring.Component):
    """Runs `pipeline` on the `camera`'s frames, and serves WATCH and SNAPSHOT on `rx` and `tx`.

    `sync`, of `clock_hz`, runs the camera. All else is in the domain `core`, at half that rate:
    a pixel comes every two of its clocks, and an UltraPlus has time to spare. A frame's regions
    leave within a few lines' time of its end, if the host keeps up.

    `red` is high while the camera is missing or silent, and `green` while it is not. After an
    overflow, `green` blinks. `speedup` shortens every wait, for simulation.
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
    ) -> None:
        check_detector(pipeline)
        self.pipeline = pipeline = with_finder(pipeline)
        core_hz = clock_hz / CORE_DIVIDER
        self._options, self._ends = options, Ends(core_hz / baud)
        self._front = Front(options, clock_hz, speedup)
        self._detector = staged(pipeline, Options("stream", size=options.size))
        self._records = cast(Any, self._detector.chain.records)
        record, slots = self._records.p.shape(), wire.record_slots(pipeline)
        self._recorder = Recorder(options.size, record, slots, int(core_hz * _PATIENCE_S / speedup))
        self.identity = wire.Identity(
            pipeline.name,
            pipeline.fingerprint,
            "mask",
            REQUEST_SLOTS,
            _REPLY_SLOTS,
            *options.size,
            frames=False,
            self_test=False,
            record_fields=len(record.members.keys() & wire.RECORD_BYTES),
            record_slots=slots,
            camera=options.format,
        )
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m, core = Module(), Module()
        m.submodules.front = front = self._front
        m.submodules.core = DomainRenamer(CORE)(core)
        wiring.connect(m, front.pins, wiring.flipped(self.camera))
        core.submodules.detector = detector = self._detector
        self._convert(core, front.o, detector.i)

        recorder = self._recorder
        _, requests, replies = self._ends.add(core, self.rx, self.tx, self.identity, recorder)
        wiring.connect(m, requests, recorder.requests)
        wiring.connect(m, recorder.replies, replies)
        # Taken ahead of the detector's own FIFO of records, which synthesis then leaves out.
        wiring.connect(m, self._records, recorder.r)
        m.d.comb += [
            recorder.health.eq(front.health),
            recorder.pixels.valid.eq(front.o.valid & front.o.ready),
            recorder.pixels.payload.eq(front.o.payload),
            recorder.mask.valid.eq(detector.o.valid),
            recorder.mask.payload.eq(detector.o.payload),
            detector.o.ready.eq(1),
        ]

        frames, health = Signal(range(_BLINK_FRAMES)), front.health
        core.d.sync += [
            frames.eq(frames + (detector.o.valid & detector.o.p.first)),
            self.red.eq(~health.streaming),
            self.green.eq(health.streaming & ~(health.overflows.any() & frames[-1])),
        ]
        return m

    def _convert(self, m: Module, words: Any, pixels: Any) -> None:
        """The camera's words as RGB. Only YUV needs more than wires."""
        given = words
        if self._options.format == "yuv422":
            m.submodules.to_rgb = converter = Edge(to_rgb(self._options))
            i, given = converter.i, converter.o
            m.d.comb += [i.valid.eq(words.valid), words.ready.eq(i.ready)]
            m.d.comb += Cat(i.p.first, i.p.last, i.p.c, i.p.y).eq(words.payload)
            m.d.comb += [pixels.p[name].eq(given.p[name]) for name in fields_of(pixels)]
        else:
            m.d.comb += rgb565_bits(pixels.p).eq(words.payload)
        m.d.comb += [pixels.valid.eq(given.valid), given.ready.eq(pixels.ready)]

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
