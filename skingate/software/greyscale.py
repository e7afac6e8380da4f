"""Mask stages in grey, which do the work of all 256 thresholds in one pass.

A pixel's level is the highest threshold at which it is skin. On levels, "and" is the minimum,
"or" is the maximum, and the majority is the median.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from ..golden.stages import Planes, Stage
from ..golden.stages.grow import LIKE, SIDES, Connectivity, Grow
from ..golden.stages.morphology import Close, Dilate, Erode, Majority, Morphology, Open
from ..golden.stages.window import neighbour


def _morphology(
    operation: int, stage: Morphology, levels: np.ndarray, planes: Planes
) -> np.ndarray:
    return cv2.morphologyEx(levels, operation, stage.kernel, iterations=stage.iterations)


def _majority(stage: Majority, levels: np.ndarray, planes: Planes) -> np.ndarray:
    return cv2.medianBlur(levels, stage.size)


def _grow(stage: Grow, levels: np.ndarray, planes: Planes) -> np.ndarray:
    # For each score, the highest threshold at which a pixel is still doubtful.
    lows = [stage.low_threshold(threshold) for threshold in range(256)]
    highest = (np.searchsorted(lows, np.arange(256), "right") - 1).astype(np.uint8)
    doubtful = cv2.LUT(planes["score"], highest)
    colours = {name: planes[name] for name in LIKE}
    alike = Connectivity().apply(colours | {"weak": np.ones_like(levels)}, {})
    connectivity = {offset: alike[side] * doubtful for side, offset in SIDES.items()}
    for _ in range(stage.steps):
        before = levels
        for offset, path in connectivity.items():
            levels = np.maximum(levels, np.minimum(path, neighbour(before, *offset)))
    return levels


GREYSCALE: dict[type[Stage], Callable[[Any, np.ndarray, Planes], np.ndarray]] = {
    Erode: partial(_morphology, cv2.MORPH_ERODE),
    Dilate: partial(_morphology, cv2.MORPH_DILATE),
    Open: partial(_morphology, cv2.MORPH_OPEN),
    Close: partial(_morphology, cv2.MORPH_CLOSE),
    Majority: _majority,
    Grow: _grow,
}
