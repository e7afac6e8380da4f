"""The Cb/Cr plane: where a picture's colours lie, and where a detector draws its boundary.

Every grid here is 256 x 256, indexed [cr, cb], in OpenCV's full range.
"""

import functools
import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from PIL import Image

from ..golden import Pipeline, ycbcr
from ..software.views import WRONG
from ..support.pictures import data_address

LUMA_STEPS = 12
_HISTOGRAM_PIXELS = 600_000  # a larger picture is sampled on a regular grid


@dataclass(frozen=True)
class Boundary:
    """The chroma that is skin at some brightness, and the chroma that is skin at most."""

    some: np.ndarray
    most: np.ndarray
    depends_on_luma: bool


@dataclass(frozen=True)
class Plot:
    """A histogram as a picture, and the square of the plane that is worth showing."""

    address: str
    cb: int  # the square's low corner
    cr: int
    span: int


def boundary(pipeline: Pipeline) -> Boundary:
    """Find the boundary by asking the detector, so that any detector by colour has one."""
    colours = _colours()
    _, cb, cr = ycbcr(colours)
    cells = _cells(cb, cr)
    skin = replace(pipeline, input="rgb888", stages=()).mask(colours).ravel()
    inside, outside = _count(cells[skin]), _count(cells[~skin])
    return Boundary(inside > 0, inside > outside, bool((inside * outside).any()))


def histogram(rgb: np.ndarray) -> np.ndarray:
    step = math.ceil(math.sqrt(rgb.shape[0] * rgb.shape[1] / _HISTOGRAM_PIXELS))
    _, cb, cr = ycbcr(np.ascontiguousarray(rgb[::step, ::step]))
    return _count(_cells(cb, cr))


def plot(counts: np.ndarray, bounds: Boundary | None) -> Plot:
    """Draw each chroma in its own colour, and the more solid the more pixels have it."""
    weight = np.log1p(counts) / np.log1p(counts.max())
    alpha = np.where(counts, 50 + 205 * weight, 0)
    pixels = np.dstack([(170 + _chroma_offsets()).clip(0, 255), alpha]).astype(np.uint8)

    shown = counts > counts.max() / 2000  # stray colours would only shrink the rest
    if bounds:
        shown |= bounds.some
    cells = np.argwhere(shown)
    low, high = cells.min(axis=0), cells.max(axis=0)
    span = int(np.clip((high - low).max() + 16, 64, 256))
    cr, cb = ((low + high - span) // 2).clip(0, 256 - span).tolist()
    return Plot(data_address(Image.fromarray(pixels), "PNG"), cb, cr, span)


def error_plot(sent: np.ndarray, wrong: np.ndarray) -> Plot:
    """The colours that were sent in grey, and wrong ones in red, by their share."""
    share = np.sqrt(wrong / np.maximum(sent, 1))[..., None]
    pixels = np.where(wrong[..., None], (150, 20, 40) + share * (105, 60, 50), (70, 76, 88))
    alpha = 255 * (sent > 0)
    if np.count_nonzero(wrong) < 50:  # single cells would be overlooked
        halo = cv2.dilate((wrong > 0).view(np.uint8), np.ones((5, 5), np.uint8)) > 0
        pixels[halo], alpha[halo] = WRONG, 255
    image = Image.fromarray(np.dstack([pixels, alpha]).astype(np.uint8))
    return Plot(data_address(image, "PNG"), 0, 0, 256)


def outline(grid: np.ndarray) -> str:
    """An SVG path along every edge between a set cell and a clear one."""
    padded = np.pad(grid, 1)
    upright = np.argwhere(np.diff(padded, axis=1)[1:-1])
    level = np.argwhere(np.diff(padded, axis=0)[:, 1:-1])
    return "".join([f"M{x} {y}v1" for y, x in upright] + [f"M{x} {y}h1" for y, x in level])


def _cells(cb: np.ndarray, cr: np.ndarray) -> np.ndarray:
    return (cr.astype(np.intp) << 8 | cb).ravel()


def _count(cells: np.ndarray) -> np.ndarray:
    return np.bincount(cells, minlength=256 * 256).reshape(256, 256)


def _chroma_offsets() -> np.ndarray:
    """R - Y, G - Y and B - Y at each cell."""
    cr, cb = np.mgrid[-128:128, -128:128].astype(np.float32)
    return np.dstack([1.403 * cr, -0.714 * cr - 0.344 * cb, 1.773 * cb])


@functools.cache
def _colours() -> np.ndarray:
    """For each chroma that exists, RGB colours from its darkest to its brightest."""
    offsets = _chroma_offsets().reshape(-1, 3)
    darkest, brightest = -offsets.min(axis=1), 255 - offsets.max(axis=1)
    exists = darkest <= brightest
    lumas = np.linspace(np.ceil(darkest[exists]), np.floor(brightest[exists]), LUMA_STEPS).round()
    return (lumas[..., None] + offsets[exists]).round().clip(0, 255).astype(np.uint8)
