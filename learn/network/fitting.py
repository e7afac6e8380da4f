"""From photos and a network's description to its weights."""

from pathlib import Path

import torch

from ...golden.fingerprint import serialise
from ...golden.network import Network
from ...support.errors import InputError
from ..checkpoint import Checkpoint
from ..cores import single_threaded_libraries
from ..crops.mixture import Mixture
from ..descent import descend
from .learner import NetworkLearner
from .recipe import Recipe


def fit_network(
    network: Network,
    mixture: Mixture,
    recipe: Recipe,
    device: str | None = None,
    checkpoint: Path | None = None,
) -> Network:
    """Goes on from `checkpoint` if that exists, and keeps it up to date."""
    kept = Checkpoint.of(checkpoint, mixture, serialise(network), recipe) if checkpoint else None
    with single_threaded_libraries():
        learner = NetworkLearner(network, mixture, recipe, _device(device))
        descend(learner, recipe.steps, kept)
        learner.round_weights(1.0)
        return learner.model.described()


def _device(name: str | None) -> torch.device:
    if name not in (None, "cpu", "cuda"):
        raise InputError(f"unknown device {name!r}: choose cpu or cuda")
    if name == "cpu" or (name is None and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA GPU here: use the device cpu")
    return torch.device("cuda")
