"""A quantised colour table: any function of colour, as one look-up."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..support.errors import InputError
from .colour import CHANNELS, check_standard
from .pixels import Pixels

MAX_ADDRESS_BITS = 21


@dataclass(frozen=True)
class Axis:
    """`bins` bins of `step` levels each, from `start`. The end bins take all that lies beyond."""

    channel: str
    bins: int
    step: int
    start: int = 0

    def __post_init__(self) -> None:
        if self.channel not in CHANNELS:
            raise InputError(f"unknown channel {self.channel!r}: there are {', '.join(CHANNELS)}")
        if self.bins < 2 or self.step < 1 or self.bins.bit_count() + self.step.bit_count() != 2:
            raise InputError(f"bins and step are powers of two, not {self.bins} and {self.step}")
        if self.start < 0 or self.start + self.bins * self.step > 256:
            raise InputError(f"the bins of {self.channel} must lie within 0 to 255")

    @property
    def bits(self) -> int:
        return self.bins.bit_length() - 1

    def bin_of(self, values: np.ndarray) -> np.ndarray:
        return np.clip((values.astype(np.int32) - self.start) // self.step, 0, self.bins - 1)


def address(axes: tuple[Axis, ...], pixels: Pixels) -> np.ndarray:
    """Each pixel's table address, with the first axis in the highest bits."""
    found = np.zeros(pixels.shape, np.int32)
    for axis in axes:
        found *= axis.bins
        found += axis.bin_of(pixels[axis.channel])
    return found


def widened(levels: np.ndarray, score_bits: int) -> np.ndarray:
    """Levels as scores from 0 to 255, by repeating their bits."""
    repeated = sum(levels.astype(np.int32) << at for at in range(0, 8, score_bits))
    return np.right_shift(repeated, -8 % score_bits).astype(np.uint8)


@dataclass(frozen=True)
class Table:
    """`entries` has one byte for each cell of `axes`: a level of `score_bits` bits."""

    axes: tuple[Axis, ...]
    score_bits: int
    entries: bytes = field(repr=False)
    standard: str = "opencv"

    def __post_init__(self) -> None:
        check_standard(self.standard)
        check_shape(self.axes, self.score_bits)
        if len(self.entries) != (cells := 1 << sum(axis.bits for axis in self.axes)):
            raise InputError(f"the table has {cells:,} cells, but {len(self.entries):,} entries")
        if int(self.levels.max()) >> self.score_bits:
            raise InputError(f"an entry of the table has more than {self.score_bits} bits")

    @property
    def levels(self) -> np.ndarray:
        return np.frombuffer(self.entries, np.uint8)

    @property
    def memory_bits(self) -> int:
        return len(self.entries) * self.score_bits

    @cached_property
    def scores(self) -> np.ndarray:
        return widened(self.levels, self.score_bits)

    def score(self, pixels: Pixels) -> np.ndarray:
        return self.scores.take(address(self.axes, pixels))


def check_shape(axes: tuple[Axis, ...], score_bits: int) -> None:
    if len({axis.channel for axis in axes}) != len(axes) or len(axes) not in (2, 3):
        raise InputError("a table has two or three axes, each on a channel of its own")
    if sum(axis.bits for axis in axes) > MAX_ADDRESS_BITS:
        raise InputError(f"a table may have {1 << MAX_ADDRESS_BITS:,} cells")
    if not 1 <= score_bits <= 8:
        raise InputError(f"a table's score has 1 to 8 bits, not {score_bits}")
