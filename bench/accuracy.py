"""The tables of docs/models.md: accuracy beside cost, for shipped models and for each method.

python bench/accuracy.py shipped|methods TRAIN VALIDATION TEST
"""

import sys
from dataclasses import replace
from time import perf_counter

from cores import measured
from networks import BUILT_FOR
from tables import table

import skingate
from skingate.golden import Pipeline
from skingate.hdl import Options
from skingate.learn.datasets import open_dataset
from skingate.learn.method import Method, Settings
from skingate.learn.methods import METHODS
from skingate.learn.quantise import Layout
from skingate.learn.training import fit, training_counts
from skingate.models import load_model, shipped

SCORES = ("Validation", "Test", "Half exposure", "Recall, dark / all")
NO_ROW = ("ndsi", "kmeans")  # one is not for photos, and the other has no circuit


def scores(models: list[Pipeline], validation: str, test: str) -> list[list[str]]:
    def f1(figures: dict) -> str:
        return f"{figures['f1_pooled']:.3f} / {figures['f1_mean']:.3f}"

    home, away = (
        skingate.evaluate(each, models).figures()["models"] for each in (validation, test)
    )
    return [
        [
            f1(a),
            f1(b),
            f1(a["half_exposure"]),
            f"{a['lightness'][0]['recall']:.2f} / {a['recall']:.2f}",
        ]
        for a, b in zip(home, away, strict=True)
    ]


def shipped_models(train: str, validation: str, test: str) -> str:
    models = [load_model(name) for name in shipped() if name not in NO_ROW]
    models = [each for each in models if not each.is_converter]
    sizes = {each.name: (1920, 1080) for each in models if not each.is_per_pixel}
    sizes |= {name: size for name, (_, size, *_) in BUILT_FOR.items()}
    jobs = [(m.name, Options(family="ecp5", size=sizes.get(m.name)), "ecp5") for m in models]
    found = zip(models, scores(models, validation, test), measured(jobs), strict=True)
    rows = [
        (f"`{m.name}`", *row, cost.cells, cost.rams, f"{cost.mhz:.0f}") for m, row, cost in found
    ]
    return table(("Model", *SCORES, "LUTs", "Block RAMs", "MHz"), rows)


def methods(train: str, validation: str, test: str) -> str:
    started = perf_counter()
    counts = training_counts(
        open_dataset(train), vary=True, dimmed=Method.dimmed, balance=True, seed=0
    )
    counting = perf_counter() - started  # the same for each, so it is done once and added to each
    fused = (load_model("bayes"), 2.0), (load_model("hsu"), 1.0)
    models, costs = [], []
    others = {name: each for name, each in METHODS.items() if name not in ("bayes", "ellipse")}
    for name, method in others.items():
        started = perf_counter()
        trained = fit(
            method, counts, Settings(members=fused * ("members" in method.takes)), Layout()
        )
        models.append(replace(trained.model, name=name))
        costs.append(
            (f"{trained.quantisation_cost:.3f}", f"{counting + perf_counter() - started:.0f}")
        )
    found = zip(others, scores(models, validation, test), costs, strict=True)
    rows = [(f"`{name}`", *row, *cost) for name, row, cost in found]
    return table(("Method", *SCORES, "Quantising", "Seconds"), rows)


if __name__ == "__main__":
    kind, *folders = sys.argv[1:]
    print({"shipped": shipped_models, "methods": methods}[kind](*folders))
