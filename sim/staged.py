"""The timing of a circuit with stages, whose answers come whole lines late."""

from collections.abc import Callable

import numpy as np

from ..hdl.stages import Staged
from .scoreboard import Mismatch, Scoreboard
from .simulator import Columns
from .traffic import Traffic


class PacedScoreboard(Scoreboard):
    """For `bare`. It sends with the idle clocks that the circuit states, plus the gaps of `busy`,
    and predicts the clock of every beat that leaves.
    """

    def __init__(
        self, traffic: Traffic, circuit: Staged, cycle: int, busy: Callable[[int], np.ndarray]
    ) -> None:
        super().__init__(traffic, circuit.latency, None, cycle)
        self._start = cycle
        ticks, is_last, sent, shown = _ticks(traffic, circuit, busy)
        self._sending = ticks[sent] - 1
        for each in circuit.chain.circuits:
            ticks = _looking_ahead(ticks, is_last, each.lookahead) + each.latency - each.lookahead
        self._leaving = ticks[shown]

    def offers(self, clocks: int) -> np.ndarray:
        return self._column(self._sending, clocks)

    def _timing(self, seen: Columns, came: np.ndarray) -> tuple[np.ndarray, Columns]:
        leaving = self._column(self._leaving, len(came))
        return leaving, {"o_valid": leaving, "o_overrun": np.zeros_like(leaving)}

    def _column(self, times: np.ndarray, clocks: int) -> np.ndarray:
        now, column = self.cycle - self._start, np.zeros(clocks, np.uint8)
        column[times[slice(*np.searchsorted(times, [now, now + clocks]))] - now] = 1
        return column


class OrderedScoreboard(Scoreboard):
    """For streams with `ready`. Beats leave in order and after their pixel came, and a stalled one
    stays; the clock at which each leaves is the circuit's to choose.
    """

    _stalled = 0

    def _timing(self, seen: Columns, came: np.ndarray) -> tuple[np.ndarray, Columns]:
        leaving = seen["o_valid"] & seen["o_ready"]
        stalled = np.append(self._stalled, seen["o_valid"] ^ leaving).astype(np.uint8)
        self._stalled = stalled[-1]
        inside = self.sent - self.received + (came - leaving).view(np.int8).cumsum() + leaving
        return leaving, {"o_valid": (seen["o_valid"] | stalled[:-1]) & (inside > 0)}

    def give_up(self) -> None:
        self.mismatches += 1
        hang = Mismatch(self.cycle, "o_valid", 1, 0, self.traffic.describe(self.received))
        self.first_mismatch = self.first_mismatch or hang


def _ticks(
    traffic: Traffic, circuit: Staged, busy: Callable[[int], np.ndarray]
) -> tuple[np.ndarray, ...]:
    """Each tick's clock, and whether it ends a line, takes a beat, and gives one."""
    frames, start = [], 0
    for height, width in traffic.shapes:
        pace = circuit.pace.at(width)
        steps = np.ones((height + pace.lines, width), np.int64)
        steps[:height] = _gaps(busy, height * width).reshape(height, width)
        *rests, final_rest = pace.rests_after_frame(
            width, int(steps[height - 1, 1:].sum()) - width + 1
        )
        steps[1:height, 0] += pace.rest_after_line(width)
        steps[height:, 0] += np.array(rests, np.int64)
        times = start + steps.cumsum()
        start = times[-1] + final_rest
        at = np.arange(steps.size)
        frames.append(
            (times, at % width == width - 1, at < height * width, at >= pace.lines * width)
        )
    return tuple(np.concatenate(each) for each in zip(*frames, strict=True))


def _gaps(busy: Callable[[int], np.ndarray], count: int) -> np.ndarray:
    """The clocks from each of `count` beats to the next."""
    clocks = count
    while len(times := np.flatnonzero(busy(clocks))) < count:
        clocks *= 2
    return np.diff(times[:count], prepend=-1)


def _looking_ahead(ticks: np.ndarray, is_last: np.ndarray, reach: int) -> np.ndarray:
    """When each tick has been followed by `reach` more of its line, or by clocks between lines."""
    if not reach:
        return ticks
    spans = np.where(
        is_last, np.minimum(np.diff(ticks, append=ticks[-1] + reach + 1), reach + 1), 1
    )
    first = spans.cumsum() - spans
    shifts = np.repeat(ticks - first, spans) + np.arange(spans.sum())
    return shifts[first + reach]
