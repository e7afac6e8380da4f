"""Trains the labeller's head."""

from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from ..checkpoint import Checkpoint
from ..cores import fastest_float
from ..crops.mixture import Mixture
from ..descent import descend, mask_loss, set_gradients
from ..network.recipe import Recipe
from .backbone import Backbone
from .head import Head
from .views import prepare_views

_ADAM_RATE = 0.25  # as a multiple of Muon's
_ROUGH_WEIGHT = 0.25


def fit_head(backbone: Backbone, mixture: Mixture, recipe: Recipe, folder: Path) -> Head:
    """`folder` holds the tokens and the checkpoint. A run goes on from what it finds there."""
    learner = HeadLearner(prepare_views(backbone, mixture.examples, folder), mixture, recipe)
    descend(learner, recipe.steps, Checkpoint.of(folder / "state", mixture, recipe))
    return learner.head


class HeadLearner:
    def __init__(self, views: list[list[Path]], mixture: Mixture, recipe: Recipe) -> None:
        self._views, self._recipe = views, recipe
        self._chances = np.divide(mixture.chances, sum(mixture.chances))
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(recipe.seed % (1 << 63))
            self.head = Head()
        self._parameters = list(self.head.parameters())
        matrices = [each for each in self._parameters if each.ndim == 2 and len(each) > 4]
        others = [each for each in self._parameters if each.ndim == 1 or len(each) <= 4]
        muon = torch.optim.Muon(matrices, weight_decay=0.03, momentum=0.9)
        adam = torch.optim.Adam(others, betas=(0.9, 0.99), fused=True)
        self.parts: dict[str, Any] = {"head": self.head, "muon": muon, "adam": adam}

    def learn(self, step: int, threads: Executor) -> float:
        recipe, loss_of = self._recipe, partial(self._loss, step)
        loss = set_gradients(self._parameters, loss_of, range(recipe.batch), threads)
        for name, factor in ("muon", 1), ("adam", _ADAM_RATE):
            self.parts[name].param_groups[0]["lr"] = recipe.rate * recipe.rate_factor(step) * factor
            self.parts[name].step()
        return loss

    def _loss(self, step: int, number: int) -> Tensor:
        random = np.random.default_rng([self._recipe.seed, step, number])
        views = self._views[random.choice(len(self._views), p=self._chances)]
        view = load_file(views[random.integers(len(views))])
        if random.random() < 0.5:  # the tokens are not those of a mirrored photo, but near enough
            view = {name: plane.flip(1) for name, plane in view.items()}
        dropout = torch.Generator().manual_seed(int(random.integers(1 << 62)))
        fine, rough = self.head(view["tokens"], view["rgb"], fastest_float(), dropout)
        skin = view["skin"][None] / 255
        counted = (view["counted"][None] == 255).float() if "counted" in view else skin * 0 + 1
        coarse = (functional.avg_pool2d(each, 8) for each in (skin, counted))
        loss = mask_loss(fine, skin, counted) + _ROUGH_WEIGHT * mask_loss(rough, *coarse)
        return loss / self._recipe.batch
