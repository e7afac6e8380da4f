"""The stream of training batches."""

import numpy as np
import torch

from ..datasets import Dataset
from .camera import vary
from .chance import Chance
from .crops import Crops, draw_crops
from .pool import Pool
from .recipe import Recipe
from .replay import Replayed


class Batches:
    """`advance` writes the next batch over `crops`."""

    def __init__(self, dataset: Dataset, recipe: Recipe, device: torch.device) -> None:
        self._recipe, self._chance = recipe, Chance(recipe.batch, device)
        self._pool = Pool(dataset, device, recipe.seed)
        side = recipe.side
        shapes = (3, side, side), (1, side, side), (1, side, side), (1, 1, 1)
        self.crops = Crops(*(torch.zeros(recipe.batch, *each, device=device) for each in shapes))
        self.advance = Replayed(self._draw, device)

    def seek(self, step: int) -> None:
        """From here on, batches depend on the seed and `step` alone, so a run can resume."""
        self._pool.prepare(step)
        torch.manual_seed(int(np.random.default_rng([self._recipe.seed, step]).integers(1 << 62)))
        self.advance()

    def _draw(self) -> None:
        drawn = draw_crops(self._pool, self._chance, self._recipe.side)
        for kept, fresh in zip(self.crops, vary(drawn, self._chance), strict=True):
            kept.copy_(fresh)
