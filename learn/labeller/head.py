"""The part of the labeller that we train: from tokens and the picture to a logit for each pixel."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .backbone import LAYERS, PATCH, TOKEN_UNIT, WIDTH

_TRUNK, _EIGHTH, _QUARTER, _HALF = 96, 48, 32, 16  # channels, by the picture's resolution
_TO_YCRCB = [[0.299, 0.587, 0.114], [1.5, -1.256, -0.244], [-0.506, -0.994, 1.5]]
_DROPPED = 0.15  # of the tokens' channels, in training


class Convolution(nn.Module):
    """Its weights are a matrix, as Muon needs, and it computes in its input's type."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        side: int = 3,
        gain: float = 1,
        stride: int = 1,
        gap: int = 1,
    ) -> None:
        super().__init__()
        self._side, self._stride, self._gap = side, stride, gap
        fan_in = side * side * inputs
        self.weight = nn.Parameter(torch.randn(outputs, fan_in) * gain / fan_in**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.weight.to(x.dtype).view(len(self.bias), self._side, self._side, -1)
        padding, bias = (self._side - 1) // 2 * self._gap, self.bias.to(x.dtype)
        return functional.conv2d(
            x, kernel.permute(0, 3, 1, 2), bias, self._stride, padding, self._gap
        )


class Residual(nn.Module):
    def __init__(self, channels: int, gap: int = 1, second_side: int = 1) -> None:
        super().__init__()
        self.first = Convolution(channels, channels, gain=1.4, gap=gap)
        self.second = Convolution(channels, channels, second_side, gain=0.3)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.second(self.first(x).relu_())


class Head(nn.Module):
    """A U-Net whose lowest level is the tokens. They say roughly where the skin is, and so what
    colour it has nearby. The picture then puts the edges in their place."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(len(LAYERS) * WIDTH, _TRUNK)
        self.trunk = nn.Sequential(Residual(_TRUNK), Residual(_TRUNK, gap=2))
        self.rough = Convolution(_TRUNK, 4, 1, gain=0.1)
        self.to_eighth = Convolution(_TRUNK, 4 * _EIGHTH, 1)
        self.down = nn.ModuleList(
            [
                Convolution(_HALF, _HALF, gain=1.4),
                Convolution(_HALF, _QUARTER, gain=1.4, stride=2),
                Convolution(_QUARTER, _EIGHTH, gain=1.4, stride=2),
            ]
        )
        self.eighth, self.quarter = (
            Residual(_EIGHTH, second_side=3),
            Residual(_QUARTER, second_side=3),
        )
        self.to_quarter = Convolution(_EIGHTH, _QUARTER, 1)
        self.to_half = Convolution(_QUARTER, _HALF, 1)
        self.half_size = Convolution(_HALF, _HALF, gain=1.4)
        self.out = Convolution(_HALF, 4, 1, gain=0.1)

    def forward(
        self, tokens: Tensor, rgb: Tensor, kind: torch.dtype, dropout: torch.Generator | None = None
    ) -> tuple[Tensor, Tensor]:
        """Logits of one picture, at its own size and at an eighth of that. Both inputs are bytes,
        with their channels last."""
        weight = self.project.weight / TOKEN_UNIT
        if dropout:
            kept = torch.rand(weight.shape[1], generator=dropout) > _DROPPED
            weight = weight * (kept / (1 - _DROPPED))
        x = functional.linear(tokens.to(kind), weight.to(kind), self.project.bias.to(kind))
        x = self.trunk(_planes(x))
        rough = functional.pixel_shuffle(self.rough(x).float(), 2) * 4

        half = self.down[0](_picture_inputs(rgb, rough.detach().sigmoid()).to(kind)).relu_()
        quarter = self.down[1](half).relu_()
        x = functional.pixel_shuffle(self.to_eighth(x), 2) + self.down[2](quarter).relu_()
        x = self.quarter(_doubled(self.to_quarter(self.eighth(x))) + quarter)
        x = self.half_size(_doubled(self.to_half(x)) + half).relu_()
        fine = functional.pixel_shuffle(self.out(x).float() * 4, 2)
        return (fine + functional.interpolate(rough, scale_factor=8, mode="bilinear"))[0], rough[0]


@torch.no_grad()
def _picture_inputs(rgb: Tensor, skin: Tensor) -> Tensor:
    """At half size: each block's 4 lumas, its chroma, how it differs from the skin nearby and from
    all the skin, and how likely the tokens find it."""
    colour = _planes(rgb.float() @ (torch.tensor(_TO_YCRCB).T / 64) - torch.tensor([2.0, 0, 0]))
    half = functional.avg_pool2d(colour, 2)
    sure = skin**2
    weighted = torch.cat([functional.avg_pool2d(half, PATCH // 4) * sure, sure], 1)
    overall = weighted.mean((2, 3), True) + torch.tensor([0, 0, 0, 1e-4]).view(4, 1, 1)
    nearby = functional.avg_pool2d(weighted, 7, 1, 3) + 0.01 * overall / overall[:, 3:]
    coarse = torch.cat([nearby[:, :3] / nearby[:, 3:], skin * 2 - 1], 1)
    coarse = functional.interpolate(coarse, scale_factor=PATCH // 4, mode="bilinear")
    apart = 2 * (half - coarse[:, :3])
    details = 4 * (functional.pixel_unshuffle(colour[:, :1], 2) - half[:, :1])
    planes = [half, details, apart, half - overall[:, :3] / overall[:, 3:], coarse[:, 3:]]
    planes += [apart[:, :1].abs(), apart[:, 1:].abs().sum(1, True)]
    return torch.cat(planes, 1).contiguous(memory_format=torch.channels_last)


def _planes(channels_last: Tensor) -> Tensor:
    return channels_last[None].permute(0, 3, 1, 2)


def _doubled(x: Tensor) -> Tensor:
    return functional.interpolate(x, scale_factor=2)
