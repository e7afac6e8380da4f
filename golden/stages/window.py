"""Neighbourhoods, under the one border rule: beyond the frame, the edge pixel repeats."""

from dataclasses import dataclass

import numpy as np

from ...support.errors import InputError
from .stage import Stage

LARGEST_WINDOW = 15


@dataclass(frozen=True)
class Windowed(Stage):
    """A stage on the `size` x `size` pixels around each pixel."""

    size: int = 3

    def __post_init__(self) -> None:
        if self.size not in range(3, LARGEST_WINDOW + 1, 2):
            sizes = f"an odd size from 3 to {LARGEST_WINDOW}"
            raise InputError(f"{self.name} takes {sizes}, not {self.size}")

    @property
    def radius(self) -> int:
        return self.size // 2


def neighbour(plane: np.ndarray, down: int, right: int) -> np.ndarray:
    """For each pixel, the one that lies so far down and to the right of it."""
    reach, (height, width) = max(abs(down), abs(right)), plane.shape
    return np.pad(plane, reach, "edge")[reach + down :, reach + right :][:height, :width]


def reduced(plane: np.ndarray, size: int, combine: np.ufunc) -> np.ndarray:
    """`combine` over each pixel's window, down its columns and then across."""
    height, width = plane.shape
    padded = np.pad(plane, size // 2, "edge")
    columns = padded[:height].copy()
    for at in range(1, size):
        combine(columns, padded[at : at + height], out=columns)
    result = columns[:, :width].copy()
    for at in range(1, size):
        combine(result, columns[:, at : at + width], out=result)
    return result


def enlarged(blocks: np.ndarray, size: int, shape: tuple[int, ...]) -> np.ndarray:
    """A plane of `shape`, in which each block of `size` x `size` pixels has one value."""
    return blocks.repeat(size, 1)[:, : shape[1]].repeat(size, 0)[: shape[0]]
