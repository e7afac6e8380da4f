"""Random views of the photos: near and far, turned and mirrored."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from .augment import augment
from .photo import log_uniform
from .photo_cache import HeldPhoto

_DARKENED_COST = 0.25  # added for skin that is darkened the most, and in proportion
_MOVING, _MOVE = 0.45, 6  # the share of the crops that move, and their spread in pixels


class Crop(NamedTuple):
    rgb: np.ndarray
    skin: np.ndarray  # 0 to 255
    counted: np.ndarray | None  # 255 where it does
    cost: float  # of missing its skin
    move: tuple[int, ...] = (0, 0)  # in lines and pixels, since a previous frame gave its context


def draw_crop(held: HeldPhoto, random: Generator, side: int) -> Crop:
    view = held.photo.warped(_to_photo(held, random, side), side, side)
    darkens = len(held.skin_places) and random.random() < 0.14
    darkening = random.uniform(0.2, 1) / held.cost**3 if darkens else 0.0
    rgb, cost = augment(view.pixels, random, darkening), held.cost + _DARKENED_COST * darkening
    move = random.normal(0, _MOVE, 2).round() * (random.random() < _MOVING)
    return Crop(rgb, view.pixels[..., 3], view.counted, cost, tuple(map(int, move)))


def _to_photo(held: HeldPhoto, random: Generator, side: int) -> np.ndarray:
    """Some views are not resampled, as that blurs the camera's own grain."""
    kind, mirror = random.random(), 1 if random.random() < 0.5 else -1
    zoom, turn, stretch, is_plain = 1.0, 0.0, 1.0, kind < 0.2
    if not is_plain:
        zoom = log_uniform(random, *((0.75, 1.35) if kind < 0.5 else (0.45, 3.8)))
        turn = random.uniform(-3.14, 3.14) if random.random() < 0.08 else random.normal(0, 0.12)
        stretch = log_uniform(random, 0.87, 1.15)
    cos, sin, across = math.cos(turn) / zoom, math.sin(turn) / zoom, mirror * stretch
    linear = np.array([[cos * across, -sin], [sin * across, cos]])
    corner = _middle(held, random, side / zoom) - linear.sum(1) * (side - 1) / 2
    return np.column_stack([linear, corner.round()])


def _middle(held: HeldPhoto, random: Generator, seen: float) -> np.ndarray:
    """Most views stay within the photo; the rest show more background."""
    size, places = np.array(held.photo.pixels.shape[1::-1]), held.skin_places
    wanted = size * random.random(2)
    if len(places) and random.random() < 0.2:
        wanted = places[random.integers(len(places))] + random.normal(0, seen / 4, 2)
    margin = np.minimum(seen, size * 0.9) / 2 * (random.random(2) < 0.75)
    return np.minimum(np.maximum(wanted, margin), size - margin)
