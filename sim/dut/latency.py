"""Finds a module's latency from its results alone, even where they are partly wrong."""

import numpy as np

from ...support.correlation import best_lag
from .bench import LONGEST_LATENCY
from .capture import Capture

_MOST_BEATS = 1 << 18
_LONGEST_TAIL = 32  # registers that run freely, behind those that move only with a pixel


def delay_of(capture: Capture, role: str, expected: np.ndarray) -> tuple[int, float]:
    """The clocks by which an output follows its pixel. `expected` has its values by beat."""
    came = capture.came[: min(len(expected), _MOST_BEATS)]
    if not len(came):
        return 0, 0.0
    wanted, values = np.zeros(came[-1] - came[0] + 1), expected[: len(came)]
    wanted[came - came[0]] = values - values.mean()
    return best_lag(wanted, capture.column(role)[came[0] :], LONGEST_LATENCY)


def sampling_point(capture: Capture, expected: dict[str, np.ndarray]) -> tuple[int, int]:
    """For `Capture.sampled`. Registers may move at each clock, or only with each pixel."""
    came, found = capture.came, [(0.0, 0, 0)]
    has_gaps = len(came) and came[-1] - came[0] >= len(came)
    for role, values in expected.items() if len(came) else ():
        column, most = capture.column(role), max(0, len(came) - capture.count)
        tails = {*range(_LONGEST_TAIL), delay_of(capture, role, values)[0]} if has_gaps else {0}
        for clocks in tails:
            seen = column.take(came[: _MOST_BEATS + most] + clocks, mode="clip")
            beats, likeness = best_lag(values[:_MOST_BEATS], seen, most)
            found.append((round(likeness, 9), -beats, -clocks))
    _, beats, clocks = max(found)
    return -beats, -clocks
