"""Training a network. PyTorch is imported only after the arguments have been checked."""

import os
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from ..golden import Pipeline
from ..golden.network import Network
from ..learn.datasets import Dataset, open_dataset
from ..learn.figures import Confusion
from ..learn.network.recipe import recipe_for
from ..software.detector import Model, load_model
from ..support.errors import InputError, ToolError
from ..support.parallel import parallel_map
from ..support.progress import waiting

NETWORKS = ("context", "context-small")
_SCORED_PHOTOS = 200


@dataclass(frozen=True)
class TrainedNetwork:
    """Pooled F1 on up to 200 of the training photos: after training, and before."""

    model: Pipeline
    f1: float
    f1_before: float | None
    steps: int


def train_network(
    start: Model,
    dataset: Dataset | str | os.PathLike[str],
    *,
    from_scratch: bool = False,
    steps: int | None = None,
    batch: int | None = None,
    device: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    resume: bool = False,
    seed: int = 0,
) -> TrainedNetwork:
    """Fine-tune the network `start`, or with `from_scratch` keep only its architecture.

    docs/training.md explains the keywords.
    """
    first = load_model(start)
    if not isinstance(first.engine, Network):
        raise InputError(f"{first.name} is no network: start from {' or '.join(NETWORKS)}")
    _check_trainable(first.engine)
    recipe = recipe_for(from_scratch, steps, batch, seed)
    kept = None if checkpoint is None else Path(checkpoint)
    if resume and not (kept and kept.is_file()):
        raise InputError(f"{kept or 'checkpoint'}: there is nothing to resume")
    if kept and kept.exists() and not resume:
        raise InputError(f"{kept} holds an earlier run: give --resume, or delete it")
    if find_spec("torch") is None:
        raise ToolError("training a network needs PyTorch: python -m pip install torch")
    data = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    if not data.is_pictures:
        raise InputError(f"{data.name} is a table of pixels, and a network learns from photos")

    from ..learn.network.fitting import fit_network

    network = fit_network(first.engine, data, recipe, device, kept)
    about = "Trained from scratch" if from_scratch else f"Fine-tuned from {first.name}"
    model = replace(first, engine=network, about=about)
    with waiting("scoring"):
        before = None if from_scratch else _f1(first, data)
        return TrainedNetwork(model, _f1(model, data), before, recipe.steps)


def _check_trainable(network: Network) -> None:
    axes = (axis for each in network.features for axis in getattr(each, "axes", [each]))
    if network.standard != "opencv" or any(
        getattr(a, "channel", "") in ("h", "s", "v") for a in axes
    ):
        raise InputError("only a network on RGB or OpenCV's YCbCr can be trained")


def _f1(model: Pipeline, data: Dataset) -> float:
    def confusion_at(at: int) -> Confusion:
        labelled = data[at].load()
        counted = ... if labelled.counted is None else labelled.counted
        return Confusion.of(labelled.skin[counted], model.mask(labelled.rgb)[counted])

    chosen = range(0, len(data), -(-len(data) // _SCORED_PHOTOS))
    return sum(parallel_map(confusion_at, chosen), Confusion()).f1
