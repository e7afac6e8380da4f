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
        return Prior(), *[NeighbourMean(), MeanField(threshold)] * self.steps


class Prior(Stage):
    """Keeps each pixel's own evidence, which every round starts from."""

    name, phase, reads, writes = "prior", Phase.SCORE, ("score",), {"prior": 8}

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        return {"prior": planes["score"]}


class NeighbourMean(Windowed):
    """The eight neighbours' mean score, rounded down."""

    name, phase, reads, writes = "neighbour_mean", Phase.SCORE, ("score",), {"neighbour_mean": 8}

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        score = planes["score"].astype(np.uint16)
        return {
            "neighbour_mean": ((reduced(score, self.size, np.add) - score) // 8).astype(np.uint8)
        }


@dataclass(frozen=True)
class MeanField(Stage):
    """The prior, plus twice the amount by which the neighbours exceed `neutral`."""

    name, phase, reads, writes = (
        "mean_field",
        Phase.SCORE,
        ("prior", "neighbour_mean"),
        {"score": 8},
    )
    follows_threshold = True
    neutral: int

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        updated = planes["prior"] + 2 * (planes["neighbour_mean"].astype(np.int16) - self.neutral)
        return {"score": np.clip(updated, 0, 255).astype(np.uint8)}
