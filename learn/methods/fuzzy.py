"""Srisuk's fuzzy combination of the best chroma pairs.

The slides ("Probabilistic Formulation for Skin Detection") lack the equations. In this reading,
both classes have one prior, and the pairs whose 2-D histograms have the lowest Bayes error are
kept. A component's membership is P(skin | component) over its largest value, and its weight is 1 -
2e, where e is its own Bayes error. The score is the weighted mean of the memberships.
"""

import numpy as np

from ..counts import ColourCounts
from ..method import ColourFunction, Settings
from .common import BACKGROUND, components
from .grid import Grid

# `cbcr` stands for `ycbcr` and `yuv`, whose chroma differs from it only in scale.
_CANDIDATES = ("rg", "cbcr", "ycgcr", "yiq", "hsv", "tsl", "lab", "luv")


def fuzzy(counts: ColourCounts, settings: Settings) -> ColourFunction:
    kept = components(settings, 2, len(_CANDIDATES))
    bins = 128 if settings.bins is None else settings.bins
    pairs = [_Pair(counts, Grid(space, bins, chroma=True)) for space in _CANDIDATES]
    best = sorted(pairs, key=lambda pair: pair.error)[:kept]
    total = sum(pair.scores.max() for pair in best) or 1
    parts = [pair.grid.look_up(pair.scores) for pair in best]
    return lambda rgb: np.minimum(sum(part(rgb) for part in parts) / total, 1)


class _Pair:
    """A chroma pair: its Bayes `error`, and the weighted sum of its memberships as `scores`."""

    def __init__(self, counts: ColourCounts, grid: Grid) -> None:
        skin, other = (each / each.sum() for each in grid.histograms(counts))
        self.grid, self.error = grid, _error(skin, other)
        first, second = (_weighted(skin.sum(axis), other.sum(axis)) for axis in (1, 0))
        self.scores = np.add.outer(first, second)


def _error(skin: np.ndarray, other: np.ndarray) -> float:
    """The Bayes error with equal priors, from 0 to 1/2."""
    return np.minimum(skin, other).sum() / 2


def _weighted(skin: np.ndarray, other: np.ndarray) -> np.ndarray:
    """One component's membership function, times how much better it does than chance."""
    membership = skin / (skin + other + BACKGROUND * other.mean())
    return membership / membership.max() * max(1 - 2 * _error(skin, other), 0)
