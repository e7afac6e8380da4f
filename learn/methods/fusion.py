"""A weighted vote of other models."""

import math
from dataclasses import replace

import numpy as np

from ...golden import Pipeline
from ...support.errors import InputError
from ..counts import ColourCounts
from ..method import ColourFunction, Settings


def fusion(counts: ColourCounts, settings: Settings) -> ColourFunction:
    if not settings.members:
        raise InputError("a fusion needs members: name the models that it combines")
    for member, weight in settings.members:
        if member.is_converter:
            raise InputError("a converter finds no skin, so it cannot be a member of a fusion")
        if member.needs_whole_frame:
            raise InputError("k-means gives a colour no fixed score, so a fusion cannot take it")
        if member.is_network:
            raise InputError("a network gives a colour no fixed score, so a fusion cannot take it")
        if not 0 < weight < math.inf:
            raise InputError(f"a member's weight must be a number above 0, not {weight}")
    members, weights = zip(*settings.members, strict=True)
    shares = np.array(weights) / max(weights)
    return lambda rgb: np.average([_vote(each, rgb) for each in members], 0, shares).clip(0, 1)


def _vote(member: Pipeline, rgb: np.ndarray) -> np.ndarray:
    """A member's score from 0 to 1, rescaled so that its threshold lies at 1/2."""
    scores, threshold = replace(member, input="rgb888").score(rgb), member.threshold
    return np.interp(scores, [min(0, threshold - 1), threshold - 0.5, 255], [0, 0.5, 1])
