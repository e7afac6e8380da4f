"""Several data sets, each with its share of the training."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from ...support.errors import InputError
from ..datasets import Dataset, Example

NO_SKIN_WEIGHT = 0.25
_EVERY = 10
_MOST_APART = 100  # of each set
_LEAST_PHOTOS = 5  # a smaller set has none to spare


@dataclass(frozen=True)
class Mixture:
    """The `examples` to learn from, with the `chances` of each to be drawn, and those that are
    kept `apart` to score the result."""

    name: str
    examples: tuple[Example, ...]
    chances: tuple[float, ...]
    apart: tuple[Dataset, ...]

    @classmethod
    def of(cls, weighted: Iterable[tuple[Dataset, float]]) -> Self:
        """A set's weight is its share of the crops, however many photos it has."""
        names, examples, chances, apart = [], [], [], []
        for data, weight in weighted:
            if not data.is_pictures:
                raise InputError(
                    f"{data.name} is a table of pixels, and a network learns from photos"
                )
            if not 0 < weight < math.inf:
                raise InputError(f"{data.name}: a weight is a number above 0, not {weight:g}")
            kept = _kept_apart(len(data))
            used = [each for at, each in enumerate(data) if at not in kept]
            names.append(data.name)
            examples += used
            chances += [weight / len(used)] * len(used)
            apart += [Dataset(data.name, tuple(data[at] for at in kept))] * bool(kept)
        if not names:
            raise InputError("give a data set")
        return cls(", ".join(names), tuple(examples), tuple(chances), tuple(apart))


def _kept_apart(count: int) -> range:
    step = max(_EVERY, math.ceil(count / _MOST_APART))
    return range(_LEAST_PHOTOS - 1, count, step)
