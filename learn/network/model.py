"""Any network description as a PyTorch module. With its weights rounded, it equals golden."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...golden import Table
from ...golden.network import FEATURES, Network
from ...golden.network.features import bits_of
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

    def forward(self, batch: Batch, is_rough: bool = False) -> Tensor:
        """Scores from 0 to 255. If `is_rough`, the layers' sums are bfloat16, and so not exact."""
        with torch.autocast(batch.means.device.type, torch.bfloat16, enabled=is_rough):
            cells = self._sources(batch)[-1] * (1 << 8 - self.network.activation_bits)
        base, *ends = exact.between_cells(cells, batch.rows, batch.columns).unbind(1)
        score = base
        for at, (end, guide) in enumerate(zip(ends, self.network.guides, strict=True)):
            score = score.addcmul(end - base, batch.levels[at], value=2.0 ** -bits_of(guide))
        return exact.floor(exact.Clamp.apply(score, 255))

    @torch.no_grad()
    def centre(self, batch: Batch) -> None:
        sources = self._sources(batch)
        for layer in self.layers:
            layer.centre(sources)

    @torch.no_grad()
    def start_afresh(self, batch: Batch) -> None:
        """Random weights, scaled so that every channel uses its range on these pictures."""
        rows = self.network.rows_needed(batch.height)
        sources = self._sources(batch)[:1]
        for layer, count in zip(self.layers, rows[1:], strict=True):
            is_last = layer.is_last
            layer.centre(sources)
            layer.weights.copy_(nn.init.orthogonal_(torch.empty(layer.weights.shape)))
            layer.level.zero_()
            spread = layer.top * (0.02 if is_last else 0.15)
            layer.weights *= spread / layer.sums(sources, count).std().clamp(min=0.1)
            levels = (
                layer.level.new_tensor([0.3, 0.55, 0.3, 0.3][: len(layer.level)])
                if is_last
                else 0.1
            )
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

    def _sources(self, batch: Batch) -> list[Tensor]:
        """The cells of the features and of every layer."""
        rows, cells = self.network.rows_needed(batch.height), batch.means
        for at, table in self.tables.items():
            # The means are those of all pixels, but the scored ones are enough for a gradient.
            scale = (1 << self.network.activation_bits) / table.level_count
            mean = functional.adaptive_avg_pool2d(batch.levels[at], cells.shape[1:3])[..., None]
            place = scale * (torch.arange(FEATURES, device=cells.device) == at)
            cells = cells + (mean - mean.detach()) * place
        repeated = torch.arange(rows[0], device=cells.device).clamp(max=cells.shape[1] - 1)
        sources = [cells.index_select(1, repeated).permute(0, 3, 1, 2)]
        for layer, count in zip(self.layers, rows[1:], strict=True):
            sources.append(layer(sources, count))
        return sources
