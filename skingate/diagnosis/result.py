"""Frames as some hardware gave them, beside golden's."""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from ..golden import Pipeline, Run
from ..golden.stages import Planes

TITLES = {"skin": "the mask", "score": "the score", "cb": "Cb", "cr": "Cr"}


class Finding(NamedTuple):
    """`fault` is a fixed name for scripts, and `text` is for people."""

    fault: str
    text: str


def title(name: str) -> str:
    return TITLES.get(name, name.upper())


def golden_frames(run: Run, output: str, frames: np.ndarray) -> tuple[Planes, Planes | None]:
    """Each field for all `frames`, and the last one's other planes if neighbours matter."""
    pipeline = run.pipeline
    if pipeline.is_per_pixel:
        return pipeline.predict(frames, output), None
    steps = [run.step(frame) for frame in frames]
    return {
        name: np.stack([each[name] for each in steps]) for name in pipeline.fields(output)
    }, steps[-1]


@dataclass(frozen=True, eq=False)
class Result:
    """`actual` and `expected` have each field as frames x height x width.

    An `undefined` pixel never came, or held X. Only the `counted` ones are evidence.
    `mistimed` has, by port, the pixels with a wrong sync or mark.
    """

    pipeline: Pipeline
    rgb: np.ndarray = field(repr=False)
    actual: Planes = field(repr=False)
    expected: Planes = field(repr=False)
    undefined: np.ndarray = field(repr=False)
    tolerance: int = 0
    mistimed: Planes = field(default_factory=dict, repr=False)
    counted: np.ndarray | None = field(default=None, repr=False)

    @cached_property
    def errors(self) -> Planes:
        """Each field's distance from golden, where it has a value."""
        return {
            name: (np.maximum(each, self.actual[name]) - np.minimum(each, self.actual[name]))
            * ~self.undefined
            for name, each in self.expected.items()
        }

    def wrong_in(self, name: str) -> np.ndarray:
        return (self.errors[name] > self.tolerance * (name != "skin")) | self.undefined

    @cached_property
    def wrong(self) -> np.ndarray:
        return reduce(np.logical_or, map(self.wrong_in, self.expected))

    @cached_property
    def mismatched(self) -> np.ndarray:
        """The pixels that are wrong or mistimed."""
        return reduce(np.logical_or, self.mistimed.values(), self.wrong)

    @property
    def judged(self) -> list[str]:
        """The fields that a diagnosis is about. Beside a mask, the picture only passes through."""
        return ["skin"] if "skin" in self.expected else list(self.expected)

    @property
    def radius(self) -> int:
        return self.pipeline.radius

    def inside(self, rows: int, columns: int) -> Result:
        return replace(self, counted=self.inner(rows, columns))

    def inner(self, rows: int, columns: int) -> np.ndarray:
        """The defined pixels whose windows lie that much further from the border."""
        rows, columns = rows + self.radius, columns + self.radius
        _, height, width = self.undefined.shape
        counted = np.zeros_like(self.undefined)
        counted[:, rows : height - rows, columns : max(0, width - columns)] = True
        return counted & ~self.undefined

    def band(self, pixels: int) -> tuple[int, slice]:
        """A frame and about so many pixels of its lines, where the most are wrong."""
        wrong = self.wrong if self.counted is None else self.wrong & self.counted
        by_line = np.count_nonzero(wrong, axis=2)
        frame, line = np.unravel_index(by_line.argmax(), by_line.shape)
        lines = max(pixels // wrong.shape[2], 32 + 6 * self.radius)
        top = max(0, min(int(line) - lines // 2, wrong.shape[1] - lines))
        return int(frame), slice(top, top + lines)
