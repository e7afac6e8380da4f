"""Any network description as a PyTorch module. With its weights rounded, it equals golden."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...golden import Table
from ...golden.network import FEATURES, Contrast, Network
from ...golden.network.features import bits_of
from . import exact
from .layer import LearningLayer
from .table import LearningTable

THRESHOLD = 128
SCORES_PER_LOGIT = 16


class LearningNetwork(nn.Module):
    def __init__(self, network: Network, from_scratch: bool = False) -> None:
        super().__init__()
        self.network = network
        self.tables = {
            at: LearningTable(feature, from_scratch)
            for at, feature in enumerate(network.features)
            if isinstance(feature, Table)
        }
        self.layers = [LearningLayer(network, layer) for layer in network.layers]
        self.parts = nn.ModuleList([*self.tables.values(), *self.layers])

    def forward(self, rgb: Tensor) -> Tensor:
        """Scores of pictures x 3 x rows x columns, from 0 to 255."""
        height, width = rgb.shape[2:]
        guide, sources = self._sources(rgb)
        ends = sources[-1] * (1 << 8 - self.network.activation_bits)
        low, high = exact.between_cells(ends, height, width).split(1, 1)
        return exact.floor(torch.lerp(low, high, guide / (1 << self.network.guide.score_bits)))

    @torch.no_grad()
    def centre(self, rgb: Tensor) -> None:
        _, sources = self._sources(rgb)
        for layer in self.layers:
            layer.centre(sources)

    @torch.no_grad()
    def start_afresh(self, rgb: Tensor) -> None:
        """Random weights, scaled so that every channel uses its range on these pictures."""
        rows = self.network.rows_needed(rgb.shape[2])
        sources = self._sources(rgb)[1][:1]
        for layer, count in zip(self.layers, rows[1:], strict=True):
            is_last = layer is self.layers[-1]
            layer.centre(sources)
            layer.weights.copy_(nn.init.orthogonal_(torch.empty(layer.weights.shape)))
            layer.level.zero_()
            spread = layer.top * (0.02 if is_last else 0.15)
            layer.weights *= spread / layer.sums(sources, count).std().clamp(min=0.1)
            levels = layer.level.new_tensor([0.3, 0.55]) if is_last else 0.1
            layer.level += layer.top * levels
            sources.append(layer(sources, count))

    def described(self) -> Network:
        features = (
            self.tables[at].described() if at in self.tables else feature
            for at, feature in enumerate(self.network.features)
        )
        layers = (layer.described() for layer in self.layers)
        return replace(self.network, features=tuple(features), layers=tuple(layers))

    def _sources(self, rgb: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Each pixel's guide; and the cells of the features and of every layer."""
        rows, bits = self.network.rows_needed(rgb.shape[2]), self.network.activation_bits
        planes = self._planes(exact.channels_of(rgb))
        means = [
            exact.cell_means(plane, bits_of(feature), bits)
            for plane, feature in zip(planes, self.network.features, strict=True)
        ]
        cells = torch.cat(means + [torch.zeros_like(means[0])] * (FEATURES - len(means)), 1)
        cells = functional.pad(cells, (0, 0, 0, max(0, rows[0] - cells.shape[2])), "replicate")
        sources = [cells.contiguous(memory_format=torch.channels_last)]
        for layer, count in zip(self.layers, rows[1:], strict=True):
            sources.append(layer(sources, count))
        return planes[0], sources

    def _planes(self, channels: dict[str, Tensor]) -> list[Tensor]:
        planes = []
        for at, feature in enumerate(self.network.features):
            if isinstance(feature, Table):
                planes.append(self.tables[at](channels))
            elif isinstance(feature, Contrast):
                planes.append(exact.contrast_of(feature, channels["y"]))
            else:
                planes.append(exact.bin_of(feature, channels))
        return planes
