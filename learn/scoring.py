"""Scores detectors on a data set. Each picture is read once, and only its counts are kept."""

import bisect
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..golden import Pipeline
from ..support.errors import InputError
from ..support.parallel import parallel_map
from ..support.progress import progress
from .datasets import Dataset, Example, Labelled
from .figures import Confusion, Sweep
from .lightness import GROUPS, group_of
from .preview import Preview, preview

WORST = 6

# Sweeps the thresholds on one picture, given the labels and the index of the pixels not ignored.
Sweeper = Callable[[np.ndarray, Any], Sweep]
# Gives a picture's mask, and the Sweeper for that picture.
Predictor = Callable[[np.ndarray], tuple[np.ndarray, Sweeper]]


@dataclass(frozen=True)
class PictureScore:
    name: str
    group: int | None  # the index of its lightness group
    full: Confusion
    half: Confusion  # with every channel halved


class Scores:
    """One detector's results on a data set."""

    sweep: Sweep  # set when the first picture is added

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.pictures: list[PictureScore] = []
        self.worst: list[tuple[PictureScore, Preview]] = []

    def add(self, picture: PictureScore, sweep: Sweep) -> None:
        self.sweep = self.sweep + sweep if self.pictures else sweep
        self.pictures.append(picture)

    @property
    def pooled(self) -> Confusion:
        return sum((each.full for each in self.pictures), Confusion())

    @property
    def f1_pooled(self) -> float:
        return self.pooled.f1

    @property
    def f1_mean(self) -> float:
        return statistics.fmean(each.full.f1 for each in self.pictures)

    def figures(self) -> dict[str, Any]:
        """All metrics, in types that JSON can hold."""
        sweep = self.sweep
        best = sweep.best_threshold(self.pipeline.threshold)
        return {
            "model": self.pipeline.name,
            "threshold": self.pipeline.threshold,
            **_summary([each.full for each in self.pictures]),
            "roc_auc": sweep.roc_auc,
            "average_precision": sweep.average_precision,
            "best_threshold": best,
            "best_f1_pooled": sweep.at[best].f1,
            "half_exposure": _summary([each.half for each in self.pictures]),
            "lightness": [self._group(index) for index in range(len(GROUPS))],
            "worst": [_row(each) for each, _ in self.worst],
            "per_image": [_row(each) for each in self.pictures],
            "thresholds": list(sweep.thresholds),
            "roc": sweep.roc,
            "precision_recall": sweep.precision_recall,
        }

    def _group(self, index: int) -> dict[str, Any]:
        members = [each.full for each in self.pictures if each.group == index]
        recall = sum(members, Confusion()).recall
        return {"group": GROUPS[index], "images": len(members), "recall": recall}

    def rank(self, picture: PictureScore, labelled: Labelled, mask: np.ndarray) -> None:
        """Keep a preview of the picture for as long as it is among the worst."""
        place = bisect.bisect(self.worst, _rank_key(picture), key=lambda each: _rank_key(each[0]))
        if place < WORST and picture.full.f1 < 1:
            self.worst.insert(place, (picture, preview(labelled, mask)))
            del self.worst[WORST:]


def score_dataset(
    dataset: Dataset, pipelines: Sequence[Pipeline], predictors: Sequence[Predictor]
) -> list[Scores]:
    """`predictors` has one for each pipeline. They are called from several threads."""
    if not dataset.is_pictures and any(each.is_network for each in pipelines):
        raise InputError(
            f"{dataset.name} is a table of pixels, and a network needs their neighbours"
        )

    def score_example(example: Example) -> tuple[Labelled, list[Any]]:
        labelled = example.load()
        counted = ... if labelled.counted is None else labelled.counted
        skin, dim = labelled.skin[counted], labelled.rgb >> 1
        if not skin.size:
            return labelled, []
        group = group_of(labelled) if dataset.is_pictures else None
        scored = []
        for predict in predictors:
            dim_mask = predict(dim)[0]
            mask, sweeper = predict(labelled.rgb)
            full, half = (Confusion.of(skin, each[counted]) for each in (mask, dim_mask))
            sweep = sweeper(skin, counted)
            scored.append((PictureScore(example.name, group, full, half), sweep, mask))
        return labelled, scored

    results = [Scores(pipeline) for pipeline in pipelines]
    with progress("Scoring", len(dataset), "picture") as bar:
        for labelled, scored in parallel_map(score_example, dataset):
            for scores, (picture, sweep, mask) in zip(results, scored, strict=False):
                scores.add(picture, sweep)
                if dataset.is_pictures:
                    scores.rank(picture, labelled, mask)
            bar.update()
    if not results[0].pooled.skin:  # far more often misread labels than a set without skin
        raise InputError(f"{dataset.name}: no pixel that counts is labelled as skin")
    return results


def _rank_key(picture: PictureScore) -> tuple[float, int]:
    """Every picture without skin has an F1 of 0 or 1, so the wrong pixels break ties."""
    return picture.full.f1, -picture.full.false_positives - picture.full.false_negatives


def _summary(pictures: list[Confusion]) -> dict[str, Any]:
    pooled = sum(pictures, Confusion())
    mean = statistics.fmean(each.f1 for each in pictures)
    return {"f1_pooled": pooled.f1, "f1_mean": mean, **pooled.figures()}


def _row(picture: PictureScore) -> dict[str, Any]:
    return {
        "name": picture.name,
        "f1": picture.full.f1,
        "precision": picture.full.precision,
        "recall": picture.full.recall,
        "group": None if picture.group is None else GROUPS[picture.group],
    }
