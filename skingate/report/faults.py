"""Pictures in which even one wrong pixel can be seen."""

from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image, ImageDraw

from ..hardware.comparison import Comparison
from ..support.pictures import to_image
from .panels import Panel, data_address, shrinking

_WRONG, _HALO, _MARK = (255, 64, 80), (120, 24, 36), (255, 220, 0)
_CROP = 15  # pixels a side
_ZOOM = 24


@dataclass(frozen=True)
class Fault:
    """A frame's first wrong pixel, and the pixels around it."""

    x: int
    y: int
    rgb: tuple[int, ...]
    panels: list[Panel]


def first_fault(rgb: np.ndarray, comparison: Comparison) -> Fault | None:
    if not comparison.difference.any():
        return None
    x, y = _first(comparison.difference)
    values = [
        side[y, x].astype(int).tolist() for side in (comparison.hardware, comparison.software)
    ]
    # With --output picture, the two masks may agree where the colours do not.
    said = [f": {each}" if values[0] != values[1] else "" for each in values]
    panels = [
        Panel(f"Hardware{said[0]}", _magnified(comparison.hardware, x, y)),
        Panel(f"Software{said[1]}", _magnified(comparison.software, x, y)),
        Panel("Picture, magnified", _magnified(rgb, x, y)),
    ]
    return Fault(x, y, tuple(rgb[y, x].tolist()), panels)


def difference_panel(difference: np.ndarray) -> Panel:
    """Shrink by 'any' and not by the mean, under which one wrong pixel would fade away."""
    factor, shrunk = shrinking(difference), difference
    for axis in (0, 1):
        shrunk = np.logical_or.reduceat(shrunk, np.arange(0, shrunk.shape[axis], factor), axis)
    # The browser shrinks it again, so each wrong pixel gets a halo.
    reach, wrong = max(shrunk.shape) // 80, shrunk.astype(np.uint8)
    halo = cv2.dilate(wrong, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2))
    image = Image.fromarray(wrong + halo)
    image.putpalette((0, 0, 0, *_HALO, *_WRONG, *_MARK))
    if not shrunk.any():
        return Panel("Difference: none", data_address(image, "PNG"))
    x, y = (each // factor for each in _first(difference))
    radius = 5 * reach + 2
    ring = x - radius, y - radius, x + radius, y + radius
    ImageDraw.Draw(image).ellipse(ring, outline=3, width=max(1, reach * 3 // 2))
    image.paste(2, mask=Image.fromarray(shrunk))  # the ring hides no wrong pixel
    return Panel("Difference in red, the first ringed", data_address(image, "PNG"))


def _first(difference: np.ndarray) -> tuple[int, int]:
    y, x = divmod(int(difference.argmax()), difference.shape[1])
    return x, y


def _magnified(pixels: np.ndarray, x: int, y: int) -> str:
    top, left = (
        max(0, min(at - _CROP // 2, side - _CROP))
        for at, side in zip((y, x), pixels.shape[:2], strict=True)
    )
    crop = pixels[top : top + _CROP, left : left + _CROP]
    image = to_image(crop.repeat(_ZOOM, 0).repeat(_ZOOM, 1)).convert("RGB")
    x0, y0 = (x - left) * _ZOOM, (y - top) * _ZOOM
    outline = x0 - 4, y0 - 4, x0 + _ZOOM + 3, y0 + _ZOOM + 3
    ImageDraw.Draw(image).rectangle(outline, outline=_WRONG, width=5)
    return data_address(image, "PNG")
