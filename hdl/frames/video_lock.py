"""Whole frames and their flush lines, from DE and VSYNC."""

from typing import Any

from amaranth import Const, Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed, equal, load_enable, plus_one
from ..options import Options
from ..stage import PACING, marked_beat
from ..streams import free_running
from .blanking import Blanking, BlankingTimer
from .flywheel import Flywheel, SyncDelay
from .size import fixed_size

_LEAST_BITS = 12  # of a line's clocks: 1280x720p25 has 3,960


def longest_line(blanking: Blanking, options: Options) -> int:
    """The most clocks that a line may have, blanking included."""
    needed = options.line_beats + blanking.idle_after_line(options.frame[0])
    return 1 << max(_LEAST_BITS, (needed * 3 // 2).bit_length())


class VideoLock(wiring.Component):
    """Follows `de` and `vsync`, and gives each beat's marks on `o`, `latency` clocks later.

    The first line after a reset or an edge of `vsync` starts a frame. Flush lines follow it, where
    the next lines would be. `late_vsync` is `vsync`, as many lines and `vsync_clocks` later.

    Live video cannot wait for a frame to be mended. So a frame that has not the expected size,
    or lacks the `blanking`, is dropped: `restart` then holds the stages in reset until the next.
    With a `max_size`, the expected size is that of the frame before. `overrun` rises if blanking is
    too short or a frame too large, and falls once a frame follows a whole one.
    """

    latency = 7

    def __init__(self, blanking: Blanking, options: Options, vsync_clocks: int) -> None:
        self._blanking, self._options, self._vsync_clocks = blanking, options, vsync_clocks
        self._bits = (longest_line(blanking, options) - 1).bit_length()
        given = dict.fromkeys(("late_vsync", "overrun"), Out(1)) | {"pacing": Out(PACING)}
        marks = Out(free_running(marked_beat({}, options.lanes)))
        taken = {"de": In(1), "vsync": In(1)}
        super().__init__({**taken, **given, "restart": Out(1, init=1), "o": marks})

    def elaborate(self, platform: Any) -> Module:
        m, o, blanking = Module(), self.o, self._blanking
        m.submodules.flywheel = flywheel = Flywheel(self._bits)
        m.submodules.vsync = vsync = SyncDelay(self._bits, self._vsync_clocks, blanking.lines)
        timer = BlankingTimer(blanking, self._options)
        m.submodules.timer = ResetInserter(self.restart)(timer)
        de = [self.de]
        for clocks in range(1, self.latency + 1):
            de.append(delayed(m, de[-1], 1, f"de{clocks}"))

        # Two clocks after DE rises: where does the line lie in its frame?
        saw_vsync, is_top = Signal(init=1), Signal()
        m.d.sync += saw_vsync.eq((saw_vsync | vsync.edge) & ~flywheel.de_rose)
        m.d.sync += load_enable(flywheel.de_rose, is_top, saw_vsync | vsync.edge)
        new_line = delayed(m, flywheel.de_rose, 1, "new_line")
        y = Signal(range(self._options.frame[1] + 1), reset_less=True)
        with m.If(new_line):
            m.d.sync += y.eq(Mux(is_top, 0, plus_one(y)))
        last_x, last_y = self._size(m, timer, flywheel.x, y, de[5] & ~de[4], new_line & is_top)
        is_bottom = equal(m, y, last_y, "is_bottom")

        # Four clocks later it starts, or a flush line in its place.
        starts, is_real = flywheel.line_starts, de[6]
        top, real = Signal(reset_less=True), Signal(reset_less=True)
        with m.If(starts):
            m.d.sync += [real.eq(is_real), top.eq(is_top | ~is_real)]
        m.d.comb += [
            o.p.first.eq(delayed(m, starts & is_real & is_top, 1, "first")),
            o.p.last.eq(equal(m, flywheel.x, last_x, "last")),
            o.p.real.eq(real),
            o.p.top.eq(top),
            o.p.end.eq(o.p.last & is_bottom & real),
        ]
        if self._options.size:
            padding = fixed_size(self._options)["padding"]
            m.d.comb += o.p.padding.eq(Mux(o.p.last, padding, 0))

        is_early = starts & is_real & ~(timer.line_may_start & (timer.frame_may_start | ~is_top))
        is_cut_short = o.valid & real & ~de[7]
        runs_wide, runs_tall = de[7] & ~o.valid, new_line & ~is_top & is_bottom
        too_large = runs_wide | runs_tall
        if self._options.max_size:
            too_large = de[7] & equal(m, flywheel.x, self._options.line_beats, "too_wide")
            too_large |= starts & is_real & equal(m, y, self._options.frame[1], "too_tall")
        overruns = delayed(m, is_early | too_large, 1, "overruns")
        misfits = delayed(m, is_cut_short | runs_wide | runs_tall, 1, "misfits")
        goes_on = o.valid & ~o.p.last & ~misfits
        m.d.sync += o.valid.eq(Mux(starts, is_real | is_bottom & timer.flushing, goes_on))

        # After a frame that lacks lines, the stages are reset for one clock, and take the next.
        opens = new_line & is_top
        locked, follows_whole = Signal(), Signal()
        m.d.sync += [
            locked.eq(opens | locked & ~overruns & ~misfits),
            self.restart.eq(~locked | opens & ~is_bottom),
            follows_whole.eq(~self.restart & (follows_whole | opens)),
            self.overrun.eq(overruns & locked | self.overrun & ~(follows_whole & o.p.last)),
        ]
        m.d.comb += [
            flywheel.de.eq(self.de),
            flywheel.measures.eq(is_top),
            vsync.i.eq(self.vsync),
            vsync.period.eq(flywheel.period),
            timer.valid.eq(o.valid),
            timer.last.eq(o.p.last),
            timer.end.eq(o.p.end),
            self.late_vsync.eq(vsync.o),
        ]
        wiring.connect(m, timer.pacing, wiring.flipped(self.pacing))
        return m

    def _size(
        self, m: Module, timer: BlankingTimer, x: Value, y: Value, ends_line: Value, opens: Value
    ) -> tuple[Value, Value]:
        """The last column and line that are expected: fixed, or as they last came."""
        if self._options.size:
            return Const(self._options.line_beats - 1), Const(self._options.size[1] - 1)
        # No line is as long as this starts, so the first frame after a reset is only measured.
        last_x, last_y = Signal(len(x), init=(1 << len(x)) - 1), Signal(len(y), reset_less=True)
        with m.If(ends_line):
            m.d.sync += last_x.eq(x)
        with m.If(opens):
            m.d.sync += last_y.eq(y)
        m.d.comb += [timer.x_limit.eq(delayed(m, last_x - 1, 1, "x_limit")), timer.sized.eq(1)]
        return last_x, last_y
