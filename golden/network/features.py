"""The network's input features: a few small numbers for each pixel, averaged over cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...support.errors import InputError
from ..pixels import Pixels
from ..table import Axis, Table, address

CELL_BITS = 3
CELL = 1 << CELL_BITS  # pixels along a cell's side
FEATURES = 8  # in a cell; those that a network leaves out are zero
FARTHEST_CONTRAST = 2


@dataclass(frozen=True)
class Contrast:
    """How far a pixel's luma is from that `up` lines above, or `left` pixels before.

    It counts in units of `step`, up to the most that `bits` hold. Edge pixels repeat outward.
    """

    up: int = 0
    left: int = 0
    bits: int = 4
    step: int = 1

    def __post_init__(self) -> None:
        if min(self.up, self.left) != 0 or not 1 <= self.up + self.left <= FARTHEST_CONTRAST:
            raise InputError(f"a contrast looks either up or left, by 1 to {FARTHEST_CONTRAST}")
        if not 1 <= self.bits <= 8 or self.step not in (1, 2, 4, 8, 16, 32):
            raise InputError("a contrast has 1 to 8 bits, and a step of 1, 2, 4, 8, 16 or 32")

    def of(self, luma: np.ndarray) -> np.ndarray:
        height, width = luma.shape
        other = np.pad(luma, ((self.up, 0), (self.left, 0)), "edge")[:height, :width]
        return np.minimum(abs(luma.astype(np.int16) - other) // self.step, (1 << self.bits) - 1)


Feature = Table | Axis | Contrast


def bits_of(feature: Feature) -> int:
    return feature.score_bits if isinstance(feature, Table) else feature.bits


def measure(feature: Feature, pixels: Pixels) -> np.ndarray:
    match feature:
        case Table():
            return feature.levels.take(address(feature.axes, pixels))
        case Axis():
            return feature.bin_of(pixels[feature.channel])
    return feature.of(pixels["y"])


def cell_means(planes: Sequence[np.ndarray], features: Sequence[Feature], bits: int) -> np.ndarray:
    """Each whole cell's means, scaled to `bits`, as rows x columns x FEATURES.

    Pixels right of and below the last whole cell belong to none. A side that is shorter than a
    cell is filled up with zeros.
    """
    rows, columns = (max(1, side // CELL) for side in planes[0].shape)
    cells = np.zeros((rows, columns, FEATURES), np.uint8)
    for at, (plane, feature) in enumerate(zip(planes, features, strict=True)):
        whole = np.pad(plane, [(0, max(0, CELL - side)) for side in plane.shape])
        bands = whole[: rows * CELL, : columns * CELL].reshape(rows, CELL, -1).sum(1, np.int32)
        sums = bands.reshape(rows, columns, CELL).sum(2)
        cells[..., at] = sums << bits >> 2 * CELL_BITS + bits_of(feature)
    return cells
