"""The bounds on a few quantised attributes that give the best F1."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ..counts import ColourCounts
from .grid import histograms

LEVELS = 256
Interval = tuple[int, int]  # the lowest and the highest level inside
OPEN = (0, LEVELS - 1)


def within(levels: Sequence[np.ndarray], bounds: Sequence[Interval]) -> np.ndarray:
    tests = [
        (low <= each) & (each <= high) for each, (low, high) in zip(levels, bounds, strict=True)
    ]
    return np.logical_and.reduce(tests)


def best_bounds(counts: ColourCounts, levels: Sequence[np.ndarray]) -> list[Interval]:
    """Exact for two attributes. For more, each pair is solved in turn until none improves."""
    pairs = list(combinations(range(len(levels)), 2))
    found = (_ascend(counts, levels, pairs[at:] + pairs[:at]) for at in range(len(pairs)))
    return max(found, key=lambda bounds: counts.f1(within(levels, bounds)))


def _ascend(
    counts: ColourCounts, levels: Sequence[np.ndarray], pairs: list[tuple[int, int]]
) -> list[Interval]:
    bounds, f1, before = [OPEN] * len(levels), 0.0, -1.0
    total = float(counts.skin.sum(dtype=np.float64))
    while f1 > before + 1e-5:
        before = f1
        for i, j in pairs:
            bounds[i] = bounds[j] = OPEN
            kept = within(levels, bounds)
            cells = levels[i][kept].astype(np.int32) * LEVELS + levels[j][kept]
            skin, other = histograms(cells, (LEVELS, LEVELS), counts.skin[kept], counts.other[kept])
            bounds[i], bounds[j], f1 = _best_rectangle(skin, other, total, f1)
    return bounds


def _best_rectangle(
    skin: np.ndarray, other: np.ndarray, total: float, f1: float
) -> tuple[Interval, Interval, float]:
    """Dinkelbach's method: F1 beats f where 2 skin - f (skin + other) adds up to over f total."""
    while True:
        # A slight cost for area picks the smallest of the rectangles that score alike.
        rows, columns = _heaviest(2 * skin - f1 * (skin + other) - total * 1e-11)
        inside = slice(rows[0], rows[1] + 1), slice(columns[0], columns[1] + 1)
        found = skin[inside].sum()
        before, f1 = f1, 2 * found / (found + other[inside].sum() + total)
        if f1 <= before + 1e-9:
            return rows, columns, f1


def _heaviest(gains: np.ndarray) -> tuple[Interval, Interval]:
    """The rectangle with the largest sum."""
    ends = np.pad(gains, ((0, 0), (1, 0))).cumsum(axis=1)
    found = []
    for top in range(len(gains)):
        strips = ends[top:].cumsum(axis=0)
        sums = strips[:, 1:] - np.minimum.accumulate(strips[:, :-1], axis=1)
        height, right = divmod(int(sums.argmax()), sums.shape[1])
        left = int(strips[height, : right + 1].argmin())
        found.append((sums[height, right], (top, top + height), (left, right)))
    return max(found)[1:]
