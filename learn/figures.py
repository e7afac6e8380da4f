"""Classification metrics from pixel counts. A metric whose denominator is zero is None."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

LEVELS = 256


@dataclass(frozen=True)
class Confusion:
    true_positives: int = 0
    false_positives: int = 0
    false_negatives: int = 0
    true_negatives: int = 0

    @classmethod
    def of(cls, skin: np.ndarray, found: np.ndarray) -> Confusion:
        hits, true, called = (int(np.count_nonzero(each)) for each in (skin & found, skin, found))
        return cls(hits, called - hits, true - hits, skin.size - true - called + hits)

    def __add__(self, other: Confusion) -> Confusion:
        return Confusion(*map(sum, zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def skin(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def other(self) -> int:
        return self.false_positives + self.true_negatives

    @property
    def found(self) -> int:
        return self.true_positives + self.false_positives

    @property
    def pixels(self) -> int:
        return self.skin + self.other

    @property
    def precision(self) -> float | None:
        return _ratio(self.true_positives, self.found)

    @property
    def recall(self) -> float | None:
        return _ratio(self.true_positives, self.skin)

    @property
    def false_positive_rate(self) -> float | None:
        return _ratio(self.false_positives, self.other)

    @property
    def accuracy(self) -> float | None:
        return _ratio(self.true_positives + self.true_negatives, self.pixels)

    @property
    def f1(self) -> float:
        """F1 is 1 if there is no skin and none is detected."""
        either = self.skin + self.found
        return 2 * self.true_positives / either if either else 1.0

    @property
    def mcc(self) -> float | None:
        spread = self.skin * self.other * self.found * (self.pixels - self.found)
        return _ratio(self.true_positives * self.pixels - self.skin * self.found, math.sqrt(spread))

    def figures(self) -> dict[str, Any]:
        names = ("precision", "recall", "false_positive_rate", "accuracy", "mcc")
        return {name: getattr(self, name) for name in names} | asdict(self)


def count_scores(skin: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """2 x 256: how many pixels have each score, first among the others and then among skin."""
    counts = np.zeros(2 * LEVELS, np.int64)
    cells = (skin.astype(np.uint16) << 8 | scores).ravel()
    for block in np.array_split(cells, cells.size // (1 << 16) + 1):  # bincount widens to 64 bits
        counts += np.bincount(block, minlength=2 * LEVELS)
    return counts.reshape(2, LEVELS)


@dataclass(frozen=True, eq=False)
class Sweep:
    """The detection counts at each of `thresholds`, which are in ascending order.

    `found` has a row of counts for the other pixels and one for skin, and `totals` has how many
    there are of each.
    """

    thresholds: Sequence[int]
    found: np.ndarray
    totals: np.ndarray

    @classmethod
    def of_scores(cls, skin: np.ndarray, scores: np.ndarray) -> Sweep:
        """For masks that are score >= threshold."""
        found = count_scores(skin, scores)[:, ::-1].cumsum(axis=1)[:, ::-1]
        return cls(range(LEVELS), found, found[:, 0])

    @classmethod
    def of_masks(
        cls, skin: np.ndarray, thresholds: Sequence[int], masks: Iterable[np.ndarray]
    ) -> Sweep:
        at = [Confusion.of(skin, mask) for mask in masks]
        found = np.transpose([(each.false_positives, each.true_positives) for each in at])
        return cls(thresholds, found, np.array([at[0].other, at[0].skin]))

    def __add__(self, other: Sweep) -> Sweep:
        return Sweep(self.thresholds, self.found + other.found, self.totals + other.totals)

    @cached_property
    def at(self) -> dict[int, Confusion]:
        other, skin = self.totals.tolist()
        return {
            threshold: Confusion(hits, false, skin - hits, other - false)
            for threshold, false, hits in zip(self.thresholds, *self.found.tolist(), strict=True)
        }

    @property
    def roc(self) -> list[tuple[float, float]]:
        """False-positive rate and recall, from finding nothing to the lowest threshold."""
        return self._curve("false_positive_rate", "recall")

    @property
    def precision_recall(self) -> list[tuple[float, float]]:
        """Recall and precision, from the highest threshold down."""
        return self._curve("recall", "precision")

    @property
    def roc_auc(self) -> float | None:
        if not (points := self.roc):
            return None
        # A stage may find less at a lower threshold, and never find everything.
        rate, recall = np.transpose(sorted([*points, (1, 1)]))
        return float(np.trapezoid(recall, rate))

    @property
    def average_precision(self) -> float | None:
        if not (points := self.precision_recall):
            return None
        recall, precision = np.transpose(sorted(points, key=lambda each: (each[0], -each[1])))
        return float(np.diff(recall, prepend=0) @ precision)

    def best_threshold(self, present: int) -> int:
        """The threshold with the highest F1. Ties go to the one nearest to `present`."""
        return max(self.at, key=lambda level: (self.at[level].f1, -abs(level - present)))

    def _curve(self, x: str, y: str) -> list[tuple[float, float]]:
        nothing = Confusion(0, 0, *self.totals.tolist()[::-1])
        falling = (nothing, *reversed(self.at.values()))
        points = ((getattr(each, x), getattr(each, y)) for each in falling)
        return list(dict.fromkeys(point for point in points if None not in point))


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
