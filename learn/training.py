"""Fits a method to a data set's colour counts, and makes a pipeline of the result."""

from dataclasses import dataclass

import numpy as np

from ..golden import Ellipse, Pipeline, Rule
from ..support.progress import waiting
from .counting import count_colours, in_varied_light
from .counts import ColourCounts
from .datasets import Dataset
from .method import Method, Settings
from .quantise import Layout, quantise

_FITTING_COLOURS = 1_500_000


@dataclass(frozen=True)
class Trained:
    """Both F1s are on the training counts: the model's own, and the method's before any table."""

    model: Pipeline
    f1: float
    f1_unquantised: float

    @property
    def quantisation_cost(self) -> float:
        return self.f1_unquantised - self.f1


def training_counts(
    dataset: Dataset, *, vary: bool, dimmed: float, balance: bool, seed: int
) -> ColourCounts:
    random = np.random.default_rng(seed)
    counts = count_colours(dataset, balance)
    if vary:
        with waiting("varying the light"):
            counts = in_varied_light(counts.thinned(2 * _FITTING_COLOURS, random), dimmed, random)
    return counts.thinned(_FITTING_COLOURS, random)


def fit(method: Method, counts: ColourCounts, settings: Settings, layout: Layout) -> Trained:
    with waiting("fitting"):
        fitted = method.fit(counts, settings)
    if isinstance(fitted, Rule | Ellipse):
        model = Pipeline(fitted)
        f1 = counts.f1(model.mask(counts.colours))
        return Trained(model, f1, f1)
    with waiting("filling the table"):
        table, unquantised = quantise(fitted, counts, layout, np.random.default_rng(settings.seed))
    model = Pipeline(table)
    return Trained(model, counts.f1(model.mask(counts.colours)), unquantised)
