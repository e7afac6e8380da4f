"""The screen in numpy, which the circuit's must equal."""

from collections.abc import Iterable

import numpy as np

from ...golden.stages import Planes
from ...golden.stages.effects import TINT
from ...golden.stages.overlay import draw_boxes, to_draw
from ...golden.stages.region import Region, region_of
from .look import (
    DITHER,
    GLYPHS,
    LABEL_SIZE,
    LEVELS,
    View,
    box_colours,
    pattern_cell,
    pattern_colours,
)


def pattern_picture(size: tuple[int, int]) -> np.ndarray:
    across, down = pattern_cell(size)
    return pattern_colours().repeat(down, 0).repeat(across, 1)[: size[1], : size[0]]


def screen_picture(
    rgb: np.ndarray,
    planes: Planes,
    boxes: Iterable[Region],
    view: View,
    threshold: int,
    is_tracked: bool = False,
) -> np.ndarray:
    """The screen for the frame `rgb`, of which a pipeline made `planes`.

    `boxes` are the regions of the frame before.
    """
    skin = planes["skin"][::2, ::2, None].astype(bool)
    if view is View.MASK:
        dots = np.where(skin, 255, 0).repeat(3, 2)
    elif view is View.LIKELIHOOD:
        dots = planes["score"][::2, ::2, None].repeat(3, 2)
    elif view is View.PICTURE:
        dots = _stored(rgb)
    else:
        dots = _stored(_outlined(rgb, boxes))
        is_outline = np.any(
            [(dots == each).all(2, keepdims=True) for each in box_colours(is_tracked)], 0
        )
        dots = np.where(skin & ~is_outline, dots // 2 + (np.array([*TINT.values()]) + 1) // 2, dots)
    label = np.hstack([GLYPHS[int(digit)] for digit in f"{threshold:03}"])
    dots[: LABEL_SIZE[1], : LABEL_SIZE[0]] = np.pad(label, [(0, 0), (0, 1)])[..., None] * 255
    return dots.astype(np.uint8).repeat(2, 0).repeat(2, 1)


def _stored(rgb: np.ndarray) -> np.ndarray:
    kept = rgb[::2, ::2].astype(int)
    rows, columns = np.indices(kept.shape[:2]) % len(DITHER)
    levels = (kept * LEVELS + np.array(DITHER)[rows, columns, None]) // 256
    return np.rint(levels * 255 / LEVELS).astype(int)


def _outlined(rgb: np.ndarray, boxes: Iterable[Region]) -> np.ndarray:
    """Each side moves to an even row or column, which the frame buffer keeps."""
    even = (region_of(*(side & ~1 for side in box[:4]), *box[4:]) for box in boxes)
    return np.dstack(draw_boxes(np.moveaxis(rgb, 2, 0), to_draw(even)))
