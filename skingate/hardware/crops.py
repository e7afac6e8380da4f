"""A crop of a camera's frame, held against the software model."""

from dataclasses import dataclass, field, fields, replace

import numpy as np

from ..boards.pixel_words import from_words
from ..golden import Pipeline
from ..golden.pipeline import Run
from ..software.reach import mask_only, reach
from .comparison import Comparison, first_difference


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The pixels that a board saw at `corner` of one frame, in R, G, B order, and its `mask`.

    `comparison` covers the `pixels` whose neighbourhood lies in the crop; elsewhere its software
    side repeats the hardware's. It is None if a crop cannot be checked at all.
    """

    corner: tuple[int, int]
    rgb: np.ndarray = field(repr=False)
    mask: np.ndarray = field(repr=False)
    pixels: int = 0
    comparison: Comparison | None = None


class _OnWords(Pipeline):
    """Takes a camera's 16-bit pixels, as the way back from RGB would not give the same YCbCr."""

    def encode(self, rgb: np.ndarray) -> dict[str, np.ndarray]:
        return from_words(rgb, self.input)


def check(
    pipeline: Pipeline, taken: Snapshot, size: tuple[int, int], words: np.ndarray | None = None
) -> Snapshot:
    """Compare a crop from a frame of `size`. At the frame's own edges, no pixel is left out.

    A pipeline whose input is not RGB888 gets the camera's own `words`.
    """
    if (margin := reach(pipeline)) is None:
        return taken
    spans = (
        slice(margin * (start > 0), max(0, length - margin * (start + length < side)))
        for start, length, side in zip(
            taken.corner[::-1], taken.mask.shape, size[::-1], strict=True
        )
    )
    whole = np.zeros_like(taken.mask)
    whole[tuple(spans)] = True
    if not whole.any():
        return taken
    pipeline, given = mask_only(pipeline), taken.rgb
    if words is not None and pipeline.input != "rgb888":
        pipeline, given = _OnWords(*(getattr(pipeline, f.name) for f in fields(pipeline))), words
    planes = Run(pipeline).step(given)
    software = np.where(whole, planes["skin"].view(bool), taken.mask)
    difference = taken.mask != software
    mismatches, first = int(difference.sum()), first_difference(taken.rgb, taken.mask, software)
    comparison = Comparison(taken.mask, software, difference, mismatches, 0, first, planes)
    return replace(taken, pixels=int(whole.sum()), comparison=comparison)
