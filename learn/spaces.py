"""The colour spaces that a model can be fitted in. A table absorbs the conversion."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from ..golden.colour import HUE_STEPS, hsv, ycbcr
from ..support.errors import InputError

_LUMA = (0.299, 0.587, 0.114)
_CORNERS = np.array(list(product((0, 255), repeat=3)))


@dataclass(frozen=True)
class Space:
    """`lightness` is the index of the lightness channel, if the space has one."""

    channels: tuple[str, ...]
    from_rgb: Callable[[np.ndarray], np.ndarray]
    lightness: int | None = None


def _linear(*rows: tuple[float, float, float]) -> Callable[[np.ndarray], np.ndarray]:
    """Weighted sums of R, G and B, each stretched over the range that it can take."""
    matrix = np.array(rows).T
    corners = _CORNERS @ matrix
    low, span = corners.min(axis=0), np.ptp(corners, axis=0)
    return lambda rgb: (rgb @ matrix - low) / span


def _rg(rgb: np.ndarray) -> np.ndarray:
    total = rgb.sum(axis=1, keepdims=True, dtype=np.float32)
    return np.where(total > 0, rgb[:, :2] / np.maximum(total, 1), 1 / 3)


def _ycbcr(rgb: np.ndarray) -> np.ndarray:
    return np.stack(ycbcr(rgb), axis=1) / np.float32(255)


def _hsv(rgb: np.ndarray) -> np.ndarray:
    return np.stack(hsv(rgb), axis=1) / np.array([HUE_STEPS, 255, 255], np.float32)


def _tsl(rgb: np.ndarray) -> np.ndarray:
    """Tint is an angle about grey, with red at 1/2. Grey itself has 0."""
    r, g = (_rg(rgb) - np.float32(1 / 3)).T
    saturation = np.sqrt(9 / 5 * (r * r + g * g))
    tint = np.where(saturation > 0, 1 / 2 - np.arctan2(g, r) / (2 * np.pi), 0)
    return np.stack([tint, saturation, rgb @ np.array(_LUMA, np.float32) / 255], axis=1)


def _opencv(
    code: int, low: tuple[int, ...], span: tuple[int, ...]
) -> Callable[[np.ndarray], np.ndarray]:
    """The scaling of OpenCV's 8-bit form, without its rounding."""
    return lambda rgb: (cv2.cvtColor(rgb[None] / np.float32(255), code)[0] - low) / span


def _yuv(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb[None], cv2.COLOR_RGB2YUV)[0] / np.float32(255)


SPACES = {
    "rgb": Space(("r", "g", "b"), lambda rgb: rgb / np.float32(255)),
    "rg": Space(("r", "g"), _rg),
    "ycbcr": Space(("y", "cb", "cr"), _ycbcr, 0),
    "cbcr": Space(("cb", "cr"), lambda rgb: _ycbcr(rgb)[:, 1:]),
    "ycgcr": Space(
        ("y", "cg", "cr"), _linear(_LUMA, (-0.299, 0.413, -0.114), (0.701, -0.587, -0.114)), 0
    ),
    "yiq": Space(
        ("y", "i", "q"), _linear(_LUMA, (0.596, -0.274, -0.322), (0.211, -0.523, 0.312)), 0
    ),
    "yuv": Space(("y", "u", "v"), _yuv, 0),
    "hsv": Space(("h", "s", "v"), _hsv, 2),
    "tsl": Space(("t", "s", "l"), _tsl, 2),
    "lab": Space(("l", "a", "b"), _opencv(cv2.COLOR_RGB2Lab, (0, -128, -128), (100, 255, 255)), 0),
    "luv": Space(("l", "u", "v"), _opencv(cv2.COLOR_RGB2Luv, (0, -134, -140), (100, 354, 262)), 0),
}
_BLOCK = 1 << 16  # colours at a time, to keep the temporaries small


def space_named(name: str) -> Space:
    if name not in SPACES:
        raise InputError(f"unknown colour space {name!r}: choose from {', '.join(SPACES)}")
    return SPACES[name]


def convert(rgb: np.ndarray, space: str) -> np.ndarray:
    """From N x 3 uint8 RGB to N x k float32, with each channel scaled to lie from 0 to 1."""
    chosen = space_named(space)
    points = np.empty((len(rgb), len(chosen.channels)), np.float32)
    for start in range(0, len(rgb), _BLOCK):
        points[start : start + _BLOCK] = chosen.from_rgb(rgb[start : start + _BLOCK])
    return points.clip(0, 1, out=points)


def unwrapped(rgb: np.ndarray, space: str) -> np.ndarray:
    """As `convert`, but hue wraps at cyan instead of red, so that skin hues are contiguous."""
    points = convert(rgb, space)
    if space == "hsv":
        points[:, 0] = (points[:, 0] + 0.5) % 1
    return points
