"""Making a model: from labelled data, or from any function of colour."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..golden import Pipeline, Table
from ..learn.counts import COLOURS, ColourCounts, colours_of
from ..learn.datasets import Dataset, open_dataset
from ..learn.method import ColourFunction, Method, Settings
from ..learn.methods import METHODS
from ..learn.quantise import INDEXES, Layout, evaluate
from ..learn.spaces import SPACES, space_named
from ..learn.training import Trained, fit, training_counts
from ..software.detector import Model, load_model, require_classifier
from ..support.errors import InputError
from .network_training import NETWORKS

_TABULATED_COLOURS = 1_500_000


def train(
    method: str | ColourFunction,
    dataset: Dataset | str | os.PathLike[str],
    *,
    space: str | None = None,
    bins: int | None = None,
    components: int | None = None,
    members: Sequence[Model | tuple[Model, float]] = (),
    index: str | None = None,
    score_bits: int | None = None,
    memory: int | None = None,
    vary: bool = True,
    dimmed: float | None = None,
    balance: bool = True,
    seed: int = 0,
) -> Trained:
    """Fit a method, or make a table of a function from N x 3 RGB colours to N scores.

    The keywords are the options of `skingate train`. `memory` counts bits.
    """
    name, chosen = _method(method)
    if seed < 0:
        raise InputError(f"a seed is a whole number from 0 up, not {seed}")
    if dimmed is not None and not (vary and 0 <= dimmed <= 1):
        raise InputError("the dimmed share lies from 0 to 1, and needs varied light")
    dimmed = chosen.dimmed if dimmed is None else dimmed
    if space is not None:
        space_named(space)
    weighted = (each if isinstance(each, tuple) else (each, 1.0) for each in members)
    models = tuple((require_classifier(load_model(each)), weight) for each, weight in weighted)
    if space is None and index in SPACES and "bins" in chosen.takes:
        space = index  # a histogram is best on the table's own axes
    settings = Settings(space, bins, components, models, seed)
    for option in ("space", "components", "members"):
        if getattr(settings, option) not in (None, ()) and option not in chosen.takes:
            raise InputError(f"{name} takes no {option}")
    if "members" in chosen.takes and not members:
        raise InputError(f"{name} needs members: give --member MODEL[:WEIGHT] for each")
    own_index = space if bins and space in INDEXES else None  # a histogram's bins become cells
    layout = Layout(index or own_index or Layout.index, bins, score_bits, memory)

    data = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    counts = training_counts(data, vary=vary, dimmed=dimmed, balance=balance, seed=seed)
    trained = fit(chosen, counts, settings, layout)
    if not isinstance(trained.model.engine, Table) and layout != Layout():
        raise InputError(f"{name} gives no table, so it takes no memory, index, bins or score bits")
    about = f"Trained by {name}" + (f" in {space}" if space else "")
    return replace(trained, model=replace(trained.model, name=name, about=about))


def tabulate(
    function: ColourFunction,
    threshold: float = 0.5,
    *,
    index: str = Layout.index,
    bins: int | None = None,
    score_bits: int | None = None,
    memory: int | None = None,
) -> Pipeline:
    """The table whose mask is nearest to function(rgb) >= threshold, with no data."""
    layout = Layout(index, bins, score_bits, memory)
    picked = np.random.default_rng(0).choice(COLOURS, _TABULATED_COLOURS, replace=False)
    colours = colours_of(picked)
    skin = (evaluate(function, colours) >= threshold).astype(np.float32)
    if skin.min() == skin.max():
        raise InputError(f"the function is on one side of {threshold} for every colour tried")
    name, method = _method(function)
    trained = fit(method, ColourCounts(colours, skin, 1 - skin), Settings(), layout)
    return replace(trained.model, name=name)


def _method(method: str | ColourFunction) -> tuple[str, Method]:
    if callable(method):
        return "function", Method(lambda counts, settings: method, "a function of colour")
    if method in NETWORKS:
        raise InputError(f"{method} is a network: call train_network")
    if method not in METHODS:
        raise InputError(
            f"unknown method {method!r}: choose from {', '.join([*METHODS, *NETWORKS])}"
        )
    return method, METHODS[method]
