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
from ..hardware.circuit import circuit_options, open_bench
from ..hardware.comparison import compare_frame
from ..learn.datasets import Dataset, open_dataset
from ..learn.scoring import Scores, score_dataset
from ..software.detector import DEFAULT_MODEL, Model, load_model, require_classifier
from ..software.fast import FastRun
from ..support.errors import InputError

if TYPE_CHECKING:
    from ..sim import Bench, Result


@dataclass(frozen=True)
class Evaluation:
    """`f1_pooled` and `f1_mean` are the first model's."""

    dataset: Dataset = field(repr=False)
    models: list[Scores]
    simulations: list["Result"]  # one for each model, or none in software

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
        lists = ("per_image", "roc", "precision_recall")  # too long to give twice
        return {
            "dataset": self.dataset.name,
            "images": len(self.models[0].pictures) if self.dataset.is_pictures else 0,
            "pixels": pooled.pixels,
            "skin_pixels": pooled.skin,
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
            stack.enter_context(open_bench(each, circuit_options({}, stalls), simulator, stalls))
            for each in (pipelines if hardware else ())
        ]
        finders = [partial(_in_hardware, each, threading.Lock()) for each in benches]
        finders = finders or [partial(_in_software, each) for each in pipelines]
        scores = score_dataset(data, pipelines, finders)
    return Evaluation(data, scores, [bench.result for bench in benches])


def _in_software(pipeline: Pipeline, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    planes = FastRun(pipeline).still(rgb)
    return planes["skin"].view(bool), planes["score"]


def _in_hardware(
    bench: "Bench", busy: threading.Lock, rgb: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The circuit's mask, and software's score."""
    with busy:
        mask = compare_frame(bench, rgb).hardware
    return mask, _in_software(bench.pipeline, rgb)[1]


def _named_apart(pipelines: list[Pipeline]) -> list[Pipeline]:
    seen: Counter[str] = Counter()
    named = []
    for pipeline in pipelines:
        name = pipeline.name or "model"
        seen[name] += 1
        named.append(replace(pipeline, name=f"{name} ({seen[name]})" if seen[name] > 1 else name))
    return named
