"""Short cuts for rules: OpenCV's `inRange` for plain bounds, and a memo of colours for the rest."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from ..golden import Rule
from ..golden.rule import OPENCV_ORDERS
from ..golden.rule.levels import LEVELS, gathered, single_channel_conditions
from .spaces import converted

_KEPT_RULES = 4  # a memo grows to 16 MB
_BATCH = 1 << 14  # new colours are scored together, as each call has a fixed cost
_KNOWN = 1  # set in each score of a memo, which starts as zeros
_BLOCK = 1 << 16  # pixels at a time, so that temporaries stay in the processor's cache


class Bounds(NamedTuple):
    """Inclusive, in OpenCV's order of the channels of `space`."""

    space: str
    low: tuple[int, ...]
    high: tuple[int, ...]

    def score(self, rgb: np.ndarray, out: np.ndarray) -> None:
        cv2.inRange(converted(rgb, self.space), self.low, self.high, out)


@lru_cache
def bounds_of(rule: Rule) -> Bounds | None:
    """None unless the rule is an `and` of ranges, each of one channel, and all in one space."""
    steps = rule.steps
    allowed, others = gathered(steps, len(steps) - 1, "and", single_channel_conditions(steps))
    space = next((s for s, names in OPENCV_ORDERS.items() if allowed.keys() <= {*names}), None)
    if others or not space:
        return None
    ranges = [LEVELS[allowed.get(name, slice(None))].tolist() for name in OPENCV_ORDERS[space]]
    if not all(each and each[-1] - each[0] < len(each) for each in ranges):
        return None
    return Bounds(space, *(tuple(each[end] for each in ranges) for end in (0, -1)))


def score_by_memo(
    rule: Rule, rgb: np.ndarray, out: np.ndarray, score: Callable[[np.ndarray], np.ndarray]
) -> None:
    """Only the colours that this rule has not met before go to `score`."""
    memo, rgba = _memo(rule), converted(rgb, "rgba")
    colours = rgba.view("<i4").ravel()
    found = out.reshape(-1, copy=False)
    missed = np.empty(0, np.intp)
    for start in range(0, len(colours), _BLOCK):
        block = slice(start, start + _BLOCK)
        known = memo.take(_places(colours[block]), out=found[block], mode="wrap")
        missed = np.append(missed, start + np.flatnonzero(known == 0))
        if len(missed) >= (_BATCH if block.stop < len(colours) else 1):
            new = colours[missed]
            memo[_places(new)] = found[missed] = (
                score(new.view(np.uint8).reshape(-1, 4)[:, :3]) | _KNOWN
            )
            missed = missed[:0]
    cv2.threshold(out, _KNOWN, 255, cv2.THRESH_BINARY, out)


def _places(rgba: np.ndarray) -> np.ndarray:
    places = rgba.astype(np.intp)
    places &= 0xFFFFFF
    return places


@lru_cache(_KEPT_RULES)
def _memo(rule: Rule) -> np.ndarray:
    return np.zeros(1 << 24, np.uint8)
