"""One frame through the circuit and through the software model."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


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

    @property
    def equal(self) -> bool:
        return self.mismatches == 0

    @property
    def is_mask(self) -> bool:
        return self.hardware.dtype == bool

    @property
    def skin_share(self) -> float | None:
        return np.count_nonzero(self.hardware) / self.hardware.size if self.is_mask else None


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
    colour = "" if rgb is None else f", RGB {_value(rgb[y, x])}"
    expected, actual = _value(software[y, x]), _value(hardware[y, x])
    return f"pixel ({x}, {y}){colour}: expected {expected}, actual {actual}"


def _value(pixel: np.ndarray) -> object:
    return tuple(pixel.tolist()) if pixel.ndim else int(pixel)
