"""Hsu, Abdel-Mottaleb and Jain's correction of chroma for luma, in fixed point."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..support.errors import InputError

CENTRE_BITS = 4
GAIN_BITS = 9
FRACTION_BITS = 3
SHIFT = CENTRE_BITS + GAIN_BITS - FRACTION_BITS
MAX_GAIN = 16


@dataclass(frozen=True)
class LumaTransform:
    """C' = (C - centre(Y)) W / width(Y) + C0, for one chroma channel.

    centre(Y) and width(Y) are piecewise linear through `centres` and `widths` at the four lumas
    of `knots`. C0 and W are their values at the second knot.
    """

    knots: tuple[float, ...]
    centres: tuple[float, ...]
    widths: tuple[float, ...]

    def __post_init__(self) -> None:
        if not all(a < b for a, b in pairwise(self.knots)):
            raise InputError(f"luma knots must rise, unlike {list(self.knots)}")
        if not all(0 <= each <= 255 for each in self.centres):
            raise InputError(f"luma centres must lie from 0 to 255, unlike {list(self.centres)}")
        if not 0 < self.widths[1] <= MAX_GAIN * min(self.widths):
            raise InputError(
                f"luma widths must be positive, and 1/{MAX_GAIN} of the second or more"
            )

    @cached_property
    def centre(self) -> np.ndarray:
        """centre(Y) for each luma, in units of 2^-4."""
        exact = np.interp(np.arange(256), self.knots, self.centres)
        return np.rint(exact * (1 << CENTRE_BITS)).astype(np.int32)

    @cached_property
    def gain(self) -> np.ndarray:
        """W / width(Y) for each luma, in units of 2^-9."""
        exact = self.widths[1] / np.interp(np.arange(256), self.knots, self.widths)
        return np.rint(exact * (1 << GAIN_BITS)).astype(np.int32)

    @property
    def target(self) -> int:
        """C0, in units of 2^-3."""
        return round(self.centres[1] * (1 << FRACTION_BITS))

    def apply(self, y: np.ndarray, chroma: np.ndarray) -> np.ndarray:
        """C' in units of 2^-3, clamped to the range of a chroma."""
        scaled = ((chroma.astype(np.int32) << CENTRE_BITS) - self.centre[y]) * self.gain[y]
        moved = ((scaled + (1 << SHIFT - 1)) >> SHIFT) + self.target
        return np.clip(moved, 0, (256 << FRACTION_BITS) - 1)
