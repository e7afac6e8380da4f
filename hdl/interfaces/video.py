# amaranth: UnusedElaboratable=no
"""Plain parallel video: pixels beside DE, HSYNC and VSYNC."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from ..frames.blanking import Blanking
from ..frames.flywheel import SyncDelay
from ..frames.video_lock import VideoLock
from ..options import Options
from ..stage import marked_beat
from ..streams import Fields, beat, copy_fields, fields_of, free_running

_SYNCS = {"de": 1, "hsync": 1, "vsync": 1}


def video(fields: Fields, lanes: int) -> data.StructLayout:
    return beat(fields, lanes, _SYNCS)


def marks_latency(needs_frames: bool) -> int:
    """The clocks that it takes to find a beat's marks."""
    return VideoLock.latency if needs_frames else 1


class VideoInput(wiring.Component):
    """Turns the video on `i` into beats on `o`, one a clock, `latency` clocks later.

    The pixels come `lead` clocks sooner than their marks. Each run of DE is a line, and any edge of
    VSYNC ends a frame, so either polarity will do. With a `blanking`, a `VideoLock` adds flush
    lines and drives `restart`, `overrun` and `is_wide`. `vsync` is then late by those lines, and in
    any case by `vsync_latency` clocks.
    """

    def __init__(
        self, fields: Fields, options: Options, blanking: Blanking | None, lead: int
    ) -> None:
        self._fields, self._lock = fields, blanking and VideoLock(blanking, options)
        self.latency = marks_latency(bool(blanking))
        self.vsync_latency = SyncDelay.latency if blanking else 1
        self._pixel_latency = self.latency - lead
        given = (marked_beat if blanking else beat)(fields, options.lanes)
        status = dict.fromkeys(("vsync", "restart", "overrun", "is_wide"), Out(1))
        ports = {"i": In(video(fields, options.lanes)), "o": Out(free_running(given))}
        super().__init__(ports | status)

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        for name in self._fields:
            m.d.comb += o.p[name].eq(delayed(m, i[name], self._pixel_latency, name))
        if lock := self._lock:
            m.submodules.u = lock
            m.d.comb += [lock.de.eq(i.de), lock.vsync.eq(i.vsync), *copy_fields(lock.o, o)]
            m.d.comb += [self.vsync.eq(lock.late_vsync), self.restart.eq(lock.restart)]
            m.d.comb += [self.overrun.eq(lock.overrun), self.is_wide.eq(lock.is_wide)]
            return m
        between_frames = Signal(init=1)
        m.d.comb += self.vsync.eq(delayed(m, i.vsync, 1, "vsync"))
        m.d.sync += [
            o.valid.eq(i.de),
            between_frames.eq((i.vsync != self.vsync) | between_frames & ~o.valid),
        ]
        m.d.comb += [o.p.first.eq(between_frames), o.p.last.eq(~i.de)]
        return m


class VideoOutput(wiring.Component):
    """Turns the beats on `i` into video on `o`, one a clock, a clock later.

    Pixels are zero outside DE. `hsync` and `vsync` reach `o` after the given numbers of clocks.
    """

    latency = 1

    def __init__(
        self, taken: Any, fields: Fields, lanes: int, hsync_clocks: int, vsync_clocks: int
    ) -> None:
        self._fields, self._delays = fields, {"hsync": hsync_clocks, "vsync": vsync_clocks}
        syncs = dict.fromkeys(self._delays, In(1))
        super().__init__({"i": In(free_running(taken)), "o": Out(video(fields, lanes))} | syncs)

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        shown = i.valid & i.p.real if "real" in fields_of(i) else i.valid
        m.d.comb += o.de.eq(delayed(m, shown, 1, "de", reset=True))
        for name in self._fields:
            m.d.comb += o[name].eq(delayed(m, Mux(shown, i.p[name], 0), 1, name, reset=True))
        for name, clocks in self._delays.items():
            m.d.comb += o[name].eq(delayed(m, getattr(self, name), clocks, name))
        return m
