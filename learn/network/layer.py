"""A trainable layer. Its weights start as fractions, and are rounded a few at a time."""

import math
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...golden.network import Layer, Network, Taps
from ...golden.network.layer import BIAS_BITS
from .exact import Clamp, floor

_SHIFTS = range(10)
_MOST_BIAS = (1 << BIAS_BITS - 1) - 1


class LearningLayer(nn.Module):
    """`weights` are golden's over 2^shift. `level` is each channel's sum at the mean input.

    Learning that level in place of the bias keeps a weight's change from moving it.
    """

    unit: Tensor
    rounded: Tensor
    mean_input: Tensor

    def __init__(self, network: Network, layer: Layer) -> None:
        super().__init__()
        self.layer, self.source_levels = layer, network.levels
        self.is_last = layer is network.layers[-1]
        self.top = (1 << network.activation_bits) - 1
        self.limit = 1 << network.weight_bits - 1
        self.weights = nn.Parameter(torch.tensor(layer.matrix.copy()) / (1 << layer.shift))
        self.level = nn.Parameter(torch.tensor(layer.biases, dtype=torch.float32))
        self.register_buffer("unit", torch.tensor(2.0**-layer.shift))
        self.register_buffer("rounded", torch.zeros_like(self.weights, dtype=torch.bool))
        self.register_buffer("mean_input", torch.zeros(self.weights.shape[1]))
        self._widths = [
            len(each.rows) * len(each.columns) * network.channels[each.source]
            for each in layer.taps
        ]

    def biases(self) -> Tensor:
        bias = self.level - (self.weights * self.mean_input).sum(1)
        return floor(bias + 0.5).clamp(-_MOST_BIAS, _MOST_BIAS)

    def sums(self, sources: Sequence[Tensor], rows: int) -> Tensor:
        columns = -(-sources[0].shape[3] >> self.layer.level)
        parts: list[Tensor] = []
        for taps, weights in zip(self.layer.taps, self.weights.split(self._widths, 1), strict=True):
            coarser = self.layer.level - self.source_levels[taps.source]
            source, biases = sources[taps.source], None if parts else self.biases()
            parts.append(_weighted(source, taps, weights, biases, coarser, (rows, columns)))
        return sum(parts[1:], parts[0])

    def forward(self, sources: Sequence[Tensor], rows: int) -> Tensor:
        sums = self.sums(sources, rows)
        if self.is_last:
            return floor(Clamp.apply(sums.float(), self.top))
        return floor(functional.hardtanh(sums, 0, self.top))

    @torch.no_grad()
    def centre(self, sources: Sequence[Tensor]) -> None:
        """Note the inputs' means. No result changes."""
        means = torch.cat([sources[at].mean((0, 2, 3)) for at, _, _ in self.layer.offsets()])
        self.level += (self.weights * (means - self.mean_input)).sum(1)
        self.mean_input.copy_(means)

    @torch.no_grad()
    def choose_shift(self) -> None:
        units = (self.unit.new_tensor(2.0**-shift) for shift in _SHIFTS)
        errors = {unit: (self._whole(unit) * unit - self.weights).square().sum() for unit in units}
        self.unit.copy_(min(errors, key=lambda unit: errors[unit].item()))

    @torch.no_grad()
    def round_nearest(self, share: float) -> None:
        """Fix the weights that rounding moves least. The rest learn to make up for it."""
        self.weights.clamp_(-self.limit * self.unit, (self.limit - 1) * self.unit)
        nearest = self._whole(self.unit) * self.unit
        moves = (nearest - self.weights).abs().masked_fill(self.rounded, -1).flatten()
        self.rounded.view(-1)[moves.argsort(stable=True)[: round(share * len(moves))]] = True
        self.weights.copy_(torch.where(self.rounded, nearest, self.weights))

    @torch.no_grad()
    def described(self) -> Layer:
        return replace(
            self.layer,
            weights=self._whole(self.unit).char().cpu().numpy().tobytes(),
            biases=tuple(self.biases().int().tolist()),
            shift=round(-math.log2(self.unit.item())),
        )

    def _whole(self, unit: Tensor) -> Tensor:
        return (self.weights / unit).round().clamp(-self.limit, self.limit - 1)


def _weighted(
    source: Tensor,
    taps: Taps,
    weights: Tensor,
    biases: Tensor | None,
    coarser: int,
    size: tuple[int, int],
) -> Tensor:
    """One convolution. The layer is `coarser` levels above its source, or below if negative."""
    rows, columns = size
    stride, repeat = 1 << max(0, coarser), 1 << max(0, -coarser)
    kernel = weights.reshape(len(weights), len(taps.rows), len(taps.columns), -1)
    kernel, row_gap = _evenly_spaced(kernel, taps.rows, 1)
    kernel, column_gap = _evenly_spaced(kernel, taps.columns, 2)
    padding: list[int] = []
    for offsets, count, held in zip(
        (taps.columns, taps.rows), (columns, rows), source.shape[:1:-1], strict=True
    ):
        reach = (count - 1) // repeat * stride + max(offsets) + 1
        padding += [max(0, -min(offsets)), max(0, reach - held)]
    both = min(padding[:2]), min(padding[2:])  # which the convolution adds with no copy
    padding = [each - both[at // 2] for at, each in enumerate(padding)]
    padded = functional.pad(source, padding) if any(padding) else source
    padded = padded[..., max(0, min(taps.rows)) :, max(0, min(taps.columns)) :]
    sums = functional.conv2d(
        padded, kernel.permute(0, 3, 1, 2), biases, stride, both[::-1], (row_gap, column_gap)
    )
    if repeat > 1:
        sums = functional.interpolate(sums, scale_factor=repeat)
    return sums if sums.shape[2:] == size else sums[..., :rows, :columns]


def _evenly_spaced(kernel: Tensor, offsets: tuple[int, ...], axis: int) -> tuple[Tensor, int]:
    """The kernel in order, with zeros in its holes; and the gap between its taps."""
    gap = math.gcd(*(each - offsets[0] for each in offsets)) or 1
    places = tuple(range(min(offsets), max(offsets) + 1, gap))
    if places == offsets:
        return kernel, gap
    parts = dict(zip(offsets, kernel.unbind(axis), strict=True))
    hole = torch.zeros_like(parts[offsets[0]])
    return torch.stack([parts.get(place, hole) for place in places], axis), gap
