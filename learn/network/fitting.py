"""From photos and a network's description to its weights."""

import hashlib
import time
from pathlib import Path

import torch

from ...golden.fingerprint import serialise
from ...golden.network import Network
from ...support.errors import InputError
from ...support.progress import progress
from ..datasets import Dataset
from .batches import Batches
from .checkpoint import Checkpoint
from .learner import Learner
from .recipe import Recipe

CHECKPOINT_SECONDS = 20


def fit_network(
    network: Network,
    dataset: Dataset,
    recipe: Recipe,
    device: str | None = None,
    checkpoint: Path | None = None,
) -> Network:
    """Goes on from `checkpoint` if that exists, and keeps it up to date."""
    place = _device(device)
    run = f"({serialise(network)}, {recipe}, {[example.name for example in dataset.examples]})"
    digest = hashlib.sha256(run.encode()).hexdigest()
    kept = Checkpoint(checkpoint, digest) if checkpoint else None
    with torch.random.fork_rng([place] if place.type == "cuda" else []):
        batches = Batches(dataset, recipe, place)
        batches.seek(0)
        learner = Learner(network, recipe, batches.crops)
        first = kept.restore(learner) if kept and kept.path.exists() else 0
        _learn(learner, batches, recipe, first, kept)
    learner.round_weights(1.0)
    return learner.model.described()


def _learn(
    learner: Learner, batches: Batches, recipe: Recipe, first: int, kept: Checkpoint | None
) -> None:
    saved_at = time.monotonic()
    with progress("Training", recipe.steps - first, "step") as bar:
        for step in range(first, recipe.steps):
            if step % recipe.round:
                batches.advance()
            else:
                if kept and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                    kept.save(learner, step)
                    saved_at = time.monotonic()
                batches.seek(step)
                learner.begin_round(step)
                bar.set_postfix_str(f"loss {learner.loss.item():.3f}", refresh=False)
            learner.learn(step)
            bar.update()


def _device(name: str | None) -> torch.device:
    if name not in (None, "cpu", "cuda"):
        raise InputError(f"unknown device {name!r}: choose cpu or cuda")
    if name == "cpu" or (name is None and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA GPU here: use the device cpu")
    torch.backends.cudnn.benchmark = True
    torch.backends.cuda.matmul.allow_tf32 = True  # its 11 bits hold every whole number used
    return torch.device("cuda")
