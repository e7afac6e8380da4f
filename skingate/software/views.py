"""A frame's result, drawn for people."""

import math
from collections.abc import Iterable

import cv2
import numpy as np
from PIL import Image, ImageDraw

from ..golden.stages.overlay import box_colour
from ..golden.stages.region import Region
from .detection import Detection

_TINT = (0, 230, 160)
_BOX = (255, 220, 0)
WRONG, _HALO = (255, 64, 80), (120, 24, 36)
_LONGEST_SIDE = 720
_HEAT = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_INFERNO)[..., ::-1]
_TINTED = (np.arange(256)[:, None, None] * 0.55 + np.array(_TINT) * 0.45).astype(np.uint8)


def overlay(found: Detection) -> np.ndarray:
    """The picture with its skin tinted, and a box around each region; or what its stages draw."""
    if found.picture is not None:
        return found.picture
    return marked(found.rgb, found.mask, found.regions or (), 1 + min(found.mask.shape) // 480)


def marked(
    rgb: np.ndarray, mask: np.ndarray, boxes: Iterable[Region], thickness: int
) -> np.ndarray:
    drawn = rgb.copy()
    cv2.copyTo(cv2.LUT(drawn, _TINTED), mask.view(np.uint8), drawn)
    for box in reversed(list(boxes)):
        colour = box_colour(box) if hasattr(box, "id") else _BOX
        cv2.rectangle(drawn, (box.x0, box.y0), (box.x1, box.y1), colour, thickness)
    return drawn


def four_panels(found: Detection, overlaid: np.ndarray) -> np.ndarray:
    """Picture and likelihood above, mask and overlay below."""
    height, width = found.mask.shape
    sheet = np.empty((2 * height, 2 * width, 3), np.uint8)
    sheet[:height, :width], sheet[height:, width:] = found.rgb, overlaid
    cv2.applyColorMap(found.score, _HEAT, sheet[:height, width:])
    cv2.cvtColor(found.mask * np.uint8(255), cv2.COLOR_GRAY2RGB, sheet[height:, :width])
    return sheet


def shrinking(pixels: np.ndarray) -> int:
    """The factor by which a page shrinks a frame."""
    return math.ceil(max(pixels.shape[:2]) / _LONGEST_SIDE)


def difference_view(difference: np.ndarray) -> Image.Image:
    """Shrink by 'any' and not by the mean, under which one wrong pixel would fade away."""
    factor, shrunk = shrinking(difference), difference
    for axis in (0, 1):
        shrunk = np.logical_or.reduceat(shrunk, np.arange(0, shrunk.shape[axis], factor), axis)
    # The browser shrinks it again, so each wrong pixel gets a halo.
    reach, wrong = max(shrunk.shape) // 80, shrunk.astype(np.uint8)
    halo = cv2.dilate(wrong, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2))
    image = Image.fromarray(wrong + halo)
    image.putpalette((0, 0, 0, *_HALO, *WRONG, *_BOX))
    if not shrunk.any():
        return image
    x, y = (each // factor for each in first_set(difference))
    radius = 5 * reach + 2
    ring = x - radius, y - radius, x + radius, y + radius
    ImageDraw.Draw(image).ellipse(ring, outline=3, width=max(1, reach * 3 // 2))
    image.paste(2, mask=Image.fromarray(shrunk))  # the ring hides no wrong pixel
    return image


def first_set(difference: np.ndarray) -> tuple[int, int]:
    y, x = divmod(int(difference.argmax()), difference.shape[1])
    return x, y
