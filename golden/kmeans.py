"""Buza, Akagic and Omanovic's unsupervised method.

The paper gives no constants. In this reading, the pixels under the highest peak of the histograms
of hue, Cb and Cr are a rough mask. k-means then clusters all pixels by colour, position and that
mask, and a cluster is skin if most of it lies in the rough mask.
"""

from dataclasses import dataclass

import numpy as np

from ..support.errors import InputError
from .colour import check_standard
from .pixels import Pixels

# Where each channel's peak is looked for. Hue is turned by half a circle, so that red is at 90.
WINDOWS = {"h": (82, 112), "cb": (77, 127), "cr": (137, 177)}
FOOT = 1 / 16  # a peak ends where the histogram falls below this share of its height
POSITION, ROUGH = 24, 64  # the scales of the position and rough-mask features, in colour levels
CLUSTERS = 3
_SAMPLE = 1 << 14
_BLOCK = 1 << 16


@dataclass(frozen=True)
class KMeans:
    """Scores 255 in the skin cluster of a whole frame, and 0 elsewhere."""

    seed: int = 0
    standard: str = "opencv"

    def __post_init__(self) -> None:
        check_standard(self.standard)
        if not 0 <= self.seed < 1 << 31:
            raise InputError(f"the seed is a whole number from 0 to 2^31 - 1, not {self.seed}")

    def score(self, pixels: Pixels) -> np.ndarray:
        colour = {name: pixels[name].ravel() for name in WINDOWS}
        colour["h"] = ((np.arange(256) + 90) % 180).astype(np.uint8)[colour["h"]]
        rough, (height, width) = _rough_mask(colour), pixels.shape

        def features(at: np.ndarray) -> np.ndarray:
            place = [at // width * (POSITION / height), at % width * (POSITION / width)]
            columns = [*(each[at] for each in colour.values()), *place, rough[at] * ROUGH]
            return np.stack(columns, axis=1, dtype=np.float32)

        skin = rough.copy()
        if rough.size > CLUSTERS:
            random = np.random.default_rng(self.seed)
            sample = random.choice(rough.size, min(rough.size, _SAMPLE), replace=False)
            centres = _centres(features(sample), self.seed)
            is_skin = centres[:, -1] > ROUGH / 2
            for start in range(0, rough.size, _BLOCK):
                at = np.arange(start, min(start + _BLOCK, rough.size))
                distances = (centres**2).sum(axis=1) - 2 * features(at) @ centres.T
                skin[at] = is_skin[distances.argmin(axis=1)]
        return (skin * np.uint8(255)).reshape(height, width)


def _rough_mask(colour: dict[str, np.ndarray]) -> np.ndarray:
    """Pixels under the highest peak of every channel's histogram, within the windows."""
    inside = np.all([(lo <= colour[k]) & (colour[k] <= hi) for k, (lo, hi) in WINDOWS.items()], 0)
    rough = inside.copy()
    for channel in colour.values():
        heights = np.convolve(np.bincount(channel[inside], minlength=256), np.ones(5), "same")
        hills = np.cumsum(heights < heights.max() * FOOT)
        rough &= ((hills == hills[heights.argmax()]) & (heights >= heights.max() * FOOT))[channel]
    return rough


def _centres(features: np.ndarray, seed: int) -> np.ndarray:
    import cv2  # slow to load, and few pipelines need it

    cv2.setRNGSeed(seed)  # each thread has a generator of its own
    stop = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 30, 0.1)
    labels = np.zeros((len(features), 1), np.int32)
    return cv2.kmeans(features, CLUSTERS, labels, stop, 3, cv2.KMEANS_PP_CENTERS)[2]
