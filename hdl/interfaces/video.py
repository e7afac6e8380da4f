# amaranth: UnusedElaboratable=no
"""Plain parallel video: pixels beside DE, HSYNC and VSYNC."""

from math import inf
from typing import Any

from amaranth import Module, ResetSignal, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from ..frames.blanking import Blanking
from ..frames.flywheel import SHORTEST_DELAY
from ..frames.video_lock import VideoLock
from ..options import Options
from ..stage import PACING, marked_beat
from ..streams import Fields, beat, copy_fields, fields_of, free_running

_SYNCS = {"de": 1, "hsync": 1, "vsync": 1}


def video(fields: Fields, lanes: int) -> data.StructLayout:
    return beat(fields, lanes, _SYNCS)


def most_skew(needs_frames: bool) -> float:
    """By how many clocks the marks may lag the pixels. DE costs less to delay than four marks."""
    return inf if needs_frames else 1


class VideoInput(wiring.Component):
    """Turns the video on `i` into beats on `o`, one a clock, `latency` clocks later.

    The pixels come `skew` clocks sooner than their marks. Each run of DE is a line, and any edge of
    VSYNC ends a frame, so either polarity will do. With a `blanking`, a `VideoLock` adds flush
    lines and drives `restart`, `overrun` and `pacing`. `hsync` and `vsync` are as late as the
    pixels will be after the flush lines and `more_latency` clocks.
    """

    def __init__(
        self,
        fields: Fields,
        options: Options,
        blanking: Blanking | None,
        skew: int,
        more_latency: int,
    ) -> None:
        self._fields, self._options, self._blanking = fields, options, blanking
        self.latency = max(skew, VideoLock.latency) if blanking else 1
        self._pixel_latency, self._sync_latency = self.latency - skew, self.latency + more_latency
        given = (marked_beat if blanking else beat)(fields, options.lanes)
        status = dict.fromkeys(("hsync", "vsync", "restart", "overrun"), Out(1))
        ports = {"i": In(video(fields, options.lanes)), "o": Out(free_running(given))}
        super().__init__(ports | status | {"pacing": Out(PACING)})

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        for name in self._fields:
            m.d.comb += o.p[name].eq(delayed(m, i[name], self._pixel_latency, name))
        # HSYNC is the same on every line, so only the clocks of its delay matter.
        m.d.comb += self.hsync.eq(delayed(m, i.hsync, self._sync_latency, "hsync"))
        if self._blanking:
            self._lock(m, self._blanking)
            return m
        vsync, between_frames = delayed(m, i.vsync, 1, "vsync"), Signal(init=1)
        m.d.sync += [
            o.valid.eq(i.de),
            between_frames.eq((i.vsync != vsync) | between_frames & ~o.valid),
        ]
        m.d.comb += [o.p.first.eq(between_frames), o.p.last.eq(~i.de)]
        m.d.comb += self.vsync.eq(delayed(m, vsync, self._sync_latency - 1, "vsync"))
        return m

    def _lock(self, m: Module, blanking: Blanking) -> None:
        """Where lines are sure to be long, the lock's counters delay VSYNC with no registers."""
        i, options, wait = self.i, self._options, self.latency - VideoLock.latency
        before, inside = wait, SHORTEST_DELAY
        if options.size and options.line_beats > self._sync_latency:
            before, inside = 0, self._sync_latency
        m.submodules.u = lock = VideoLock(blanking, options, inside)
        m.d.comb += [
            lock.de.eq(delayed(m, i.de, wait, "de")),
            lock.vsync.eq(delayed(m, i.vsync, before, "vsync")),
            *copy_fields(lock.o, self.o),
            self.vsync.eq(
                delayed(m, lock.late_vsync, self._sync_latency - before - inside, "vsync")
            ),
            self.restart.eq(lock.restart),
            self.overrun.eq(lock.overrun),
        ]
        wiring.connect(m, lock.pacing, wiring.flipped(self.pacing))


class VideoOutput(wiring.Component):
    """Turns the beats on `i` into video on `o`, one a clock, `latency` clocks later.

    Pixels are zero outside DE. `hsync` and `vsync` only pass through.
    """

    def __init__(self, taken: data.Layout, fields: Fields, lanes: int) -> None:
        # A picture's pins lie far apart, so what blanks them must come straight from a register.
        self._fields, self.latency = fields, 1 + ("r" in fields and "real" in dict(taken))
        syncs = {"hsync": In(1), "vsync": In(1)}
        super().__init__({"i": In(free_running(taken)), "o": Out(video(fields, lanes)), **syncs})

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        shown = i.valid & i.p.real if "real" in fields_of(i) else i.valid
        shown = delayed(m, shown, self.latency - 1, "shown", reset=True)
        m.d.comb += o.de.eq(delayed(m, shown, 1, "de", reset=True))
        passes = shown & ~ResetSignal()  # as a gate, or Yosys would make all of it a slow reset
        for name in self._fields:
            pixel = delayed(m, i.p[name], self.latency - 1, f"{name}_early")
            m.d.comb += o[name].eq(delayed(m, pixel & passes.as_signed(), 1, name))
        m.d.comb += [o.hsync.eq(self.hsync), o.vsync.eq(self.vsync)]
        return m
