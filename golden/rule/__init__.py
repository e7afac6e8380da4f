"""Explicit boundaries, written in a small language and evaluated exactly."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from ...support.errors import InputError
from ..colour import check_standard
from ..pixels import Pixels
from .evaluate import evaluate
from .syntax import RuleError, Step, parse

OPENCV_ORDERS = {"ycrcb": ("y", "cr", "cb"), "hsv": ("h", "s", "v"), "bgr": ("b", "g", "r")}


@dataclass(frozen=True)
class Rule:
    """Skin is where `text` holds. Its y, cb and cr follow `standard`."""

    text: str
    standard: str = "opencv"
    steps: tuple[Step, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_standard(self.standard)
        object.__setattr__(self, "steps", parse(self.text))
        # Arithmetic faults do not depend on the colour, so any one colour shows them.
        self.score(Pixels(dict.fromkeys("rgb", np.zeros(1, np.uint8)), self.standard))

    @classmethod
    def in_range(cls, space: str, lo: Sequence[float], hi: Sequence[float]) -> Rule:
        """The mask of cv2.inRange, with bounds in OpenCV's channel order.

        Like OpenCV, it rounds a bound to the nearest whole number, and a half to the even one.
        """
        names = OPENCV_ORDERS.get(space.lower())
        if names is None:
            raise InputError(f"unknown range space {space!r}: choose ycrcb, hsv or bgr")
        for bound in (lo, hi):
            if len(bound) != 3 or not all(isinstance(x, Real) and isfinite(x) for x in bound):
                raise InputError(f"a bound is three numbers ({', '.join(names)}): {bound!r}")
        ranges = zip(map(round, lo), names, map(round, hi), strict=True)
        return cls(" and ".join(f"{low} <= {name} <= {high}" for low, name, high in ranges))

    def score(self, pixels: Pixels) -> np.ndarray:
        """255 where the rule holds, and 0 elsewhere."""
        values: list[Any] = []
        last_use = {each: at for at, step in enumerate(self.steps) for each in step.operands}
        for at, step in enumerate(self.steps):
            try:
                values.append(evaluate(step, values, pixels))
            except ArithmeticError as fault:
                raise RuleError.at(self.text, step.place, str(fault)) from None
            for each in step.operands:  # a long rule of wide numbers would hold a gigabyte
                if last_use[each] == at:
                    values[each] = None
        return np.broadcast_to(values[-1], pixels.shape) * np.uint8(255)
