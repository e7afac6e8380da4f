"""Kawulok's propagation from seeds, by shortest paths through probability, luma and hue."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..colour import HUE_STEPS
from .grow import SIDES
from .stage import Phase, Planes, Stage
from .window import neighbour

_LEAST_SEED = 0.1  # of the largest seed's area


@dataclass(frozen=True)
class Propagate(Stage):
    """The mean of the score and the nearness to a seed, which falls to 0 at a cost of `reach`.

    Seeds are the large blobs that score at least `seed`. No path enters a score below `floor`.
    """

    name, phase, software_only = "propagate", Phase.SCORE, True
    reads, writes = ("score", "y", "h"), {"score": 8}
    seed: int = 192
    floor: int = 80
    reach: int = 400

    def __post_init__(self) -> None:
        self._check_ranges(seed=(1, 255), floor=(0, 255), reach=(1, 9999))

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        from scipy.sparse.csgraph import dijkstra  # slow to load, and few pipelines need it

        score = planes["score"]
        passable = score >= min(self.floor, self.seed)
        nearness = np.zeros(score.shape, np.uint16)
        if len(seeds := np.flatnonzero(_large_blobs(score >= self.seed)[passable])):
            graph = _steps(planes, passable)
            costs = dijkstra(graph, indices=seeds, limit=self.reach, min_only=True)
            nearness[passable] = np.rint(255 * (1 - costs / self.reach).clip(0))
        return {"score": ((score + nearness) // 2).astype(np.uint8)}


def _large_blobs(mask: np.ndarray) -> np.ndarray:
    from scipy.ndimage import label

    labels, _ = label(mask)
    areas = np.bincount(labels[mask], minlength=1)
    return mask & (areas >= _LEAST_SEED * areas.max())[labels]


def _steps(planes: Planes, passable: np.ndarray) -> Any:
    """What each step between passable pixels costs: its change of colour, and up to twice that
    where it enters a low score. A step that is blocked leads back to its own pixel.
    """
    from scipy.sparse import csr_array

    luma, hue, score = (planes[name][passable].astype(np.int16) for name in ("y", "h", "score"))
    own = np.arange(len(score), dtype=np.int32)
    numbers = np.full(passable.shape, -1, np.int32)
    numbers[passable] = own
    ends = np.stack([neighbour(numbers, *side)[passable] for side in SIDES.values()], axis=1)
    ends = np.where(ends < 0, own[:, None], ends)
    turn = abs(hue[ends] - hue[:, None])
    change = 1 + abs(luma[ends] - luma[:, None]) + np.minimum(turn, HUE_STEPS - turn)
    costs = (2 - score / 255)[ends] * change
    starts = np.arange(0, ends.size + 1, len(SIDES), dtype=np.int32)
    return csr_array((costs.ravel(), ends.ravel(), starts), (len(own), len(own)))
