"""Pictures in which even one wrong pixel can be seen."""

from dataclasses import dataclass

import numpy as np
from PIL import ImageDraw

from ..hardware.comparison import Comparison
from ..software.views import WRONG, difference_view, first_set
from ..support.pictures import data_address, to_image
from .panels import Panel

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
    x, y = first_set(comparison.difference)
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
    title = "Difference in red, the first ringed" if difference.any() else "Difference: none"
    return Panel(title, data_address(difference_view(difference), "PNG"))


def _magnified(pixels: np.ndarray, x: int, y: int) -> str:
    top, left = (
        max(0, min(at - _CROP // 2, side - _CROP))
        for at, side in zip((y, x), pixels.shape[:2], strict=True)
    )
    crop = pixels[top : top + _CROP, left : left + _CROP]
    image = to_image(crop.repeat(_ZOOM, 0).repeat(_ZOOM, 1)).convert("RGB")
    x0, y0 = (x - left) * _ZOOM, (y - top) * _ZOOM
    outline = x0 - 4, y0 - 4, x0 + _ZOOM + 3, y0 + _ZOOM + 3
    ImageDraw.Draw(image).rectangle(outline, outline=WRONG, width=5)
    return data_address(image, "PNG")
