"""What a mask holds: one box around all skin, or its 8-connected regions."""

import re
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ...support.errors import InputError
from .region import MOST_REGIONS, REGION_TYPES, Region
from .stage import Phase, Planes, Stage


class Shape(NamedTuple):
    """Inclusive bounds in sixteenths: on a box's height over its width, and on its skin's share."""

    tallness: tuple[int, int]
    fill: tuple[int, int]

    def fits(self, width: Any, height: Any, area: Any, box: Any) -> Any:
        (flat, tall), (sparse, solid) = self
        upright = (16 * height >= flat * width) & (16 * height <= tall * width)
        return upright & (16 * area >= sparse * box) & (16 * area <= solid * box)


# A face is an upright oval with holes. A hand points any way, and its fingers leave gaps.
SHAPES = {"face": Shape((13, 36), (7, 15)), "hand": Shape((5, 48), (4, 12))}
_SHAPED_AREA = 256  # a smaller patch has no shape to speak of


class Finder(Stage):
    """A stage that reports `regions`, a list of Region."""

    phase = Phase.REGIONS
    reads: ClassVar[tuple[str, ...]] = ("skin",)


class Bbox(Finder):
    name = "bbox"

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        columns, rows = (planes["skin"].sum(axis, np.int32) for axis in (0, 1))
        xs, ys = np.flatnonzero(columns), np.flatnonzero(rows)
        if not len(xs):
            return {"regions": []}
        box = xs[0], ys[0], xs[-1], ys[-1], rows.sum(), xs @ columns[xs], ys @ rows[ys]
        return {"regions": [Region(*map(int, box))]}


@dataclass(frozen=True)
class Regions(Finder):
    """The regions of at least `min_area` pixels. `shape` names the shapes of which each must fit
    one, as in "face:hand". It also reports the `largest` 16, in that order.
    """

    name = "regions"
    min_area: int = 1
    shape: str = ""

    def __post_init__(self) -> None:
        if self.min_area < 1:
            raise InputError(f"a region's least area is 1 or more, not {self.min_area}")
        if unknown := [each for each in filter(None, self.shape.split(":")) if each not in SHAPES]:
            raise InputError(f"unknown shape {unknown[0]!r}: choose from {', '.join(SHAPES)}")

    @property
    def shapes(self) -> list[Shape]:
        return [SHAPES[each] for each in self.shape.split(":") if each]

    @classmethod
    def parse(cls, arguments: list[str]) -> Regions:
        form = re.fullmatch("(?::([0-9]{1,9}))?((?::[a-z]+)*)", ":".join(["", *arguments]))
        if not form:
            raise InputError("write the stage as regions[:MIN_AREA][:face][:hand][:rgb]")
        words = set(form[2].split(":")[1:])
        shape = ":".join(sorted(words - {"rgb"}))
        kind = ColourRegions if "rgb" in words else Regions
        return kind(int(form[1] or (_SHAPED_AREA if shape else 1)), shape)

    def __str__(self) -> str:
        return ":".join(filter(None, super().__str__().split(":")))

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        import cv2  # slow to load, and few pipelines need it

        _, labels, stats, centres = cv2.connectedComponentsWithStats(planes["skin"], connectivity=8)
        x, y, width, height, area = stats[1:].astype(np.int64).T
        sums = np.rint(centres[1:].T * area).astype(np.int64)  # exact while a sum is below 2^51
        keep = area >= self.min_area
        if self.shapes:
            keep &= np.any([s.fits(width, height, area, width * height) for s in self.shapes], 0)
        colours = self._colour_sums(planes, labels)
        table = np.stack([x, y, x + width - 1, y + height - 1, area, *sums, *colours], axis=1)[keep]
        regions = list(map(REGION_TYPES[table.shape[1]]._make, table.tolist()))
        ranks = _ranks(table, labels, np.flatnonzero(keep) + 1)
        return {"regions": regions, "largest": [regions[at] for at in ranks]}

    def _colour_sums(self, planes: Planes, labels: np.ndarray) -> list[np.ndarray]:
        return []


@dataclass(frozen=True)
class ColourRegions(Regions):
    """Regions that also have the sums of their pixels' R, G and B."""

    reads = ("skin", "r", "g", "b")
    sums: str = "rgb"

    def _colour_sums(self, planes: Planes, labels: np.ndarray) -> list[np.ndarray]:
        skin = planes["skin"].view(bool)
        owners = labels[skin]
        return [np.bincount(owners, planes[name][skin])[1:].astype(np.int64) for name in "rgb"]


def _ranks(table: np.ndarray, labels: np.ndarray, numbers: np.ndarray) -> list[int]:
    """The rows of the largest regions. Among equals, the one whose last pixel comes first wins."""
    y1, area = table[:, 3], table[:, 4]
    keys = y1 - area * len(labels)
    rivals = np.flatnonzero(keys <= np.sort(keys)[:MOST_REGIONS].max(initial=keys.min(initial=0)))

    def rank(at: int) -> tuple[Any, Any]:
        return keys[at], np.flatnonzero(labels[y1[at]] == numbers[at])[-1]

    return sorted(rivals.tolist(), key=rank)[:MOST_REGIONS]
