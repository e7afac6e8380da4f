"""Elliptical boundaries in the Cb/Cr plane, exact for their fixed-point parameters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..support.errors import InputError
from .colour import check_standard
from .luma_transform import FRACTION_BITS, LumaTransform
from .pixels import Pixels

CENTRE_BITS = 8
MATRIX_BITS = 24
LIMIT = 1 << MATRIX_BITS + 2 * CENTRE_BITS
# With the centre inside the plane, these keep the distance within 63 bits.
MIN_AXIS, MAX_AXIS = 0.25, 1000


@dataclass(frozen=True)
class Ellipse:
    """Skin is where d = (c - centre)' A (c - centre) is at most 1, for c = (Cb, Cr).

    `centre` counts units of 2^-8. `matrix` is A's (Cb Cb, Cb Cr, Cr Cr), in units of 2^-24.
    With `luma`, the chroma is transformed first.
    """

    centre: tuple[int, int]
    matrix: tuple[int, int, int]
    standard: str = "opencv"
    luma: tuple[LumaTransform, LumaTransform] | None = None

    def __post_init__(self) -> None:
        check_standard(self.standard)
        if not all(0 <= each <= 255 << CENTRE_BITS for each in self.centre):
            raise InputError("an ellipse's centre must lie from 0 to 255 in both Cb and Cr")
        a, b, c = self.matrix
        if a <= 0 or a * c <= b * b:
            raise InputError("the matrix describes no ellipse: it must be positive definite")
        if max(a, c) > (1 << MATRIX_BITS) / MIN_AXIS**2:
            raise InputError(f"an ellipse's half-axes must be at least {MIN_AXIS}")

    @classmethod
    def from_matrix(
        cls, centre: Sequence[float], matrix: Sequence[Sequence[float]], limit: float = 1
    ) -> Ellipse:
        """(c - centre)' matrix (c - centre) <= limit, rounded to fixed point."""
        (a, b), (b_again, c) = matrix
        if not math.isclose(b, b_again, rel_tol=1e-6, abs_tol=1e-12):
            raise InputError(f"the matrix must be symmetric, but has {b} and {b_again}")
        if limit <= 0:
            raise InputError(f"the limit must be above 0, not {limit}")
        cb, cr = (round(each * (1 << CENTRE_BITS)) for each in centre)
        a, b, c = (round(each / limit * (1 << MATRIX_BITS)) for each in (a, b, c))
        return cls((cb, cr), (a, b, c))

    @classmethod
    def from_axes(cls, centre: Sequence[float], axes: Sequence[float], angle: float) -> Ellipse:
        """From half-axes, the first of them at `angle` radians from the Cb axis towards Cr."""
        if not all(MIN_AXIS <= each <= MAX_AXIS for each in axes):
            raise InputError(f"half-axes must lie from {MIN_AXIS} to {MAX_AXIS}, not {list(axes)}")
        if abs(angle) > 2 * math.pi:
            raise InputError(f"the angle is in radians, at most one turn; {angle} is more")
        cos, sin = math.cos(angle), math.sin(angle)
        along, across = (each**-2 for each in axes)
        a, c = along * cos**2 + across * sin**2, along * sin**2 + across * cos**2
        b = (along - across) * cos * sin
        return cls.from_matrix(centre, [[a, b], [b, c]])

    def score_at(self, cb: np.ndarray, cr: np.ndarray, fraction_bits: int = 0) -> np.ndarray:
        """max(0, 255 - ceil(127 d)), so that a score of 128 or more is exactly d <= 1."""
        u = (cb.astype(np.int64) << CENTRE_BITS - fraction_bits) - self.centre[0]
        v = (cr.astype(np.int64) << CENTRE_BITS - fraction_bits) - self.centre[1]
        a, b, c = self.matrix
        distance = np.minimum(a * u * u + 2 * b * u * v + c * v * v, 3 * LIMIT)
        return np.maximum(0, 255 + (-127 * distance) // LIMIT).astype(np.uint8)

    @cached_property
    def plane(self) -> np.ndarray:
        """The score of every whole chroma, indexed [cb, cr]."""
        return self.score_at(np.arange(256)[:, None], np.arange(256))

    def score(self, pixels: Pixels) -> np.ndarray:
        y, cb, cr = pixels["y"], pixels["cb"], pixels["cr"]
        if self.luma is None:
            return self.plane.take(cb.astype(np.uint16) << 8 | cr)
        return self.score_at(self.luma[0].apply(y, cb), self.luma[1].apply(y, cr), FRACTION_BITS)
