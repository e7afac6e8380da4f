"""The tables of docs/models.md: accuracy beside cost, for shipped models and for each method.

python bench/accuracy.py shipped|methods TRAIN VALIDATION TEST
python bench/accuracy.py labeller VALIDATION STREET ROOMS
"""

import sys
from dataclasses import replace
from time import perf_counter

from cores import measured
from tables import table

import skingate
from skingate.golden import Pipeline
from skingate.hdl import Options
from skingate.labelled.holdout import score_holdout
from skingate.learn.crops.mixture import kept_apart
from skingate.learn.datasets import open_dataset, skinless_dataset
from skingate.learn.labeller import SHIPPED_HEAD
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
    small = [each for each in models if not each.is_network]  # networks.py has the others' costs
    sizes = {each.name: (1920, 1080) for each in small if not each.is_per_pixel}
    jobs = [(m.name, Options(family="ecp5", size=sizes.get(m.name)), "ecp5") for m in small]
    costs = {
        model.name: (cost.cells, cost.rams, f"{cost.mhz:.0f}")
        for model, cost in zip(small, measured(jobs), strict=True)
    }
    rows = [
        (f"`{model.name}`", *row, *costs.get(model.name, [""] * 3))
        for model, row in zip(models, scores(models, validation, test), strict=True)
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


def labeller(validation: str, street: str, rooms: str) -> str:
    """Of STREET, it scores the tenth that `train labeller` keeps apart."""
    from skingate.learn.cores import single_threaded_libraries
    from skingate.learn.labeller.backbone import Backbone
    from skingate.learn.labeller.model import Labeller, read_head

    model = Labeller(Backbone(), read_head(SHIPPED_HEAD))
    tenth = kept_apart(open_dataset(street))
    sets = open_dataset(validation), tenth, skinless_dataset(rooms)
    with single_threaded_libraries():
        found = score_holdout(sets, lambda rgb: model.chances(rgb) >= 128)
    rows = [(each.dataset, each.photos, f"{each.f1:.4f}", f"{each.marked:.4%}") for each in found]
    return table(("Set", "Photos", "Mean F1", "Marked"), rows)


if __name__ == "__main__":
    kind, *folders = sys.argv[1:]
    kinds = {"shipped": shipped_models, "methods": methods}
    print((kinds | {"labeller": labeller})[kind](*folders))
