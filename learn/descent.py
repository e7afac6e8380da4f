"""What the trainers share: gradients from all the cores, the loss, and the loop."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, Protocol

import torch
from torch import Tensor
from torch.nn import functional

from ..support.parallel import core_count
from ..support.progress import progress
from .checkpoint import Checkpoint

CHECKPOINT_SECONDS = 20
_F1_WEIGHT = 0.4
_LEAST_SKIN = 0.01  # of a picture; less than this weighs little in its F1


class Learner(Protocol):
    parts: dict[str, Any]  # the modules and optimisers, whose states a checkpoint holds

    def learn(self, step: int, threads: Executor) -> float:
        """Take a step that depends on `parts` and `step` alone, and give the loss."""


def descend(learner: Learner, steps: int, kept: Checkpoint | None) -> None:
    """Goes on from the checkpoint if that exists, and keeps it up to date."""
    first = kept.restore(learner.parts) if kept and kept.path.exists() else 0
    saved_at, mean_loss = time.monotonic(), None
    with ThreadPoolExecutor(core_count()) as threads:
        with progress("Training", steps - first, "step") as bar:
            for step in range(first, steps):
                if kept and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                    kept.save(learner.parts, step)
                    saved_at = time.monotonic()
                loss = learner.learn(step, threads)
                mean_loss = loss if mean_loss is None else 0.98 * mean_loss + 0.02 * loss
                bar.set_postfix_str(f"loss {mean_loss:.3f}", refresh=False)
                bar.update()


def set_gradients[T](
    parameters: Sequence[Tensor],
    loss_of: Callable[[T], Tensor],
    parts: Iterable[T],
    threads: Executor,
) -> float:
    """Those of the sum of the parts' losses, which it gives. It adds in order, so runs repeat."""

    def work(part: T) -> tuple[float, Any]:
        loss = loss_of(part)
        return loss.item(), torch.autograd.grad(loss, parameters)

    losses, gradients = zip(*threads.map(work, parts), strict=True)
    for parameter, (first, *others) in zip(parameters, zip(*gradients, strict=True), strict=True):
        parameter.grad = sum(others, first)
    return sum(losses)


def mask_loss(logits: Tensor, skin: Tensor, counted: Tensor, cost: Tensor | float = 1) -> Tensor:
    """Cross-entropy, and soft F1 so that small patches of skin count too, summed over pictures.

    Tensors are pictures x rows x columns. Missing skin has the `cost`, and a false find 1.
    """
    true = skin * counted
    weight = counted + true * (cost - 1)
    entropy = functional.binary_cross_entropy_with_logits(logits, skin, weight) * len(logits)
    found = logits.sigmoid() * counted
    hits, called, true = (each.mean((1, 2), True) for each in (found * skin, found, true))
    wrong = called - hits + cost * (true - hits)
    return entropy + _F1_WEIGHT * (wrong / (wrong + 2 * hits + _LEAST_SKIN)).sum()
