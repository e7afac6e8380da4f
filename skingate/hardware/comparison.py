"""One frame through the circuit and through the software model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

SIDES = ("hardware", "software", "difference")


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each side's output: a mask of bool, a score of uint8, or a converter's three channels."""

    hardware: np.ndarray = field(repr=False)
    software: np.ndarray = field(repr=False)
    difference: np.ndarray = field(repr=False)  # height x width of bool
    mismatches: int  # counts wrong marks and timing as well, which `difference` cannot show
    cycles: int  # 0 on a real board
    first_mismatch: str | None  # the target's first, which may lie in an earlier picture
    # Golden's, of whole frames; but the picture is the circuit's, if it gives one.
    planes: dict[str, Any] | None = field(default=None, repr=False)
    rgb: np.ndarray | None = field(default=None, repr=False)  # the picture that was sent
    # Of a user's own module or dump.
    diagnosis: list[str] = field(default_factory=list)
    latency: int | None = None
    undefined: np.ndarray | None = field(default=None, repr=False)  # never came, or held X

    @property
    def equal(self) -> bool:
        return self.mismatches == 0

    @property
    def max_error(self) -> int:
        errors = np.abs(self.hardware.astype(np.int16) - self.software)
        return int((errors if self.undefined is None else errors[~self.undefined]).max(initial=0))

    def _repr_html_(self) -> str:
        from .notebook import as_html

        return as_html(self)

    @property
    def is_mask(self) -> bool:
        return self.hardware.dtype == bool

    @property
    def skin_share(self) -> float | None:
        return np.count_nonzero(self.hardware) / self.hardware.size if self.is_mask else None


def as_array(fields: dict[str, np.ndarray]) -> np.ndarray:
    """A frame's output fields, as a `Comparison` has them."""
    if "skin" in fields:
        return fields["skin"].astype(bool)
    planes = list(fields.values())
    return planes[0] if len(planes) == 1 else np.dstack(planes)


def difference(hardware: np.ndarray, software: np.ndarray) -> np.ndarray:
    """The pixels with a wrong value in any channel."""
    wrong = hardware != software
    return wrong if wrong.ndim == 2 else wrong[..., 0] | wrong[..., 1] | wrong[..., 2]


def first_difference(
    rgb: np.ndarray | None, hardware: np.ndarray, software: np.ndarray
) -> str | None:
    """The first wrong pixel, with the colour that went in if `rgb` gives it."""
    if not (wrong := difference(hardware, software)).any():
        return None
    y, x = divmod(int(wrong.argmax()), wrong.shape[1])
    colour = None if rgb is None else rgb[y, x]
    expected, actual = shown(software[y, x]), shown(hardware[y, x])
    return f"{pixel_at(x, y, colour)}: expected {expected}, actual {actual}"


def pixel_at(x: int, y: int, rgb: np.ndarray | None) -> str:
    return f"pixel ({x}, {y})" + ("" if rgb is None else f", RGB {shown(rgb)}")


def shown(pixel: np.ndarray) -> object:
    return tuple(pixel.tolist()) if pixel.ndim else int(pixel)
