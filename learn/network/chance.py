"""Random numbers for each crop of a batch, shaped to multiply its planes."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Chance:
    count: int
    device: torch.device

    def between(self, low: float, high: float) -> Tensor:
        return torch.empty(self.count, 1, 1, 1, device=self.device).uniform_(low, high)

    def factor(self, low: float, high: float) -> Tensor:
        """Even in its logarithm."""
        return self.between(math.log(low), math.log(high)).exp()

    def normal(self, spread: float, channels: int = 1, side: int = 1) -> Tensor:
        return torch.empty(self.count, channels, side, side, device=self.device).normal_(0, spread)

    def happens(self, share: float) -> Tensor:
        return self.between(0, 1) < share

    def sometimes(self, share: float, value: Tensor, otherwise: Tensor | float) -> Tensor:
        return torch.where(self.happens(share), value, otherwise)
