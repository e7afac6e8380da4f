# amaranth: UnusedElaboratable=no
"""All of the design that lies between the camera's pixels and the video lanes."""

from typing import Any

from amaranth import Cat, DomainRenamer, Module, ResetInserter, Signal
from amaranth.lib import cdc, stream, wiring
from amaranth.lib.wiring import In, Out

from ...golden import Pipeline
from ...hdl.streams import PIXEL
from .controls import BUTTONS, Controls
from .detector import Detector
from .display import Display
from .dvi import LANES, Transmitter
from .look import View
from .painter import Painter
from .source import Source
from .store import Store


class Viewer(wiring.Component):
    """Shows the frames of `i` while `streaming`, and else the test pattern, as `live` tells.

    Up to a pixel in 2 clocks. `rising` and `falling` are those of a `Transmitter`. The screen never
    waits for a frame, so it may show the top of one above the rest of the one before.
    `pipeline` must find boxes.
    """

    i: In(stream.Signature(PIXEL))
    streaming: In(1)
    buttons: In(BUTTONS)
    live: Out(1)
    rising: Out(LANES)
    falling: Out(LANES)

    def __init__(self, pipeline: Pipeline, size: tuple[int, int], sample_clocks: int) -> None:
        self._size, self._detector = size, Detector(pipeline, size)
        self._controls = Controls(pipeline.threshold, sample_clocks)
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.controls = controls = self._controls
        m.submodules.store = store = Store(self._size)
        m.d.comb += [controls.buttons.eq(self.buttons), store.view.eq(controls.view)]

        # Stages that remember must not learn from the pattern, so a change of source resets them.
        wanted, changed = self.streaming & ~controls.pattern, Signal()
        m.d.sync += [self.live.eq(wanted), changed.eq(self.live != wanted)]
        m.submodules.writing = ResetInserter(changed)(self._writing(store))

        m.submodules.display = display = DomainRenamer("pixel")(Display(self._size))
        m.submodules.transmitter = transmitter = Transmitter()
        # The bits may cross a clock apart, which could show in one pixel of one frame.
        settings = (Cat(each.view, each.threshold) for each in (controls, display))
        m.submodules.settings = cdc.FFSynchronizer(*settings, o_domain="pixel")
        m.d.comb += [
            store.address.eq(display.address),
            display.colour.eq(store.colour),
            display.skin.eq(store.skin),
            transmitter.video.eq(display.video),
            self.rising.eq(transmitter.rising),
            self.falling.eq(transmitter.falling),
        ]
        return m

    def _writing(self, store: Store) -> Module:
        m, controls = Module(), self._controls
        m.submodules.source = source = Source(self._size)
        m.submodules.detector = detector = self._detector
        m.submodules.painter = painter = Painter(detector.r.p.shape(), self._size)
        wiring.connect(m, wiring.flipped(self.i), source.camera)
        wiring.connect(m, source.o, detector.i)
        wiring.connect(m, detector.r, painter.r)
        wiring.connect(m, painter.o, store.picture)
        wiring.connect(m, detector.score, store.score)
        wiring.connect(m, detector.mask, store.mask)
        m.d.comb += [
            source.live.eq(self.live),
            detector.threshold.eq(controls.threshold),
            painter.outlines.eq(controls.view == View.OVERLAY),
            painter.i.valid.eq(source.o.valid & source.o.ready),
            painter.i.p.eq(source.o.p),
        ]
        return m
