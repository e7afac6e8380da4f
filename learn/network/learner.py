"""One network learning from crops of photos."""

from collections.abc import Sequence
from concurrent.futures import Executor
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...golden.network import Network
from ...support.parallel import core_count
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
_LEVEL_RATE, _TABLE_RATE = 8.0, 0.4  # of Adam, as multiples of the weights' rate
_MOST_AT_ONCE = 8  # crops in a thread, so that they stay in the processor's cache
_SAMPLE = 16  # crops whose means stand for all


class NetworkLearner:
    def __init__(
        self, network: Network, mixture: Mixture, recipe: Recipe, device: torch.device
    ) -> None:
        self._recipe, self._device = recipe, device
        self._photos = PhotoCache(mixture, network.as_seen, recipe.seed)
        self._photos.prepare(0)
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(recipe.seed % (1 << 63))
            self.model = LearningNetwork(network, recipe.from_scratch).to(device)
            if recipe.from_scratch:
                self.model.start_afresh(self._sample(0))
        self._start = deepcopy(self.model)
        self._muon = Muon(self.model.layers, recipe).to(device)
        levels = [layer.level for layer in self.model.layers]
        tables = [each for table in self.model.tables.values() for each in table.parameters()]
        groups = [{"params": levels}, {"params": tables}]
        self._adam = torch.optim.Adam(groups, betas=(0.9, 0.99), fused=True)
        self._parameters = list(self.model.parameters())
        self.parts: dict[str, Any] = {"model": self.model, "muon": self._muon, "adam": self._adam}

    def learn(self, step: int, threads: Executor) -> float:
        recipe = self._recipe
        self._photos.prepare(step)
        if step % recipe.round == 0:
            self.model.centre(self._sample(step))
            self.round_weights(recipe.rounded_share(step))
        count = core_count() * -(-recipe.batch // (core_count() * _MOST_AT_ONCE))
        parts = np.array_split(np.arange(recipe.batch), min(count, recipe.batch))
        loss_of = partial(self._loss, self.model.with_learned_tables(), step)
        loss = set_gradients(self._parameters, loss_of, parts, threads)
        rate = recipe.rate * recipe.rate_factor(step)
        for group, factor in zip(self._adam.param_groups, (_LEVEL_RATE, _TABLE_RATE), strict=True):
            group["lr"] = rate * factor
        self._muon.step(rate)
        self._adam.step()
        return loss

    def round_weights(self, share: float) -> None:
        for layer in self.model.layers if share else ():
            if self._recipe.from_scratch and not layer.rounded.any():
                layer.choose_shift()
            layer.round_nearest(share)

    def _crops(self, step: int, numbers: Sequence[int]) -> list[Crop]:
        randoms = (np.random.default_rng([self._recipe.seed, step, each]) for each in numbers)
        return [draw_crop(self._photos.draw(each), each, self._recipe.side) for each in randoms]

    def _sample(self, step: int) -> Batch:
        pictures = [crop.rgb for crop in self._crops(step, range(_SAMPLE))]
        scored = slice(0, None, STRIDE)
        return Batch.of(self.model.with_learned_tables(), pictures, scored, self._device)

    def _loss(self, network: Network, step: int, numbers: Sequence[int]) -> Tensor:
        crops, scored = self._crops(step, numbers), slice(step % STRIDE, None, STRIDE)
        skin = np.stack([crop.skin[scored, scored] for crop in crops]) / np.float32(255)
        if rehearsed := self._rehearsed(step, numbers):
            for at in rehearsed:
                random = np.random.default_rng([self._recipe.seed, step, numbers[at], 1])
                crops[at] = Crop(collage(crops[at].rgb, random), crops[at].skin, None, 1.0)
            with torch.no_grad():
                collages = [crops[at] for at in rehearsed]
                logits = self._logits(self._start, self._start.network, collages, scored)
            skin[rehearsed] = logits.sigmoid().cpu().numpy()
        counted = np.ones_like(skin)
        for plane, crop in zip(counted, crops, strict=True):
            if crop.counted is not None:
                plane[:] = crop.counted[scored, scored] == 255
        costs = np.array([[[crop.cost]] for crop in crops], np.float32)
        truth = (torch.from_numpy(each).to(self._device) for each in (skin, counted, costs))
        logits = self._logits(self.model, network, crops, scored)
        return mask_loss(logits, *truth) / self._recipe.batch

    def _rehearsed(self, step: int, numbers: Sequence[int]) -> list[int]:
        """Holding on to its own answers for pictures unlike the user's, it does not forget."""
        every, first = self._recipe.rehearsal, step * self._recipe.batch + 1
        return [at for at, number in enumerate(numbers) if every and (first + number) % every == 0]

    def _logits(
        self, model: LearningNetwork, network: Network, crops: list[Crop], scored: slice
    ) -> Tensor:
        scores = model(Batch.of(network, [crop.rgb for crop in crops], scored, self._device))
        return (scores - (THRESHOLD - 0.5)) / SCORES_PER_LOGIT
