"""What the threshold slider shows of one frame: the whole pipeline's masks, at full size."""

from dataclasses import dataclass

import numpy as np

from ..golden.stages import Planes
from ..software.thresholds import LEVELS, Thresholds
from ..software.views import shrinking
from ..support.pictures import data_address, to_image

# Where each stop takes a rerun, a frame's reruns add up to about this many pixels.
_PICTURE_PIXELS, _VIDEO_PIXELS = 20_000_000, 5_000_000
_STEPS = (1, 2, 4, 8, 16, 32)
_BLOCK = 1 << 16  # bincount widens to 64 bits


@dataclass(frozen=True)
class Slider:
    levels: str  # a picture of the highest stop at which each pixel is skin, sampled without loss
    shares: dict[int, str]  # of skin in the whole frame, at each stop
    step: int


def slider(thresholds: Thresholds, rgb: np.ndarray, planes: Planes) -> Slider | None:
    """None if the page could not show the very masks that `detect` gives."""
    if not thresholds.is_known:
        return None
    if thresholds.is_one_pass:
        return _from_levels(thresholds.levels(planes), thresholds, 1)
    affordable = (_VIDEO_PIXELS if thresholds.in_video else _PICTURE_PIXELS) / (rgb.size // 3)
    step = next((each for each in _STEPS if LEVELS / each <= affordable), _STEPS[-1])
    stops = thresholds.spaced(step)
    passed: np.ndarray = np.zeros(rgb.shape[:2], np.uint8)  # how many stops after the first
    masks = thresholds.masks(rgb, stops)
    if not (before := next(masks)).all():
        return None
    for mask in masks:
        if (mask > before).any():  # levels can only hold masks that shrink as the threshold rises
            return None
        passed += mask
        before = mask
    return _from_levels(np.array(stops, np.uint8)[passed], thresholds, step)


def _from_levels(levels: np.ndarray, thresholds: Thresholds, step: int) -> Slider:
    blocks = np.array_split(levels.ravel(), levels.size // _BLOCK + 1)
    counts = np.sum([np.bincount(block, minlength=LEVELS) for block in blocks], axis=0)
    shares = {stop: f"{counts[stop:].sum() / levels.size:.1%}" for stop in thresholds.spaced(step)}
    factor = shrinking(levels)
    return Slider(data_address(to_image(levels[::factor, ::factor]), "PNG"), shares, step)
