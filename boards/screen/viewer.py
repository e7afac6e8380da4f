# amaranth: UnusedElaboratable=no
"""All of the design that lies between the camera's pixels and the video lanes."""

from typing import Any

from amaranth import Cat, Const, DomainRenamer, Module, ResetInserter, Signal
from amaranth.lib import cdc, wiring
from amaranth.lib.wiring import In, Out

from ...golden import Pipeline
from ...golden.tuning import Tuning
from ...hdl import Chain, Options
from ...hdl.streams import copy_fields
from ...hdl.tuning.registers import BUS
from ..camera.ov7670 import whole_frames
from .controls import BUTTONS, Controls
from .display import Display
from .dvi import LANES, DviTransmitter
from .frame_buffer import FrameBuffer, subsample
from .look import View
from .painter import Painter
from .source import SourceSelector


class Viewer(wiring.Component):
    """Shows the frames of `i` while `streaming`, and else the test pattern, as `live` tells.

    Up to a pixel in 2 clocks. `rising` and `falling` are those of a `DviTransmitter`. The screen
    never waits for a frame, so it may show the top of one above the rest of the one before.
    `pipeline` must find boxes. If it is `tunable`, `bus` writes its registers.
    """

    def __init__(
        self, pipeline: Pipeline, size: tuple[int, int], sample_clocks: int, tunable: bool
    ) -> None:
        self._pipeline, self._size, self._tunable = pipeline, size, tunable
        ports = Options("board", tunable=tunable, size=size, score_tap=True, always_ready=True)
        self._chain = Chain(pipeline, ports)
        self._controls = Controls(pipeline.threshold, sample_clocks)
        taken = {"i": In(whole_frames(pipeline.input)), "streaming": In(1), "buttons": In(BUTTONS)}
        given = {"live": Out(1), "rising": Out(LANES), "falling": Out(LANES)}
        super().__init__(taken | given | ({"bus": In(BUS)} if tunable else {}))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.controls = controls = self._controls
        m.submodules.buffer = buffer = FrameBuffer(self._size)
        m.d.comb += [controls.buttons.eq(self.buttons), buffer.view.eq(controls.view)]

        # Stages that remember must not learn from the pattern, so a change of source resets them.
        # That stops once the host has written registers, which a reset would lose.
        wanted, changed = self.streaming & ~controls.pattern, Signal()
        is_tuned = self._tune(m) if self._tunable else Const(0)
        m.d.sync += [self.live.eq(wanted), changed.eq((self.live != wanted) & ~is_tuned)]
        m.submodules.writing = ResetInserter(changed)(self._writing(buffer))

        m.submodules.display = display = DomainRenamer("pixel")(
            Display(self._size, self._pipeline.has("track"))
        )
        m.submodules.transmitter = transmitter = DviTransmitter()
        # The bits may cross a clock apart, which could show in one pixel of one frame.
        settings = (Cat(each.view, each.threshold) for each in (controls, display))
        m.submodules.settings = cdc.FFSynchronizer(*settings, o_domain="pixel")
        m.d.comb += [
            buffer.address.eq(display.address),
            display.colour.eq(buffer.colour),
            display.skin.eq(buffer.skin),
            transmitter.video.eq(display.video),
            self.rising.eq(transmitter.rising),
            self.falling.eq(transmitter.falling),
        ]
        return m

    def _writing(self, buffer: FrameBuffer) -> Module:
        m, controls, input, size = Module(), self._controls, self._pipeline.input, self._size
        m.submodules.source = source = SourceSelector(input, size)
        m.submodules.chain = chain = self._chain
        m.submodules.painter = painter = Painter(input, chain.r.p.shape(), size)
        wiring.connect(m, wiring.flipped(self.i), source.camera)
        wiring.connect(m, source.o, chain.i)
        wiring.connect(m, chain.r, painter.r)
        wiring.connect(m, painter.o, buffer.picture)
        subsample(m, chain.scores, "score", buffer.score, size)
        subsample(m, chain.o, "skin", buffer.mask, size)
        m.d.comb += [
            source.live.eq(self.live),
            chain.threshold.eq(controls.threshold),
            painter.outlines.eq(controls.view == View.OVERLAY),
            *copy_fields(source.o, painter.i),
            painter.i.valid.eq(source.o.valid & source.o.ready),
        ]
        return m

    def _tune(self, m: Module) -> Signal:
        """The chain's threshold is the buttons', so a write to that register goes to them.

        The result is high from the first write on.
        """
        bus, controls, is_tuned = self.bus, self._controls, Signal()
        wiring.connect(m, wiring.flipped(bus), self._chain.bus)
        m.d.sync += is_tuned.eq(is_tuned | bus.valid)
        for register in Tuning.of(self._pipeline).registers:
            if register.name == "threshold":
                m.d.comb += controls.load.eq(bus.valid & (bus.address == register.word))
                m.d.comb += controls.level.eq(bus.w_data)
        return is_tuned
