"""The page that `eval` writes, and the tables that it shares with the terminal."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..labelled.evaluation import RERUN_STEP, Evaluation
from ..learn.figures import LEVELS
from ..learn.lightness import BOUNDS
from ..learn.preview import Preview, Verdict
from ..support.pictures import data_address
from .render import write_page
from .setup import circuit_setup, detector_setup

ITA_CAVEAT = "The groups are by ITA, which mixes skin tone with exposure: dim photos count as dark."

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_LINES = ("#56b4e9", "#e69f00", "#00c08b", "#f0e442", "#cc79a7", "#ff7043", "#ffffff", "#9aa2af")
_TINTS = {
    Verdict.FOUND: (255, 255, 255),
    Verdict.MISSED: (86, 180, 233),
    Verdict.FALSE: (240, 110, 30),
    Verdict.IGNORED: (120, 120, 120),
}

Figures = dict[str, Any]
Table = list[list[str]]


def write_scores(path: Path, evaluation: Evaluation) -> Path:
    figures = evaluation.figures()
    models = figures["models"]
    return write_page(
        path,
        "scores.html",
        evaluation=evaluation,
        figures=figures,
        best=max(models, key=lambda model: model["f1_pooled"]),
        setup=_setup_table(evaluation),
        rerun_notes=rerun_notes(models),
        at_full=_detail_table(models, lambda model: model),
        at_half=_detail_table(models, lambda model: model["half_exposure"]),
        thresholds=_threshold_table(models),
        lightness=lightness_table(models),
        model_labels_note=model_labels_note(evaluation),
        caveat=ITA_CAVEAT,
        bounds=BOUNDS,
        colours=[_LINES[index % len(_LINES)] for index in range(len(models))],
        tints=_TINTS,
        figure=_figure,
        thumbnails=_thumbnails,
    )


def model_labels_note(evaluation: Evaluation) -> str:
    data = evaluation.dataset
    if not (count := data.model_labelled):
        return ""
    which = "The masks" if count == len(data) else f"{count:,} of the {len(data):,} masks"
    return f"{which} are model-labelled, so these figures show agreement with that model."


def overview_table(models: list[Figures]) -> Table:
    head = ["Model", "F1 pooled", "F1 mean", "Precision", "Recall", "ROC area"]
    names = ("f1_pooled", "f1_mean", "precision", "recall", "roc_auc")
    return [[*head, "F1 at half exposure", "Best threshold"]] + [
        [
            model["model"],
            *(_figure(model[name]) for name in names),
            "{f1_pooled:.3f} / {f1_mean:.3f}".format_map(model["half_exposure"]),
            "{best_threshold} (F1 {best_f1_pooled:.3f})".format_map(model),
        ]
        for model in models
    ]


def lightness_table(models: list[Figures]) -> Table:
    groups = [f"{each['group'].title()} ({each['images']:,})" for each in models[0]["lightness"]]
    return [["Model", *groups, "All"]] + [
        [model["model"], *(_figure(each["recall"]) for each in [*model["lightness"], model])]
        for model in models
    ]


def rerun_notes(models: list[Figures]) -> list[str]:
    return [
        f"{model['model']} takes a rerun for each threshold, so its curves and best threshold "
        f"are over {len(model['thresholds'])} thresholds: every {RERUN_STEP}th, 255 and its own."
        for model in models
        if len(model["thresholds"]) < LEVELS
    ]


def _setup_table(evaluation: Evaluation) -> Table:
    pipelines = [each.pipeline for each in evaluation.models]
    rows = [{"Model": each.name} | detector_setup(each) for each in pipelines]
    for row, pipeline, options in zip(rows, pipelines, evaluation.circuits, strict=False):
        row |= circuit_setup(pipeline, options, str(evaluation.simulator), evaluation.stalls)
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def _detail_table(models: list[Figures], part: Callable[[Figures], Figures]) -> Table:
    titles = {
        "f1_pooled": "F1 pooled",
        "f1_mean": "F1 mean",
        "precision": "Precision",
        "recall": "Recall",
        "false_positive_rate": "False-positive rate",
        "accuracy": "Accuracy",
        "mcc": "MCC",
    }
    rows = [[model["model"], *(_figure(part(model)[name]) for name in titles)] for model in models]
    return [["Model", *titles.values()], *rows]


def _threshold_table(models: list[Figures]) -> Table:
    titles = {
        "roc_auc": "ROC area",
        "average_precision": "Average precision",
        "threshold": "Threshold",
        "f1_pooled": "Its F1",
        "best_threshold": "Best threshold",
        "best_f1_pooled": "Best F1",
    }
    rows = [[model["model"], *(_figure(model[name]) for name in titles)] for model in models]
    return [["Model", *titles.values()], *rows]


def _figure(value: float | None) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.3f}"


def _thumbnails(preview: Preview) -> tuple[str, str]:
    """The picture, and its verdicts in colour over a faint copy of it."""
    painted = preview.rgb // 4
    for verdict, tint in _TINTS.items():
        painted[preview.verdicts == verdict] += (np.array(tint) * 0.75).astype(np.uint8)
    picture, verdicts = Image.fromarray(preview.rgb), Image.fromarray(painted)
    return data_address(picture, "JPEG"), data_address(verdicts, "JPEG")
