"""The posterior probability of skin, from a histogram of each class."""

import numpy as np
from scipy.ndimage import gaussian_filter

from ..counts import ColourCounts
from ..method import ColourFunction, Settings
from .grid import Grid

# The share of each cell's weight that smoothing spreads to its neighbours, by distance in cells.
_LOANS = {0.7: 0.05, 2.0: 0.002}
_BINS = {128: 3e6, 64: 1e5, 32: 0}  # bins an axis, and the skin pixels that they need
_PRIOR = 1e-5  # a uniform non-skin prior, as a share of the rarer class's weight


def bayes(counts: ColourCounts, settings: Settings) -> ColourFunction:
    """Smoothing fills an empty cell from its neighbours. One far from all data is not skin."""
    bins = next(bins for bins, pixels in _BINS.items() if counts.skin.sum() >= pixels)
    grid = Grid.chosen(settings, "ycbcr", bins)
    skin, other = (_smoothed(each) for each in grid.histograms(counts))
    prior = _PRIOR * min(skin.sum(), other.sum()) / skin.size
    return grid.look_up(skin / (skin + other + prior))


def _smoothed(histogram: np.ndarray) -> np.ndarray:
    loans = (share * gaussian_filter(histogram, reach) for reach, share in _LOANS.items())
    return sum(loans, histogram)
