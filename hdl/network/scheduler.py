# amaranth: UnusedElaboratable=no
"""Starts the processor's steps as rows of means arrive, and finishes each frame's context."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed


class Scheduler(wiring.Component):
    """Queues the rows of `row_pooled`, of which the pool holds `banks`, and runs a step for each.

    After `frame_ends` it runs `lag` + `rows_below` more steps on the last row, while the next
    frame's rows queue up. Before a step, `takes_row` moves on to the next row, and `frame_starts`
    marks a frame's first. `step_starts` is answered by `step_ends`.

    `has_room` says that another row may come. From a frame's end, `is_closing` is high until the
    next may come, and `is_finishing` from before that until its last step has ended.
    """

    row_pooled: In(1)
    frame_ends: In(1)
    rows_below: In(2)
    step_ends: In(1)
    takes_row: Out(1)
    frame_starts: Out(1)
    step_starts: Out(1)
    has_room: Out(1, init=1)
    is_closing: Out(1)
    is_finishing: Out(1)

    overhead = 6  # clocks from one step's end to the next's start

    def __init__(self, banks: int, lag: int) -> None:
        self._banks, self._lag = banks, lag
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        queued, left = Signal(range(self._banks)), Signal(range(self._lag + 3))
        has_rows = delayed(m, queued != 0, 1, "has_rows", reset=True)
        has_steps = delayed(m, left != 0, 1, "has_steps", reset=True)
        is_busy, is_new, has_ended = Signal(), Signal(init=1), Signal()
        goes, repeats, closes = Signal(), Signal(), Signal()
        rows_below = Signal.like(self.rows_below, reset_less=True)

        m.d.sync += [
            goes.eq(~is_busy & ~goes & (has_rows | has_steps)),
            is_busy.eq(goes | is_busy & ~self.step_ends),
            repeats.eq(goes & has_steps),
            self.takes_row.eq(goes & ~has_steps),
            self.frame_starts.eq(goes & ~has_steps & is_new),
            self.step_starts.eq(delayed(m, repeats | self.takes_row, 1, "soon", reset=True)),
            queued.eq(queued + self.row_pooled - self.takes_row),
            # A frame is closed once its last row has been taken.
            has_ended.eq(self.frame_ends | has_ended & ~closes),
            closes.eq(has_ended & ~has_rows & ~closes),
            is_new.eq(closes | is_new & ~self.frame_starts),
        ]
        with m.If(self.frame_ends):
            m.d.sync += rows_below.eq(self.rows_below)
        with m.If(closes):
            m.d.sync += left.eq(rows_below + self._lag)
        with m.Elif(repeats):
            m.d.sync += left.eq(left - 1)

        m.d.sync += [
            self.has_room.eq(queued < self._banks - 1),
            self.is_closing.eq(has_ended | delayed(m, has_ended, 2, "had_ended", reset=True)),
            self.is_finishing.eq(is_new & (has_steps | is_busy | goes)),
        ]
        return m
