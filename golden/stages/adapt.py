"""The trained score, plus an offset from a histogram of recent frames' confident pixels.

The histogram's axes are logarithms of the colour, less their means over the frame before. A change
of light multiplies each channel, so it moves no surface out of its bin, and each bin keeps the
verdict that its pixels had while the trained model still knew them.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .stage import Phase, Planes, Stage

LOG = tuple((max(x, 1) ** 64).bit_length() - 1 for x in range(256))  # 64 log2(x), rounded down
_LOG = np.array(LOG, np.int16)


class HistogramAxis(NamedTuple):
    """2^bits bins, each `step` wide, around 0. The outer bins take all that lies beyond."""

    weights: tuple[int, int, int]  # of the logarithms of R, G and B
    step: int
    bits: int


AXES = (
    HistogramAxis((1, -1, 0), 8, 4),
    HistogramAxis((0, 1, -1), 8, 4),
    HistogramAxis((0, 1, 0), 64, 2),
)
BINS = 1 << sum(axis.bits for axis in AXES)

LEVEL_STEP = 32  # what one level adds to the score
MOST_LEVEL = 6
SCENE_CUT = 8  # a jump in a mean colour ratio, of about 9%, that means a new scene
CHANGE = 2  # bits by which a bin's count must move to mean a new surface


class Adapt(Stage):
    name, phase, remembers = "adapt", Phase.SCORE, True

    def parts(self, threshold: int) -> tuple[Stage, ...]:
        return (HistogramOffset(sure_other=threshold // 2, sure_skin=(threshold + 256) // 2),)


@dataclass(frozen=True)
class HistogramOffset(Stage):
    """A pixel is confident if its blended score is below `sure_other`, or at least `sure_skin`."""

    name, phase, remembers = "adapt", Phase.SCORE, True
    reads, writes = ("r", "g", "b", "score"), {"score": 8}
    follows_threshold = True
    sure_other: int
    sure_skin: int

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        logs = [_LOG.take(planes[name]) for name in "rgb"]
        means = [int(each.sum(dtype=np.int64)) // each.size for each in logs]
        before = memory.get("means")
        memory["means"] = means
        if before is None:
            memory.update(_blank())
            return {"score": planes["score"]}
        bins = _bins([each - mean for each, mean in zip(logs, before, strict=True)])
        score = (
            (planes["score"] + LEVEL_STEP * memory["levels"].take(bins))
            .clip(0, 255)
            .astype(np.uint8)
        )
        moved = np.subtract(means, before)
        if abs(np.diff(moved)).max() >= SCENE_CUT:
            memory.update(_blank())
        else:
            self._learn(bins, score, memory)
        return {"score": score}

    def _learn(self, bins: np.ndarray, score: np.ndarray, memory: dict[str, Any]) -> None:
        """Move each bin's offset one level toward its confident pixels' majority, or zero it."""
        everyone, skin, other = (
            np.bincount(chosen.ravel(), minlength=BINS)
            for chosen in (bins, bins[score >= self.sure_skin], bins[score < self.sure_other])
        )
        levels = (memory["levels"] + np.sign(skin - other)).clip(-MOST_LEVEL, MOST_LEVEL)
        sizes = np.frexp(everyone)[1]  # each count's length in bits
        changed = abs(sizes - memory["sizes"]) >= CHANGE
        memory["levels"] = np.where(changed, 0, levels).astype(np.int16)
        memory["sizes"] = np.where(changed, sizes, memory["sizes"])


def _blank() -> dict[str, np.ndarray]:
    return {"levels": np.zeros(BINS, np.int16), "sizes": np.zeros(BINS, np.int16)}


def _bins(logs: list[np.ndarray]) -> np.ndarray:
    bins = np.zeros_like(logs[0])
    for weights, step, bits in AXES:
        along = sum(weight * each for weight, each in zip(weights, logs, strict=True) if weight)
        bins = bins << bits | np.clip(along // step + (1 << bits - 1), 0, (1 << bits) - 1)
    return bins
