"""Hysteresis with controlled diffusion, after Ruiz-del-Solar and Verschae.

The mask is the seed. At each step it spreads to adjacent pixels of like colour that
pass a lower threshold.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .repeated import Repeated
from .stage import Phase, Planes, Stage
from .window import Windowed, neighbour

SIDES = {"above": (-1, 0), "below": (1, 0), "left": (0, -1), "right": (0, 1)}  # down, right
LIKE = {"y": 6, "cb": 2, "cr": 2}  # the most by which like colours differ


class Grow(Repeated):
    name, phase, reads, writes = "grow", Phase.MASK, ("skin", "score", *LIKE), {"skin": 1}

    def parts(self, threshold: int) -> tuple[Stage, ...]:
        return LowThreshold(self.low_threshold(threshold)), Connectivity(), *[Spread()] * self.steps

    @staticmethod
    def low_threshold(threshold: int) -> int:
        """The lower threshold: three quarters of the pipeline's, rounded up."""
        return -(-threshold * 3 // 4)


@dataclass(frozen=True)
class LowThreshold(Stage):
    name, phase, reads, writes = "low_threshold", Phase.MASK, ("score",), {"weak": 1}
    follows_threshold = True
    level: int

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        return {"weak": (planes["score"] >= self.level).view(np.uint8)}


class Connectivity(Windowed):
    """The sides from which skin may enter a pixel. The steps then need 4 bits, and no colours."""

    name, phase, reads, writes = (
        "connectivity",
        Phase.MASK,
        ("weak", *LIKE),
        dict.fromkeys(SIDES, 1),
    )

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        connectivity = {side: planes["weak"].copy() for side in SIDES}
        for side, offset in SIDES.items():
            for channel, most in LIKE.items():
                here, there = planes[channel], neighbour(planes[channel], *offset)
                connectivity[side] &= np.maximum(here, there) - np.minimum(here, there) <= most
        return connectivity


class Spread(Windowed):
    name, phase, reads, writes = "spread", Phase.MASK, ("skin", *SIDES), {"skin": 1}

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        skin = planes["skin"].copy()
        for side, offset in SIDES.items():
            skin |= planes[side] & neighbour(planes["skin"], *offset)
        return {"skin": skin}
