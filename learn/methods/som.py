"""A self-organising map of both classes, whose nodes vote."""

import math

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from ..counts import ColourCounts
from ..method import ColourFunction, Settings
from .common import components
from .sample import Sample

_ROUNDS = 20


def som(counts: ColourCounts, settings: Settings) -> ColourFunction:
    side = math.ceil(math.sqrt(components(settings, 576, 4096)))
    sample = Sample(counts, settings, 200_000)
    nodes = sample.random.choice(sample.points, side * side)
    for at, reach in enumerate(np.geomspace(side / 3, 0.25, _ROUNDS)):
        nodes = _organised(nodes, sample.points[at::_ROUNDS], side, reach)
    tree = KDTree(nodes)
    winners = tree.query(sample.points)[1]
    votes = np.bincount(winners, minlength=len(nodes))
    probability = np.bincount(winners, sample.is_skin, len(nodes)) / (votes + 1)
    return sample.posterior(lambda points: probability[tree.query(points)[1]])


def _organised(nodes: np.ndarray, points: np.ndarray, side: int, reach: float) -> np.ndarray:
    """Kohonen's batch rule: a node moves to the mean of what it and its neighbours win."""
    winners = KDTree(nodes).query(points)[1]

    def nearby(values: np.ndarray) -> np.ndarray:
        won = np.bincount(winners, values, len(nodes)).reshape(side, side)
        return gaussian_filter(won, reach, mode="constant").reshape(-1, 1)

    weights = nearby(np.ones(len(points)))
    sums = np.hstack([nearby(channel) for channel in points.T])
    return np.divide(sums, weights, out=nodes.copy(), where=weights > 0)
