"""Scoring detectors on labelled data, in software or through the simulated circuit."""

import os
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..golden import Pipeline
from ..golden.stages import Planes
from ..hardware.circuit import circuit_options
from ..hardware.simulated import Simulated
from ..learn.datasets import Dataset, open_dataset
from ..learn.figures import Sweep
from ..learn.scoring import Scores, Sweeper, score_dataset
from ..software.detector import DEFAULT_MODEL, Model, load_model, require_classifier
from ..software.fast import FastRun
from ..software.thresholds import Thresholds
from ..support.errors import InputError
from ..support.totals import Totals

if TYPE_CHECKING:
    from ..hdl import Options
    from ..sim import Bench

RERUN_STEP = 8  # between the thresholds that are tried, where each takes a run of its own


@dataclass(frozen=True)
class Evaluation:
    """`f1_pooled` and `f1_mean` are the first model's."""

    dataset: Dataset = field(repr=False)
    models: list[Scores]
    simulations: list[Totals]  # one for each model, or none in software
    circuits: Sequence[Options] = ()  # likewise
    simulator: str | None = None
    stalls: bool = False

    @property
    def f1_pooled(self) -> float:
        return self.models[0].f1_pooled

    @property
    def f1_mean(self) -> float:
        return self.models[0].f1_mean

    @property
    def mismatches(self) -> int:
        return sum(each.mismatches for each in self.simulations)

    def figures(self) -> dict[str, Any]:
        """The first model's figures, and under `models` those of each."""
        models = [each.figures() for each in self.models]
        for figures, result in zip(models, self.simulations, strict=False):
            figures["mismatches"] = result.mismatches
        pooled = self.models[0].pooled
        lists = ("per_image", "thresholds", "roc", "precision_recall")  # too long to give twice
        return {
            "dataset": self.dataset.name,
            "images": len(self.models[0].pictures) if self.dataset.is_pictures else 0,
            "pixels": pooled.pixels,
            "skin_pixels": pooled.skin,
            "model_labelled": self.dataset.model_labelled,
            "hardware": bool(self.simulations),
            **{name: value for name, value in models[0].items() if name not in lists},
            **({"mismatches": self.mismatches} if self.simulations else {}),
            "models": models,
        }


def evaluate(
    dataset: Dataset | str | os.PathLike[str],
    model: Model | Sequence[Model] = DEFAULT_MODEL,
    *,
    hardware: bool = False,
    simulator: str | None = None,
    stalls: bool = False,
) -> Evaluation:
    """Score one model, or a list of them. `open_dataset` has the options for reading data."""
    chosen = [model] if isinstance(model, str | os.PathLike | Pipeline) else model
    if not chosen:
        raise InputError("give at least one model")
    if (simulator or stalls) and not hardware:
        raise InputError("--sim and --stalls are for --hardware")
    pipelines = _named_apart([require_classifier(load_model(each)) for each in chosen])
    data = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    with ExitStack() as stack:
        benches = [
            stack.enter_context(_open_bench(each, simulator, stalls))
            for each in (pipelines if hardware else ())
        ]
        finders = [
            partial(_in_hardware, each, threading.Lock(), Thresholds(each.pipeline))
            for each in benches
        ]
        finders = finders or [partial(_in_software, Thresholds(each)) for each in pipelines]
        scores = score_dataset(data, pipelines, finders)
    results, circuits = [each.result for each in benches], [each.options for each in benches]
    simulator = benches[0].simulator if benches else None
    return Evaluation(data, scores, results, circuits, simulator, stalls)


def _open_bench(pipeline: Pipeline, simulator: str | None, stalls: bool) -> Bench:
    from ..sim import Bench

    return Bench(pipeline, circuit_options(pipeline, stalls, output="mask"), simulator, stalls)


def _in_software(thresholds: Thresholds, rgb: np.ndarray) -> tuple[np.ndarray, Sweeper]:
    planes = FastRun(thresholds.pipeline).still(rgb)
    return planes["skin"].view(bool), partial(_sweep, thresholds, rgb, planes)


def _in_hardware(
    bench: Bench, busy: threading.Lock, thresholds: Thresholds, rgb: np.ndarray
) -> tuple[np.ndarray, Sweeper]:
    """The circuit's mask, and software's other thresholds."""
    with busy:
        mask = Simulated(bench).compare(rgb).hardware
    return mask, _in_software(thresholds, rgb)[1]


def _sweep(
    thresholds: Thresholds, rgb: np.ndarray, planes: Planes, skin: np.ndarray, counted: Any
) -> Sweep:
    if thresholds.is_one_pass:
        return Sweep.of_scores(skin, thresholds.levels(planes)[counted])
    tried = thresholds.spaced(RERUN_STEP)
    return Sweep.of_masks(skin, tried, (mask[counted] for mask in thresholds.masks(rgb, tried)))


def _named_apart(pipelines: list[Pipeline]) -> list[Pipeline]:
    seen: Counter[str] = Counter()
    named = []
    for pipeline in pipelines:
        name = pipeline.name or "model"
        seen[name] += 1
        named.append(replace(pipeline, name=f"{name} ({seen[name]})" if seen[name] > 1 else name))
    return named
