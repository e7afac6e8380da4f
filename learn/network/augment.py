"""Data augmentation: varies the crops' skin tone, lighting and camera artefacts."""

import torch
from torch import Tensor
from torch.nn import functional

from .crops import Crops
from .sampler import RandomSampler

_DARKENED_COST = 0.5  # added for skin that is darkened the most, and in proportion


def augment(crops: Crops, sampler: RandomSampler) -> Crops:
    depth = sampler.sometimes(0.22, sampler.uniform(0.2, 1), 0.0) / crops.cost**2
    rgb = _darken_skin(crops.rgb / 255, crops.skin, depth, sampler)
    rgb = _record(_light(rgb, sampler) * 255, sampler)
    return crops._replace(rgb=rgb, cost=crops.cost + _DARKENED_COST * depth)


def _darken_skin(rgb: Tensor, skin: Tensor, depth: Tensor, sampler: RandomSampler) -> Tensor:
    """Highlights darken least, as on real skin. The edge is blurred, to hide the label."""
    where = functional.avg_pool2d(skin, 5, 1, 2, count_include_pad=False) * depth
    luma = _luma(rgb)
    gain = sampler.uniform(0.25, 0.4) + sampler.uniform(0, 0.45) * luma.square()
    darker = torch.lerp(luma, rgb, sampler.log_uniform(0.8, 1.7)) * gain
    return torch.lerp(rgb, darker, where)


def _light(rgb: Tensor, sampler: RandomSampler) -> Tensor:
    strength = sampler.sometimes(0.65, sampler.uniform(0.5, 1.4), 0.25)
    rgb = torch.lerp(_luma(rgb), rgb, (sampler.normal(0.22) * strength).exp())
    rgb = rgb.clamp_(min=1e-4).pow_((sampler.normal(0.18) * strength).exp())
    warmth = sampler.normal(0.06) * (1 - torch.arange(3, device=sampler.device)).view(3, 1, 1)
    balance = ((warmth + sampler.normal(0.025, 3)) * strength).exp()
    exposure = sampler.sometimes(
        0.35, sampler.log_uniform(0.25, 0.9), sampler.log_uniform(0.85, 1.15)
    )
    shade = sampler.normal(0.12, side=3) * strength
    shade = functional.interpolate(shade, rgb.shape[2:], mode="bilinear", align_corners=True).exp()
    haze = sampler.sometimes(0.2, sampler.uniform(-0.03, 0.1), 0.0) * exposure
    return torch.addcmul(haze, rgb * shade, balance * exposure)


def _record(rgb: Tensor, sampler: RandomSampler) -> Tensor:
    """Noise comes before the lens's blur or the camera's sharpening, so that its grain varies."""
    side = rgb.shape[-1]
    noise = sampler.sometimes(0.45, sampler.log_uniform(0.5, 6), 0.0)
    grain = torch.addcmul(
        sampler.normal(1, 1, side), sampler.normal(1, 3, side), sampler.uniform(0, 1)
    )
    rgb = torch.addcmul(rgb, grain, noise)
    blurred = functional.avg_pool2d(rgb, 3, 1, 1, count_include_pad=False)
    rgb = torch.lerp(rgb, blurred, sampler.sometimes(0.5, sampler.uniform(-1, 1), 0.0))
    rgb = rgb.round_().clamp_(0, 255)
    rgb565 = 4 + 4 * (torch.arange(3, device=sampler.device) != 1).view(3, 1, 1)
    step = sampler.sometimes(0.15, rgb565.float(), 1.0)
    return rgb.div_(step).floor_().mul_(step)


def _luma(rgb: Tensor) -> Tensor:
    red, green, blue = rgb.split(1, 1)
    return (0.299 * red).add_(green, alpha=0.587).add_(blue, alpha=0.114)
