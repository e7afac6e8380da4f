"""How long the processor takes, and so how fast a source may send."""

from dataclasses import dataclass
from functools import cache

from ...golden.network import CELL
from ..timing import Timing
from .geometry import cell_count, context_rows
from .layer_sequencer import LayerSequencer
from .plan import CLOCKS_PER_TERM, Plan
from .scheduler import Scheduler

_TO_SOURCE = 16  # clocks from a step's end until a line may start


@dataclass(frozen=True, eq=False)
class NetworkWorkload:
    """A `Workload`. The processor waits `pause` clocks after a layer, and `banks` rows can queue.

    The circuit itself tells when a line may come. These are upper bounds on that.
    """

    plan: Plan
    previous_frame: bool
    pause: int
    banks: int

    def lines(self, width: int) -> int:
        return 0 if self.previous_frame else self.plan.lines << self._halvings(width)

    def line_clocks(self, width: int) -> int:
        """A queue evens out the steps of a period. A frame's own context cannot wait for that."""
        steps = self._period(width)
        band = -(-sum(steps) // len(steps)) if self.previous_frame else max(steps) + _TO_SOURCE
        return -(-band // CELL >> self._halvings(width))

    def tail_clocks(self, width: int) -> int:
        """At a frame's end, up to a period's steps are queued, and the last rows follow those."""
        steps = self._period(width)
        periods = 1 + -(-(self.plan.lags[-1] + 3) // len(steps))
        return self.previous_frame * (periods * sum(steps) + _TO_SOURCE)

    def keeps_up(self, mode: Timing, lanes: int) -> bool:
        """It plays frames through the `Scheduler`, until one ends as the one before did."""
        (width, height), lag = mode.size, self.plan.lags[-1]
        line_clocks = mode.horizontal.total // lanes
        frame_clocks = line_clocks * mode.vertical.total
        halvings = self._halvings(width)
        rows, count = cell_count(height, halvings), lag + context_rows(height, halvings)
        lines = [min(height, (CELL * row + CELL - 1 << halvings) + 1) for row in range(rows)]
        pooled = [line * line_clocks for line in lines + [height] * (count - rows)]
        steps = [self._step(cell_count(width, halvings), each) for each in range(count)]
        free, before = 0, None
        while free != before:
            now = before = free
            for at, clocks in enumerate(steps):
                now = max(now, pooled[at])
                fills_queue = at + self.banks - 2
                taken_by = pooled[fills_queue] if fills_queue < rows else frame_clocks
                read_at = max(0, CELL * (at - lag) - CELL // 2 << halvings) * line_clocks
                if at < rows and now + _TO_SOURCE > taken_by:
                    return False
                now += clocks
                if now + _TO_SOURCE > frame_clocks + read_at:
                    return False
            free = max(0, now - frame_clocks)
        return True

    def _halvings(self, width: int) -> int:
        return self.plan.network.halvings(width)

    def _period(self, width: int) -> list[int]:
        columns, first = cell_count(width, self._halvings(width)), max(self.plan.lags)
        return [self._step(columns, first + at) for at in range(1 << self.plan.top_level)]

    @cache  # noqa: B019
    def _step(self, columns: int, step: int) -> int:
        clocks, plan = Scheduler.overhead, self.plan
        for layer, lag in zip(plan.network.layers, plan.lags[1:], strict=True):
            is_due = step >= lag and (step - lag) % (1 << layer.level) == 0
            work = CLOCKS_PER_TERM * plan.terms(layer) * plan.passes(layer.level, columns)
            clocks += LayerSequencer.overhead + is_due * (work + self.pause)
        return clocks
