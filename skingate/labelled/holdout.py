"""Scores on the photos that training kept apart."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from ..learn.datasets import Dataset, Example
from ..learn.figures import Confusion
from ..support.parallel import parallel_map

Finder = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Holdout:
    """One set's. `f1` is the mean over its photos, and `marked` the share of all their pixels."""

    dataset: str
    photos: int
    has_skin: bool
    model_labelled: bool
    f1: float
    marked: float
    f1_before: float | None = None
    marked_before: float | None = None


def score_holdout(
    sets: Iterable[Dataset], find: Finder, before: Finder | None = None
) -> list[Holdout]:
    found = []
    for data in sets:
        runs = [confusions(data, each) for each in (find, before) if each]
        has_skin = any(each.skin for each in runs[0])
        figures = [figure for run in runs for figure in _figures(run)]
        found.append(Holdout(data.name, len(data), has_skin, bool(data.model_labelled), *figures))
    return found


def confusions(examples: Iterable[Example], find: Finder) -> list[Confusion]:
    def confusion_of(example: Example) -> Confusion:
        labelled = example.load()
        counted = ... if labelled.counted is None else labelled.counted
        return Confusion.of(labelled.skin[counted], find(labelled.rgb)[counted])

    return list(parallel_map(confusion_of, examples))


def _figures(run: list[Confusion]) -> tuple[float, float]:
    pooled = sum(run, Confusion())
    return fmean(each.f1 for each in run), pooled.found / max(1, pooled.pixels)
