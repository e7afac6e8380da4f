"""Any network description as a PyTorch module. With its weights rounded, it equals golden."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...golden import Table
from ...golden.network import FEATURES, Network
from . import exact
from .batch import Batch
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

    def forward(self, batch: Batch) -> Tensor:
        """Scores from 0 to 255."""
        guide, sources = self._sources(batch)
        ends = sources[-1] * (1 << 8 - self.network.activation_bits)
        low, high = exact.between_cells(ends, batch.rows, batch.columns).unbind(1)
        return exact.floor(torch.lerp(low, high, guide / (1 << self.network.guide.score_bits)))

    @torch.no_grad()
    def centre(self, batch: Batch) -> None:
        _, sources = self._sources(batch)
        for layer in self.layers:
            layer.centre(sources)

    @torch.no_grad()
    def start_afresh(self, batch: Batch) -> None:
        """Random weights, scaled so that every channel uses its range on these pictures."""
        rows = self.network.rows_needed(batch.height)
        sources = self._sources(batch)[1][:1]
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

    def table_levels(self) -> dict[int, Tensor]:
        """By the table's place among the features."""
        return {at: table() for at, table in self.tables.items()}

    def described(self) -> Network:
        layers = tuple(layer.described() for layer in self.layers)
        features = (
            self.tables[at].described() if at in self.tables else feature
            for at, feature in enumerate(self.network.features)
        )
        return replace(self.network, features=tuple(features), layers=layers)

    def _sources(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """Each scored pixel's guide; and the cells of the features and of every layer."""
        rows, cells = self.network.rows_needed(batch.height), batch.means
        levels = batch.levels
        for at, plane in levels.items():
            # The means are those of all pixels, but the scored ones are enough for a gradient.
            scale = (1 << self.network.activation_bits) / self.tables[at].level_count
            mean = functional.adaptive_avg_pool2d(plane, cells.shape[1:3])[..., None]
            place = scale * (torch.arange(FEATURES, device=cells.device) == at)
            cells = cells + (mean - mean.detach()) * place
        repeated = torch.arange(rows[0], device=cells.device).clamp(max=cells.shape[1] - 1)
        sources = [cells.index_select(1, repeated).permute(0, 3, 1, 2)]
        for layer, count in zip(self.layers, rows[1:], strict=True):
            sources.append(layer(sources, count))
        return levels[0], sources
