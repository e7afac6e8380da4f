"""Random numbers for each crop of a batch, shaped to multiply its planes."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class RandomSampler:
    count: int
    device: torch.device

    def uniform(self, low: float, high: float) -> Tensor:
        return torch.empty(self.count, 1, 1, 1, device=self.device).uniform_(low, high)

    def log_uniform(self, low: float, high: float) -> Tensor:
        return self.uniform(math.log(low), math.log(high)).exp()

    def normal(self, spread: float, channels: int = 1, side: int = 1) -> Tensor:
        return torch.empty(self.count, channels, side, side, device=self.device).normal_(0, spread)

    def bernoulli(self, share: float) -> Tensor:
        return self.uniform(0, 1) < share

    def sometimes(self, share: float, value: Tensor, otherwise: Tensor | float) -> Tensor:
        return torch.where(self.bernoulli(share), value, otherwise)
