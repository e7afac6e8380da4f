"""Random views of the photos: near and far, turned and mirrored."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from .photo_cache import IGNORED, SKIN, PhotoCache
from .sampler import RandomSampler


class Crops(NamedTuple):
    """Each is crops x channels x rows x columns, of floats."""

    rgb: Tensor  # 0 to 255
    skin: Tensor  # 0 to 1, and between those at its edge
    counted: Tensor
    cost: Tensor  # of missing a crop's skin


def draw_crops(photo_cache: PhotoCache, sampler: RandomSampler, side: int) -> Crops:
    start, height, width, *skin_at, cost = (
        v.view(-1, 1, 1, 1) for v in photo_cache.draw(sampler.count)
    )
    zoom = sampler.sometimes(0.45, sampler.log_uniform(0.75, 1.35), sampler.log_uniform(0.45, 3.8))
    turn = sampler.sometimes(0.08, sampler.uniform(-math.pi, math.pi), sampler.normal(0.12))
    stretch = sampler.log_uniform(0.87, 1.15) * torch.where(sampler.bernoulli(0.5), -1.0, 1.0)
    on_skin = sampler.bernoulli(0.2)
    middle_y, middle_x = (
        _middle(sampler, length, side / zoom, at, on_skin)
        for length, at in zip((height, width), skin_at, strict=True)
    )
    steps = torch.arange(side, device=sampler.device) - (side - 1) / 2
    down, across = steps[:, None] / zoom, steps * stretch / zoom
    y = _mirrored((middle_y + down * turn.cos()) + across * turn.sin(), height)
    x = _mirrored((middle_x - down * turn.sin()) + across * turn.cos(), width)
    return Crops(*_sample(photo_cache.pixels, start, height.int(), width.int(), y, x), cost)


def _middle(
    sampler: RandomSampler, length: Tensor, seen: Tensor, skin: Tensor, on_skin: Tensor
) -> Tensor:
    """Along one side. Most views stay within the photo; the rest show more background."""
    anywhere = length * sampler.uniform(0, 1)
    wanted = torch.where(on_skin, skin + seen * sampler.normal(0.25), anywhere)
    margin = sampler.sometimes(0.75, torch.minimum(seen, length * 0.9) / 2, 0.0)
    return wanted.clamp(margin, length - margin)


def _mirrored(place: Tensor, length: Tensor) -> Tensor:
    last = length - 1
    return (last - (place.remainder(2 * last + 1e-3) - last).abs()).clamp_(min=0)


def _sample(
    pixels: Tensor, start: Tensor, height: Tensor, width: Tensor, y: Tensor, x: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    top, left = y.int(), x.int()
    rows = [start.int() + row * width for row in (top, torch.minimum(top + 1, height - 1))]
    columns = left, torch.minimum(left + 1, width - 1)
    corners = [[_bytes_at(pixels, row + column) for column in columns] for row in rows]
    across, down = x.frac(), y.frac()
    upper, lower = (torch.lerp(near.float(), far.float(), across) for near, far in corners)
    blended = torch.lerp(upper, lower, down)
    a, b, c, d = (corner[:, 3:] != IGNORED for pair in corners for corner in pair)
    return blended[:, :3], blended[:, 3:] / SKIN, (a & b & c & d).float()


def _bytes_at(pixels: Tensor, places: Tensor) -> Tensor:
    count, _, rows, columns = places.shape
    found = pixels.index_select(0, places.flatten()).view(torch.uint8)
    return found.view(count, rows, columns, 4).permute(0, 3, 1, 2).contiguous()
