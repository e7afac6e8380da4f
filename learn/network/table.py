"""A trainable colour table."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from ...golden import Table
from .exact import bin_of, floor

_HIDDEN = 64
_COPIES = 64  # neighbours look up separate copies, so that gradient updates do not contend


class LearningTable(nn.Module):
    """Changes come from a small function of colour, so rare colours follow common ones."""

    start: Tensor
    places: Tensor

    def __init__(self, table: Table, from_scratch: bool) -> None:
        super().__init__()
        self.table, self.level_count = table, 1 << table.score_bits
        start = ((torch.tensor(table.levels.copy()) + 0.5) / self.level_count).logit()
        self.register_buffer("start", torch.zeros_like(start) if from_scratch else start)
        along = (torch.linspace(-2, 2, axis.bins) for axis in table.axes)
        self.register_buffer("places", torch.cartesian_prod(*along))
        last = nn.Linear(_HIDDEN, 1)
        if not from_scratch:
            nn.init.zeros_(last.weight)
            nn.init.zeros_(last.bias)
        first, second = nn.Linear(len(table.axes), _HIDDEN), nn.Linear(_HIDDEN, _HIDDEN)
        self.change = nn.Sequential(first, nn.GELU(), second, nn.GELU(), last)

    def levels(self) -> Tensor:
        share = (self.start + 2 * self.change(self.places)[:, 0]).sigmoid()
        return floor(share * (self.level_count - 1e-3))

    def forward(self, channels: dict[str, Tensor]) -> Tensor:
        like = channels["y"]
        copies = min(_COPIES, (1 << 24) // len(self.start)) if like.is_cuda else 1
        address = (torch.arange(like.shape[-1], device=like.device) % copies).float()
        for axis in self.table.axes:
            address = bin_of(axis, channels).add_(address, alpha=axis.bins)
        return self.levels().repeat(copies).index_select(0, address.long().flatten()).view_as(like)

    @torch.no_grad()
    def described(self) -> Table:
        return replace(self.table, entries=self.levels().byte().cpu().numpy().tobytes())
