"""Bayesian networks, in which the class is a parent of every channel."""

from itertools import combinations

import numpy as np
from scipy.special import rel_entr

from ..counts import ColourCounts
from ..method import ColourFunction, Settings
from .common import BACKGROUND
from .grid import Grid

ChannelPair = tuple[int, int]


def naive_bayes(counts: ColourCounts, settings: Settings) -> ColourFunction:
    """Given the class, the channels are independent."""
    grid = Grid.chosen(settings, "hsv", 64)
    return _posterior(grid, *grid.histograms(counts), [])


def tan(counts: ColourCounts, settings: Settings) -> ColourFunction:
    """Tree-augmented: joins the channels with the most conditional mutual information."""
    grid = Grid.chosen(settings, "hsv", 64)
    skin, other = grid.histograms(counts)
    edges = sorted(
        combinations(range(skin.ndim), 2),
        key=lambda edge: -_information(skin, edge) - _information(other, edge),
    )
    # Any two edges among three channels make a tree, so the best two are Chow and Liu's.
    return _posterior(grid, skin, other, edges[: skin.ndim - 1])


def _marginal(histogram: np.ndarray, *kept: int) -> np.ndarray:
    dropped = tuple(axis for axis in range(histogram.ndim) if axis not in kept)
    return histogram.sum(axis=dropped, keepdims=True) / histogram.sum()


def _independent(histogram: np.ndarray, edge: ChannelPair) -> np.ndarray:
    return _marginal(histogram, edge[0]) * _marginal(histogram, edge[1])


def _information(histogram: np.ndarray, edge: ChannelPair) -> float:
    """Mutual information, times the weight of the class."""
    return (
        histogram.sum() * rel_entr(_marginal(histogram, *edge), _independent(histogram, edge)).sum()
    )


def _factored(histogram: np.ndarray, edges: list[ChannelPair]) -> np.ndarray:
    """The histogram, approximated by the network's factorisation."""
    joint = histogram.sum()
    for axis in range(histogram.ndim):
        joint = joint * _marginal(histogram, axis)
    for edge in edges:
        apart = _independent(histogram, edge)
        joint *= _marginal(histogram, *edge) / np.where(apart > 0, apart, 1)
    return joint


def _posterior(
    grid: Grid, skin: np.ndarray, other: np.ndarray, edges: list[ChannelPair]
) -> ColourFunction:
    skin, other = _factored(skin, edges), _factored(other, edges)
    return grid.look_up(skin / (skin + other + BACKGROUND * other.mean()))
