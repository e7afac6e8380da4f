"""One network learning from crops of photos."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...golden.network import Network
from ...support.parallel import core_count, parallel_map
from ..cores import fastest_float
from ..crops.collage import collage
from ..crops.crop import Crop, draw_crop
from ..crops.mixture import Mixture
from ..crops.photo_cache import PhotoCache
from ..descent import mask_loss, set_gradients
from .batch import Batch
from .model import SCORES_PER_LOGIT, THRESHOLD, LearningNetwork
from .optimiser import Muon
from .recipe import Recipe

STRIDE = 4  # between the pixels that are scored: their neighbours would teach little more
_LEVEL_RATE, _TABLE_RATE = 1 / 8, 0.4  # of Adam, by the weights' rate; the first by a level's range
_MOST_AT_ONCE = 8  # crops in a thread, so that they stay in the processor's cache
_MOST_COLLAGES, _REUSES = 400, 6
_SAMPLE = 8  # crops whose means stand for all


class NetworkLearner:
    def __init__(
        self, network: Network, mixture: Mixture, recipe: Recipe, device: torch.device
    ) -> None:
        self._recipe = recipe
        self._has_bfloat16 = device.type == "cpu" and fastest_float() == torch.bfloat16
        self._collages: list[Crop] = []
        self._photos = PhotoCache(mixture, network.as_seen, recipe.seed)
        self._photos.prepare(0)
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(recipe.seed % (1 << 63))
            self.model = LearningNetwork(network, recipe.from_scratch).to(device)
            if recipe.from_scratch:
                self.model.start_afresh(self._sample(0))
        self._collages = self._rehearsal() if recipe.rehearsal else []
        self._muon = Muon(self.model.layers, recipe).to(device)
        levels = [layer.level for layer in self.model.layers]
        tables = [each for table in self.model.tables.values() for each in table.parameters()]
        groups = [{"params": levels}, {"params": tables}]
        self._adam = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
        self._parameters = [each for layer in self.model.layers for each in layer.parameters()]
        self.parts: dict[str, Any] = {"model": self.model, "muon": self._muon, "adam": self._adam}

    def learn(self, step: int, threads: Executor) -> float:
        recipe = self._recipe
        self._photos.prepare(step)
        if step % recipe.round == 0:
            self.model.centre(self._sample(step))
            self.round_weights(recipe.rounded_share(step))
        count = core_count() * -(-recipe.batch // (core_count() * _MOST_AT_ONCE))
        parts = np.array_split(np.arange(recipe.batch), min(count, recipe.batch))
        # The tables are worked out once, and the threads' gradients stop at their levels.
        levels = self.model.table_levels()
        tables = {at: each.detach().requires_grad_() for at, each in levels.items()}
        self.model.zero_grad()
        loss_of = partial(self._loss, tables, step)
        loss = set_gradients([*self._parameters, *tables.values()], loss_of, parts, threads)
        torch.autograd.backward(list(levels.values()), [each.grad for each in tables.values()])
        rate = recipe.rate * recipe.rate_factor(step)
        factors = _LEVEL_RATE * (1 << self.model.network.activation_bits), _TABLE_RATE
        for group, factor in zip(self._adam.param_groups, factors, strict=True):
            group["lr"] = rate * factor
        self._muon.step(rate)
        self._adam.step()
        return loss

    def round_weights(self, share: float) -> None:
        for layer in self.model.layers if share else ():
            if self._recipe.from_scratch and not layer.rounded.any():
                layer.choose_shift()
            layer.round_nearest(share)

    def _crop(self, step: int, number: int) -> Crop:
        recipe, random = self._recipe, np.random.default_rng([self._recipe.seed, step, number])
        if self._collages and (step * recipe.batch + number + 1) % recipe.rehearsal == 0:
            return self._collages[random.integers(len(self._collages))]
        return draw_crop(self._photos.draw(random), random, recipe.side)

    def _rehearsal(self) -> list[Crop]:
        """Pictures unlike the user's, with the start's own answers as masks, against forgetting."""
        recipe, tables = self._recipe, self.model.table_levels()

        @torch.no_grad()
        def make(number: int) -> Crop:
            random = np.random.default_rng([recipe.seed, recipe.steps, number])
            picture = collage(draw_crop(self._photos.draw(random), random, recipe.side).rgb, random)
            batch = Batch.of(self.model.network, tables, [picture], slice(None))
            chances = self._logits(batch)[0].sigmoid()
            return Crop(picture, chances.mul(255).round().byte().cpu().numpy(), None, 1.0)

        count = min(_MOST_COLLAGES, 1 + recipe.steps * recipe.batch // (recipe.rehearsal * _REUSES))
        return list(parallel_map(make, range(count)))

    def _sample(self, step: int) -> Batch:
        pictures = [self._crop(step, number).rgb for number in range(_SAMPLE)]
        tables = self.model.table_levels()
        return Batch.of(self.model.network, tables, pictures, slice(0, None, STRIDE))

    def _logits(self, batch: Batch, is_rough: bool = False) -> Tensor:
        return (self.model(batch, is_rough) - (THRESHOLD - 0.5)) / SCORES_PER_LOGIT

    def _loss(self, tables: dict[int, Tensor], step: int, numbers: Sequence[int]) -> Tensor:
        crops = [self._crop(step, number) for number in numbers]
        scored = slice(step % STRIDE, None, STRIDE)
        skin = np.stack([crop.skin[scored, scored] for crop in crops]) / np.float32(255)
        counted = np.ones_like(skin)
        for plane, crop in zip(counted, crops, strict=True):
            if crop.counted is not None:
                plane[:] = crop.counted[scored, scored] == 255
        costs = np.array([[[crop.cost]] for crop in crops], np.float32)
        moves = np.array([crop.move for crop in crops])
        batch = Batch.of(self.model.network, tables, [crop.rgb for crop in crops], scored, moves)
        logits = self._logits(batch, self._has_bfloat16 and self._recipe.is_rough(step))
        truth = (torch.from_numpy(each).to(logits.device) for each in (skin, counted, costs))
        return mask_loss(logits, *truth) / self._recipe.batch
