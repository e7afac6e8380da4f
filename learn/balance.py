"""Weights for the groups of skin lightness, so that no group's recall lags far behind."""

import numpy as np

from .counts import ColourCounts

MOST_GAIN = 4.0  # larger gains cost too much overall F1
_TOLERANCE = 0.04  # how far a group's recall may lag before its weight rises
_ROUNDS = 40
_STEP = 2.0
_CELL_BITS = 5


def balanced(colours: np.ndarray, groups: np.ndarray, other: np.ndarray) -> ColourCounts:
    """`groups` has each group's counts as skin. All skin together weighs as much as before."""
    gains = _gains(colours, groups, other).astype(np.float32)
    skin = sum(gain * each.astype(np.float32) for gain, each in zip(gains, groups, strict=True))
    return ColourCounts(colours, np.asarray(skin), other)


def _gains(colours: np.ndarray, groups: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Fits a coarse Bayes table repeatedly, and raises the weight of groups with low recall.

    Equal totals are not enough: dark skin lies nearer to grey, so it is missed even when common.
    """
    side = 1 << _CELL_BITS
    cells = np.ravel_multi_index(tuple((colours >> 8 - _CELL_BITS).T), (side,) * 3)
    *by_group, rest = (np.bincount(cells, each, side**3) for each in (*groups, other))
    skin = np.array(by_group)
    totals, logs = skin.sum(axis=1), np.zeros(len(skin))
    for _ in range(_ROUNDS):
        gains = np.exp(logs) * totals.sum() / (np.exp(logs) @ totals)
        weighted = gains @ skin
        posterior = weighted / np.maximum(weighted + rest, 1e-9)
        cut, _ = ColourCounts(np.empty(0), weighted, rest).best_cut(posterior)
        found = skin @ (posterior >= cut)
        shortfall = (found.sum() / totals.sum() - found / np.maximum(totals, 1)) * (totals > 0)
        logs = (logs + _STEP * (shortfall - _TOLERANCE)).clip(0, np.log(MOST_GAIN))
    return gains
