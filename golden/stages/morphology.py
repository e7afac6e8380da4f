"""Cleaning a mask: OpenCV's erosion, dilation, opening and closing, and a majority vote."""

import re
from dataclasses import dataclass
from functools import reduce
from math import sqrt
from typing import Any, ClassVar, Self

import numpy as np

from ...support.errors import InputError
from .repeated import MOST_STEPS
from .stage import Phase, Planes, Stage
from .window import LARGEST_WINDOW, Windowed, reduced


class OnMask(Windowed):
    phase, reads, writes = Phase.MASK, ("skin",), {"skin": 1}


class Majority(OnMask):
    name = "majority"

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        votes = reduced(planes["skin"], self.size, np.add)
        return {"skin": (votes > self.size**2 // 2).view(np.uint8)}


@dataclass(frozen=True)
class Morphology(OnMask):
    """A kernel as OpenCV makes it. Its anchor is at `radius`, which is off centre in an even one.

    With either shape, repeating the edge pixel gives the same as OpenCV's default border.
    """

    is_ellipse: bool = False
    iterations: int = 1

    def __post_init__(self) -> None:
        self._check_ranges(size=(2, LARGEST_WINDOW), iterations=(1, MOST_STEPS))

    @classmethod
    def parse(cls, arguments: list[str]) -> Self:
        number = "(?::([0-9]{1,9}))?"
        if not (form := re.fullmatch(f"{number}(:ellipse)?{number}", ":".join(["", *arguments]))):
            raise InputError(f"write the stage as {cls.name}[:SIZE][:ellipse][:ITERATIONS]")
        return cls(int(form[1] or cls.size), bool(form[2]), int(form[3] or 1))

    @property
    def arguments(self) -> list[Any]:
        repeats = [self.iterations] * (self.iterations > 1)
        return [self.size, *["ellipse"] * self.is_ellipse, *repeats]

    @property
    def kernel(self) -> np.ndarray:
        kernel, radius = np.ones((self.size, self.size), np.uint8), self.radius
        if self.is_ellipse:
            for row, cells in enumerate(kernel):
                half = round(sqrt(radius**2 - (row - radius) ** 2))
                cells[:] = abs(np.arange(self.size) - radius) <= half
        return kernel

    @property
    def columns(self) -> list[tuple[int, ...]]:
        """The rows that each of the kernel's columns covers. Equal columns share their work."""
        return [tuple(np.flatnonzero(each).tolist()) for each in self.kernel.T]

    def _each_iteration(self, *kinds: type[Morphology]) -> tuple[Stage, ...]:
        once = (kind(self.size, self.is_ellipse) for kind in kinds)
        return tuple(each for each in once for _ in range(self.iterations))


class Extremum(Morphology):
    """The least or the greatest value under the kernel."""

    combine: ClassVar[np.ufunc]

    def parts(self, threshold: int) -> tuple[Stage, ...]:
        return self._each_iteration(type(self))

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        height, width = planes["skin"].shape
        padded, columns = np.pad(planes["skin"], self.radius, "edge"), self.columns
        down = {
            rows: reduce(self.combine, (padded[at : at + height] for at in rows))
            for rows in set(columns)
        }
        across = (down[rows][:, at : at + width] for at, rows in enumerate(columns))
        return {"skin": reduce(self.combine, across)}


class Erode(Extremum):
    name, combine = "erode", np.minimum


class Dilate(Extremum):
    name, combine = "dilate", np.maximum


class Open(Morphology):
    name = "open"

    def parts(self, threshold: int) -> tuple[Stage, ...]:
        return self._each_iteration(Erode, Dilate)


class Close(Morphology):
    name = "close"

    def parts(self, threshold: int) -> tuple[Stage, ...]:
        return self._each_iteration(Dilate, Erode)
