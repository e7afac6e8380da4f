"""Training a network. PyTorch is imported only after the arguments have been checked."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..golden import Pipeline
from ..golden.network import Network
from ..learn.crops.mixture import NO_SKIN_WEIGHT, Mixture
from ..learn.datasets import Dataset, Place, open_dataset, skinless_dataset
from ..learn.figures import Confusion
from ..learn.network import recipe
from ..models.shape import read_shape
from ..software.detector import Model, load_model
from ..software.finding import detect
from ..support.errors import InputError
from ..support.extras import require_extra
from ..support.progress import waiting
from .holdout import Finder, Holdout, confusions, score_holdout

NETWORKS = ("context", "context-small", "context-large")
_SCORED_PHOTOS = 100

Data = Dataset | Place
Weighted = Data | Iterable[Data | tuple[Data, float | None]]


@dataclass(frozen=True)
class TrainedNetwork:
    """`f1` and `f1_before` are pooled over up to 100 of the training photos. `apart` has the
    figures on each set's photos that training did not see."""

    model: Pipeline
    f1: float
    f1_before: float | None
    apart: list[Holdout]
    steps: int


def train_network(
    start: Model,
    dataset: Weighted,
    *,
    no_skin: Weighted = (),
    from_scratch: bool | Place = False,
    steps: int | None = None,
    batch: int | None = None,
    device: str | None = None,
    checkpoint: Place | None = None,
    resume: bool = False,
    seed: int = 0,
) -> TrainedNetwork:
    """Fine-tune the network `start`. `from_scratch` keeps only its shape, or names another.

    The keywords are the options of `skingate train`; `checkpoint` names a file to resume from.
    """
    first = starting_point(start, from_scratch)
    assert isinstance(first.engine, Network)
    usual = recipe.FROM_SCRATCH if from_scratch else recipe.FINE_TUNING
    chosen = recipe.recipe_for(usual, steps, batch, seed)
    kept = None if checkpoint is None else Path(checkpoint)
    check_resume(kept, resume, is_ours=bool(kept and kept.is_file()))
    mixture = mixture_of(dataset, no_skin)
    require_extra("train", "training a network", "torch")

    from ..learn.network.fitting import fit_network

    network = fit_network(first.engine, mixture, chosen, device, kept)
    about = "Trained from scratch" if from_scratch else f"Fine-tuned from {first.name}"
    if any(each.labeller for each in mixture.examples):
        about += ", with model-labelled masks"
    model = replace(first, engine=network, about=about)
    after, before = _finder(model), None if from_scratch else _finder(first)
    with waiting("scoring"):
        f1s = _f1(after, mixture), _f1(before, mixture) if before else None
        apart = score_holdout(mixture.apart, after, before)
    return TrainedNetwork(model, *f1s, apart, chosen.steps)


def check_resume(checkpoint: Path | None, resume: bool, is_ours: bool) -> None:
    """Only `resume` goes on from a checkpoint, and nothing overwrites one."""
    if resume and not is_ours:
        raise InputError(f"{checkpoint or 'checkpoint'}: there is nothing to resume")
    if checkpoint and checkpoint.exists() and not resume:
        raise InputError(f"{checkpoint} holds an earlier run: give --resume, or delete it")


def starting_point(start: Model, from_scratch: bool | Place) -> Pipeline:
    first = replace(load_model(start), previous_frame=False)
    if not isinstance(network := first.engine, Network):
        raise InputError(f"{first.name} is no network: start from {' or '.join(NETWORKS)}")
    if isinstance(from_scratch, str | os.PathLike):
        network = read_shape(path := Path(from_scratch), network)
        first = replace(first, engine=network, name=path.stem)
    axes = (axis for each in network.features for axis in getattr(each, "axes", [each]))
    if network.standard != "opencv" or any(
        getattr(a, "channel", "") in ("h", "s", "v") for a in axes
    ):
        raise InputError("only a network on RGB or OpenCV's YCbCr can be trained")
    return first


def mixture_of(datasets: Weighted, no_skin: Weighted) -> Mixture:
    sets = []
    for given, opened, usual in (
        (datasets, open_dataset, 1),
        (no_skin, skinless_dataset, NO_SKIN_WEIGHT),
    ):
        for each in [given] if isinstance(given, Dataset | str | os.PathLike) else given:
            data, weight = each if isinstance(each, tuple) else (each, None)
            data = data if isinstance(data, Dataset) else opened(data)
            sets.append((data, usual if weight is None else weight))
    return Mixture.of(sets)


def _finder(model: Pipeline) -> Finder:
    return partial(detect, model=model, order="rgb")


def _f1(find: Finder, mixture: Mixture) -> float:
    chosen = mixture.examples[:: -(-len(mixture.examples) // _SCORED_PHOTOS)]
    return sum(confusions(chosen, find), Confusion()).f1
