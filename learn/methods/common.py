"""Helpers that several fitting methods share."""

import numpy as np

from ...support.errors import InputError
from ..counts import ColourCounts
from ..method import Settings

# The share of non-skin that is taken to have any colour at all. Without it, a model is free to
# call skin whatever lies far from the training data.
BACKGROUND = 0.01


def components(settings: Settings, default: int, most: int) -> int:
    chosen = default if settings.components is None else settings.components
    if not 1 <= chosen <= most:
        raise InputError(f"this method takes 1 to {most} components, not {chosen}")
    return chosen


def prior_odds(counts: ColourCounts) -> float:
    return float(counts.skin.sum(dtype=np.float64) / counts.other.sum(dtype=np.float64))


def sample_size(counts: ColourCounts, most: int) -> int:
    """A large sample of a few colours would only repeat them."""
    return min(most, 4000 + 5 * len(counts.colours))


def with_background(counts: ColourCounts, random: np.random.Generator) -> ColourCounts:
    """Adds a little non-skin of every colour."""
    size = 4096
    weight = BACKGROUND * counts.other.sum(dtype=np.float64) / size
    return ColourCounts(
        np.concatenate([counts.colours, random.integers(256, size=(size, 3), dtype=np.uint8)]),
        np.concatenate([counts.skin, np.zeros(size)]),
        np.concatenate([counts.other, np.full(size, weight)]),
    )
