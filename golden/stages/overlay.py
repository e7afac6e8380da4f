"""The picture, with its skin tinted and the boxes of the frame before drawn on it."""

from collections.abc import Iterable
from heapq import nlargest
from typing import Any

import numpy as np

from .effects import OnPicture, Tint
from .region import MOST_REGIONS, Region
from .stage import Phase, Planes, Stage

# By id. The camera design's screen has 3 bits a channel, which give these levels exactly.
BOX_COLOURS = (
    (0, 255, 0),
    (255, 255, 0),
    (0, 255, 255),
    (255, 0, 0),
    (0, 146, 255),
    (255, 146, 0),
    (146, 0, 255),
    (0, 0, 255),
)


def box_colour(region: Region) -> tuple[int, int, int]:
    return BOX_COLOURS[getattr(region, "id", 0) % len(BOX_COLOURS)]


def to_draw(regions: Iterable[Region]) -> list[Region]:
    """The top one comes first. Tracked regions are already the largest, in order."""
    if (regions := list(regions)) and hasattr(regions[0], "id"):
        return regions
    # Two that shared y0, x0 and x1 would cross, so no tie is left.
    return nlargest(MOST_REGIONS, regions, lambda each: (each.area, each.y0, each.x0, each.x1))


class Overlay(Stage):
    name, phase = "overlay", Phase.PICTURE
    remembers = needs_a_frame_first = True

    def parts(self, threshold: int) -> tuple[Stage, ...]:
        return Tint(), Boxes()


class Boxes(OnPicture):
    name, remembers = "boxes", True

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        picture = draw_boxes([planes[name] for name in "rgb"], memory.get("boxes", []))
        memory["boxes"] = to_draw(planes["regions"])
        return dict(zip("rgb", picture, strict=True))


def draw_boxes(channels: Iterable[np.ndarray], boxes: list[Region]) -> list[np.ndarray]:
    picture = [each.copy() for each in channels]
    for box in reversed(boxes):
        x0, y0, x1, y1, *_ = box
        across, down = slice(x0, x1 + 1), slice(y0, y1 + 1)  # as the frame may have shrunk
        for plane, level in zip(picture, box_colour(box), strict=True):
            plane[y0 : y0 + 1, across] = plane[y1 : y1 + 1, across] = level
            plane[down, x0 : x0 + 1] = plane[down, x1 : x1 + 1] = level
    return picture
