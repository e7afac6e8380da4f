"""Jedynak, Zheng and Daoudi's first-order maximum-entropy model, by belief propagation.

The model keeps the statistics of single pixels, which the score stands for, and those of pairs of
neighbours: how often their labels agree, given how far apart their colours are.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .stage import Phase, Planes, Stage

# By `contrast`: the shares of pairs with no skin, one skin pixel, and two. From ECU's training set.
PAIRS = np.array(
    [
        [0.892, 0.0003, 0.1077],
        [0.8122, 0.0007, 0.187],
        [0.7747, 0.0017, 0.2237],
        [0.7963, 0.0038, 0.1999],
        [0.8464, 0.0081, 0.1455],
        [0.8866, 0.0175, 0.0959],
        [0.9083, 0.0391, 0.0526],
        [0.9246, 0.0605, 0.0149],
        [0.9617, 0.0371, 0.0012],
    ],
    np.float32,
)
SKIN = 0.17  # the share of single pixels
_SOFTNESS = 8  # beliefs are far surer than scores, so their log-odds are divided by this


@dataclass(frozen=True)
class MaxEnt(Stage):
    """`steps` rounds of messages between neighbours. A score of `even` stands for even odds."""

    name, phase, software_only = "maxent", Phase.SCORE, True
    reads, writes = ("score", "y", "cb", "cr"), {"score": 8}
    steps: int = 32
    even: int = 240

    def __post_init__(self) -> None:
        self._check_ranges(steps=(1, 64), even=(1, 254))

    @property
    def radius(self) -> int:
        return self.steps

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        odds = np.arange(0.5, 256, dtype=np.float32) / np.arange(255.5, 0, -1, dtype=np.float32)
        belief = own = (odds / odds[self.even])[planes["score"]]
        edges = [_Edges(planes, axis) for axis in (0, 1)]
        for _ in range(self.steps):
            before, belief = belief, own.copy()
            for each in edges:
                each.send(before, belief)
        softened = belief ** (1 / _SOFTNESS)
        return {"score": (256 * softened / (1 + softened)).astype(np.uint8)}


def ends(axis: int) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """The first and the second pixel of every pair along an axis."""
    return (np.s_[:-1, :], np.s_[1:, :]) if axis == 0 else (np.s_[:, :-1], np.s_[:, 1:])


def contrast(planes: Planes, axis: int) -> np.ndarray:
    """The length in bits of each pair's difference in Y, Cb and Cr together."""
    gaps = (abs(np.diff(planes[name].astype(np.int16), axis=axis)) for name in ("y", "cb", "cr"))
    return np.frexp(sum(gaps))[1].clip(max=len(PAIRS) - 1)


class _Edges:
    """The messages that pass along one axis, each way, as odds of skin."""

    def __init__(self, planes: Planes, axis: int) -> None:
        neither, one, both = PAIRS.T
        # A potential is a pair's share, over the share that independent labels would give it.
        unlike = one / 2 / (SKIN * (1 - SKIN))
        bins, self._ends = contrast(planes, axis), ends(axis)
        self._both = (both / SKIN**2 / unlike)[bins]
        self._neither = (neither / (1 - SKIN) ** 2 / unlike)[bins]
        self._forward = self._back = np.ones(bins.shape, np.float32)

    def send(self, before: np.ndarray, belief: np.ndarray) -> None:
        first, second = self._ends
        others = before[first] / self._back, before[second] / self._forward
        self._forward, self._back = ((self._both * x + 1) / (x + self._neither) for x in others)
        belief[second] *= self._forward
        belief[first] *= self._back
