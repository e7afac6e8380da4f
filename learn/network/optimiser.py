"""Muon (Jordan et al., 2024) for the layers' weights: steps of equal size in every direction.

It needs no batch normalisation, and keeps a layer's weights of one size, as its one shift needs.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .layer import LearningLayer
from .recipe import Recipe

_MOMENTUM = 0.9
_USUAL_LIMIT = 16  # that of 5-bit weights
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(nn.Module):
    """All layers share one padded tensor, so that a step is a few large operations."""

    momentum: Tensor

    def __init__(self, layers: Sequence[LearningLayer], recipe: Recipe) -> None:
        super().__init__()
        self._layers, self._decay = tuple(layers), recipe.decay
        if not recipe.from_scratch:  # coarser weights must stray further before they change at all
            self._decay *= layers[0].limit / _USUAL_LIMIT
        self._anchors = [each.weights.detach() * (not recipe.from_scratch) for each in layers]
        sides = zip(*(layer.weights.shape for layer in layers), strict=True)
        self.register_buffer("momentum", torch.zeros(len(layers), *map(max, sides)))

    @torch.no_grad()
    def step(self, rate: float) -> None:
        gradients = torch.zeros_like(self.momentum)
        for layer, part in zip(self._layers, self._parts(gradients), strict=True):
            assert layer.weights.grad is not None
            part.copy_(layer.weights.grad.masked_fill(layer.rounded, 0))
        self.momentum.lerp_(gradients, 1 - _MOMENTUM)
        steps = _orthogonal(gradients.lerp_(self.momentum, _MOMENTUM))
        for layer, part, anchor in zip(
            self._layers, self._parts(steps), self._anchors, strict=True
        ):
            change = part.add(layer.weights - anchor, alpha=self._decay)
            layer.weights.sub_(change.masked_fill_(layer.rounded, 0), alpha=rate)

    def _parts(self, padded: Tensor) -> list[Tensor]:
        shapes = (layer.weights.shape for layer in self._layers)
        return [padded[at, :rows, :columns] for at, (rows, columns) in enumerate(shapes)]


def _orthogonal(matrices: Tensor) -> Tensor:
    a, b, c = _NEWTON_SCHULZ
    matrices = matrices / (matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        factor = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        matrices = torch.baddbmm(matrices, factor, matrices, beta=a)
    return matrices
