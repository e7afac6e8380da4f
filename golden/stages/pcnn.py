"""A pulse-coupled neural network, after Duan and others, with one neuron a pixel.

A neuron's feeding input is its score, and its linking input L is how many of its eight neighbours
have fired. It fires once score * (1 + beta L) reaches the threshold, and then stays on. The mask so
far is the first pulse.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .repeated import Repeated
from .stage import Phase, Planes, Stage
from .window import Windowed, reduced

NEIGHBOURS = 8


@dataclass(frozen=True)
class Pcnn(Repeated):
    """`beta` is in sixteenths."""

    name, phase, reads, writes = "pcnn", Phase.MASK, ("skin", "score"), {"skin": 1}
    steps: int = 16
    beta: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check_ranges(beta=(1, 64))

    def parts(self, threshold: int) -> tuple[Stage, ...]:
        return Inhibition(threshold, self.beta), *[Pulse()] * self.steps


@dataclass(frozen=True)
class Inhibition(Stage):
    """The most pulses that leave a neuron at rest. The steps then need 4 bits, and no products."""

    name, phase, reads, writes = "inhibition", Phase.MASK, ("score",), {"inhibition": 4}
    follows_threshold = True
    threshold: int
    beta: int

    @property
    def without_threshold(self) -> str:
        return f"{self.name}:{self.beta}"

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        activity = np.outer(range(256), 16 + self.beta * np.arange(1, NEIGHBOURS + 1))
        by_score = (activity < 16 * self.threshold).sum(axis=1, dtype=np.uint8)
        return {"inhibition": by_score[planes["score"]]}


class Pulse(Windowed):
    name, phase, reads, writes = "pulse", Phase.MASK, ("skin", "inhibition"), {"skin": 1}

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        pulses = reduced(planes["skin"], self.size, np.add)
        return {"skin": planes["skin"] | (pulses > planes["inhibition"])}
