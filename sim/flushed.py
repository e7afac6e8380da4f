"""The timing of a circuit with stages, whose answers come whole lines late."""

from collections.abc import Callable

import numpy as np

from ..hdl import Chain
from ..hdl.frames.blanking import Blanking
from .scoreboard import Mismatch, Scoreboard
from .simulator import Columns
from .traffic import Traffic, gaps


class PacedScoreboard(Scoreboard):
    """For `bare`. It sends with the idle clocks that the circuit states, plus the gaps of `busy`,
    and predicts the clock of every beat that leaves.
    """

    def __init__(
        self, traffic: Traffic, chain: Chain, cycle: int, busy: Callable[[int], np.ndarray]
    ) -> None:
        super().__init__(traffic, chain.latency, None, cycle)
        assert chain.blanking
        self._start = cycle
        times, is_last, sent, shown = _beats(traffic, chain.blanking, busy)
        self._sending = times[sent]
        times = times + chain.latency - chain.cascade.latency
        for each in chain.cascade.circuits:
            if each.waits_for_pairs:
                times[::2] = times[1::2] - 1
            times = _looking_ahead(times, is_last, each.lookahead) + each.latency - each.lookahead
        self._leaving = times[shown]

    def offers(self, clocks: int) -> np.ndarray:
        return self._column(self._sending, clocks)

    def _timing(self, seen: Columns, came: np.ndarray) -> tuple[np.ndarray, Columns]:
        leaving = self._column(self._leaving, len(came))
        return leaving, {"o_valid": leaving, "o_overrun": np.zeros_like(leaving)}

    def _column(self, times: np.ndarray, clocks: int) -> np.ndarray:
        now, column = self.cycle - self._start, np.zeros(clocks, np.uint8)
        column[times[slice(*np.searchsorted(times, [now, now + clocks]))] - now] = 1
        return column


class NetworkScoreboard(PacedScoreboard):
    """For a network on `bare`, whose flush lines go as fast as its layers allow.

    Beats leave in order, after their pixel came, and by the clock that the stated blanking gives.
    """

    def _timing(self, seen: Columns, came: np.ndarray) -> tuple[np.ndarray, Columns]:
        clocks = self.cycle - self._start + np.arange(len(came))
        gone = self.received + seen["o_valid"].cumsum(dtype=np.intp) - seen["o_valid"]
        may, must = (
            np.searchsorted(each, clocks, "right") > gone for each in (self._sending, self._leaving)
        )
        leaving = seen["o_valid"] & may | must
        return seen["o_valid"], {"o_valid": leaving, "o_overrun": np.zeros_like(leaving)}


class OrderedScoreboard(Scoreboard):
    """For streams with `ready`. Beats leave in order and after their pixel came, and a stalled one
    stays; the clock at which each leaves is the circuit's to choose.
    """

    _stalled = np.uint8(0)

    def _timing(self, seen: Columns, came: np.ndarray) -> tuple[np.ndarray, Columns]:
        leaving = seen["o_valid"] & seen["o_ready"]
        stalled = np.append(self._stalled, seen["o_valid"] ^ leaving)
        self._stalled = stalled[-1]
        inside = self.sent - self.received + (came - leaving).view(np.int8).cumsum() + leaving
        return leaving, {"o_valid": (seen["o_valid"] | stalled[:-1]) & (inside > 0)}

    def give_up(self) -> None:
        self.mismatches += 1
        hang = Mismatch(self.cycle, "o_valid", 1, 0, self.traffic.describe(self.received))
        self.first_mismatch = self.first_mismatch or hang


def _beats(
    traffic: Traffic, blanking: Blanking, busy: Callable[[int], np.ndarray]
) -> tuple[np.ndarray, ...]:
    """Each beat's clock, flush lines included, and whether it ends a line, is sent, and leaves."""
    frames, start = [], -1
    for frame, (height, beats) in zip(traffic.frames, traffic.shapes, strict=True):
        width = frame.shape[1]
        lines = blanking.lines_late(width)
        steps = np.ones((height + lines, beats), np.int64)
        steps[:height] = gaps(busy, height * beats).reshape(height, beats)
        idle = int(steps[height - 1, 1:].sum()) - beats + 1
        *pauses, last_pause = blanking.pauses_after_frame(width, idle)
        steps[1:height, 0] += blanking.idle_after_line(width)
        steps[height:, 0] += np.array(pauses, np.int64)
        times = start + steps.cumsum()
        start = times[-1] + last_pause
        at = np.arange(steps.size)
        frames.append((times, at % beats == beats - 1, at < height * beats, at >= lines * beats))
    return tuple(np.concatenate(each) for each in zip(*frames, strict=True))


def _looking_ahead(times: np.ndarray, is_last: np.ndarray, reach: int) -> np.ndarray:
    """When each beat has been followed by `reach` more of its line, or by clocks between lines."""
    if not reach:
        return times
    spans = np.where(
        is_last, np.minimum(np.diff(times, append=times[-1] + reach + 1), reach + 1), 1
    )
    first = spans.cumsum() - spans
    shifts = np.repeat(times - first, spans) + np.arange(spans.sum())
    return shifts[first + reach]
