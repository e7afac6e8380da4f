"""Several data sets, each with its share of the training."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from ...support.errors import InputError
from ...support.parallel import parallel_map
from ...support.progress import progress
from ..datasets import Dataset, Example
from .photo import Photo

NO_SKIN_WEIGHT = 0.25
_EVERY = 10
_MOST_APART = 100  # of each set
_LEAST_PHOTOS = 5  # a smaller set has none to spare


@dataclass(frozen=True)
class Mixture:
    """The `examples` to learn from, with the `chances` of each to be drawn, and those that are
    kept `apart` to score the result. `digest` is a hash of every photo and label."""

    digest: str
    examples: tuple[Example, ...]
    chances: tuple[float, ...]
    apart: tuple[Dataset, ...]

    @classmethod
    def of(cls, weighted: Iterable[tuple[Dataset, float]]) -> Self:
        """A set's weight is its share of the crops, however many photos it has."""
        sets, examples, chances, apart = [], [], [], []
        for data, weight in weighted:
            if not data.is_pictures:
                raise InputError(
                    f"{data.name} is a table of pixels, and a network learns from photos"
                )
            if not 0 < weight < math.inf:
                raise InputError(f"{data.name}: a weight is a number above 0, not {weight:g}")
            kept = _places_apart(len(data))
            used = [each for at, each in enumerate(data) if at not in kept]
            sets.append(data)
            examples += used
            chances += [weight / len(used)] * len(used)
            apart += [kept_apart(data)] * bool(kept)
        if not sets:
            raise InputError("give a data set")
        return cls(_survey(sets), tuple(examples), tuple(chances), tuple(apart))


def kept_apart(data: Dataset) -> Dataset:
    return Dataset(data.name, tuple(data[at] for at in _places_apart(len(data))))


def _survey(sets: list[Dataset]) -> str:
    """Reads every photo, so that a bad one stops a run before it starts and not at its end."""

    def look(example: Example) -> tuple[str, bool]:
        labelled = example.load()
        return Photo.of(labelled).digest, bool(labelled.skin.any())

    examples, digest, has_skin = [e for data in sets for e in data], hashlib.sha256(), False
    with progress("Checking", len(examples), "picture") as bar:
        for own, is_skin in parallel_map(look, examples):
            digest.update(own.encode())
            has_skin |= is_skin
            bar.update()
    if not has_skin:
        names = ", ".join(data.name for data in sets)
        raise InputError(f"{names}: no pixel that counts is labelled as skin")
    return digest.hexdigest()


def _places_apart(count: int) -> range:
    step = max(_EVERY, math.ceil(count / _MOST_APART))
    return range(_LEAST_PHOTOS - 1, count, step)
