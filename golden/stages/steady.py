"""A majority filter with hysteresis over time, which remembers one pixel of each 8x8 cell.

A skin pixel has two votes, and one whose score is near the threshold has one, whatever its mask.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .stage import Phase, Planes, Stage
from .window import Windowed, enlarged, reduced

WINDOW, CELL = 7, 8
# The least votes for skin, by what the cell's centre was in the frame before.
AFTER_BACKGROUND, AFTER_SKIN, AT_FIRST = 74, 26, 50
NEAR = 8  # a score is near within this part of the way from the threshold to either end


class Steady(Stage):
    name, phase, remembers = "steady", Phase.MASK, True

    def parts(self, threshold: int) -> tuple[Stage, ...]:
        return Doubtful(threshold), Votes(WINDOW), Hysteresis()


@dataclass(frozen=True)
class Doubtful(Stage):
    name, phase, reads, writes = "doubtful", Phase.SCORE, ("score",), {"doubtful": 1}
    follows_threshold = True
    level: int

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        low, high = self.level - self.level // NEAR, self.level + (256 - self.level) // NEAR
        is_near = (planes["score"] >= low) & (planes["score"] < high) & (self.level > 0)
        return {"doubtful": is_near.view(np.uint8)}


class Votes(Windowed):
    name, phase, reads, writes = "votes", Phase.MASK, ("skin", "doubtful"), {"votes": 7}

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        votes = (planes["skin"] > planes["doubtful"]) * np.uint8(2) + planes["doubtful"]
        return {"votes": reduced(votes, self.size, np.add)}


class Hysteresis(Stage):
    name, phase, reads, writes = "hysteresis", Phase.MASK, ("votes",), {"skin": 1}
    remembers = True

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        height, width = planes["votes"].shape
        least = np.full((-(-height // CELL), -(-width // CELL)), AT_FIRST, np.uint8)
        before = memory.get("centres", least[:0])[: len(least), : least.shape[1]]
        least[: len(before), : before.shape[1]] = np.where(before, AFTER_SKIN, AFTER_BACKGROUND)
        skin = planes["votes"] >= enlarged(least, CELL, (height, width))
        memory["centres"] = skin[CELL // 2 :: CELL, CELL // 2 :: CELL].copy()
        return {"skin": skin.view(np.uint8)}
