"""A trainable colour table."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...golden import Table
from .exact import floor

_HIDDEN = 64
_KNOTS = 12  # along each axis; the function is worked out there, and interpolated between


class LearningTable(nn.Module):
    """Changes come from a small function of colour, so rare colours follow common ones."""

    start: Tensor
    places: Tensor

    def __init__(self, table: Table, from_scratch: bool) -> None:
        super().__init__()
        self.table, self.level_count = table, 1 << table.score_bits
        start = ((torch.tensor(table.levels.copy()) + 0.5) / self.level_count).logit()
        self.register_buffer("start", torch.zeros_like(start) if from_scratch else start)
        along = (torch.linspace(-2, 2, min(axis.bins, _KNOTS)) for axis in table.axes)
        self.register_buffer("places", torch.stack(torch.meshgrid(*along, indexing="ij"), -1))
        last = nn.Linear(_HIDDEN, 1)
        if not from_scratch:
            nn.init.zeros_(last.weight)
            nn.init.zeros_(last.bias)
        first, second = nn.Linear(len(table.axes), _HIDDEN), nn.Linear(_HIDDEN, _HIDDEN)
        self.change = nn.Sequential(first, nn.GELU(), second, nn.GELU(), last)

    def forward(self) -> Tensor:
        """Every cell's level."""
        bins = [axis.bins for axis in self.table.axes]
        mode = "trilinear" if len(bins) == 3 else "bilinear"
        knots = self.change(self.places).squeeze(-1)[None, None]
        change = functional.interpolate(knots, bins, mode=mode, align_corners=True).flatten()
        return floor((self.start + 2 * change).sigmoid() * (self.level_count - 1e-3))

    @torch.no_grad()
    def described(self) -> Table:
        return replace(self.table, entries=self().byte().cpu().numpy().tobytes())
