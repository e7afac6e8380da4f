"""The stream of training batches."""

import numpy as np
import torch

from ..datasets import Dataset
from .augment import augment
from .crops import Crops, draw_crops
from .cuda_graph import GraphedStep
from .photo_cache import PhotoCache
from .recipe import Recipe
from .sampler import RandomSampler


class Batches:
    """`advance` writes the next batch over `crops`."""

    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        self._recipe, self._sampler = recipe, RandomSampler(recipe.batch, device)
        self._photo_cache = PhotoCache(dataset, device, recipe.seed)
        side = recipe.side
        shapes = (3, side, side), (1, side, side), (1, side, side), (1, 1, 1)
        self.crops = Crops(*(torch.zeros(recipe.batch, *each, device=device) for each in shapes))
        self.advance = GraphedStep(self._draw, device)

    def seek(self, step: int) -> None:
        """From here on, batches depend on the seed and `step` alone, so a run can resume."""
        self._photo_cache.prepare(step)
        torch.manual_seed(int(np.random.default_rng([self._recipe.seed, step]).integers(1 << 62)))
        self.advance()

    def _draw(self) -> None:
        drawn = draw_crops(self._photo_cache, self._sampler, self._recipe.side)
        for kept, fresh in zip(self.crops, augment(drawn, self._sampler), strict=True):
            kept.copy_(fresh)
