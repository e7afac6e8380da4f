"""A region's record, with or without the sums of its colours and a track's id."""

from collections import namedtuple
from typing import NamedTuple

BOX = ("x0", "y0", "x1", "y1")
COLOUR_SUMS = ("sum_r", "sum_g", "sum_b")
TRACK_BITS = {"id": 8, "age": 8}
MOST_REGIONS = 16  # that are drawn, tracked, or kept for a processor


class Region(NamedTuple):
    """A box with inclusive corners, its skin pixels' count, and the sums of their x and y."""

    x0: int
    y0: int
    x1: int
    y1: int
    area: int
    sum_x: int
    sum_y: int

    @property
    def centroid(self) -> tuple[float, float]:
        return self.sum_x / self.area, self.sum_y / self.area


def _extended(*more: str) -> type[Region]:
    return namedtuple("Fields", (*Region._fields, *more))  # type: ignore[return-value]


class ColourRegion(_extended(*COLOUR_SUMS), Region):  # type: ignore[misc]
    @property
    def mean_rgb(self) -> tuple[float, float, float]:
        return self.sum_r / self.area, self.sum_g / self.area, self.sum_b / self.area


class TrackedRegion(_extended(*TRACK_BITS), Region):  # type: ignore[misc]
    pass


class TrackedColourRegion(_extended(*COLOUR_SUMS, *TRACK_BITS), ColourRegion):  # type: ignore[misc]
    pass


# By the number of their fields.
REGION_TYPES: dict[int, type[Region]] = {
    len(each._fields): each for each in (Region, ColourRegion, TrackedRegion, TrackedColourRegion)
}


def region_of(*values: int) -> Region:
    return REGION_TYPES[len(values)](*values)
