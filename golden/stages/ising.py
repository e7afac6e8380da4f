"""Mean-field rounds of an Ising model, with a clipped line in place of the sigmoid."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .repeated import Repeated
from .stage import Phase, Planes, Stage
from .window import Windowed, reduced


class Ising(Repeated):
    name, phase, reads, writes = "ising", Phase.SCORE, ("score",), {"score": 8}

    def parts(self, threshold: int) -> tuple[Stage, ...]:
        return Prior(), *[Around(), Lean(threshold)] * self.steps


class Prior(Stage):
    """Keeps each pixel's own evidence, which every round starts from."""

    name, phase, reads, writes = "prior", Phase.SCORE, ("score",), {"prior": 8}

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        return {"prior": planes["score"]}


class Around(Windowed):
    """The eight neighbours' mean score, rounded down."""

    name, phase, reads, writes = "around", Phase.SCORE, ("score",), {"around": 8}

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        score = planes["score"].astype(np.uint16)
        return {"around": ((reduced(score, self.size, np.add) - score) // 8).astype(np.uint8)}


@dataclass(frozen=True)
class Lean(Stage):
    """The prior, plus twice the amount by which the neighbours exceed `neutral`."""

    name, phase, reads, writes = "lean", Phase.SCORE, ("prior", "around"), {"score": 8}
    follows_threshold = True
    neutral: int

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        leant = planes["prior"] + 2 * (planes["around"].astype(np.int16) - self.neutral)
        return {"score": np.clip(leant, 0, 255).astype(np.uint8)}
