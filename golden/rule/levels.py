"""The conditions of a rule that read a single channel, and so are sets of its levels."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..colour import CHANNELS
from .evaluate import evaluate
from .syntax import Step

LEVELS = np.arange(256, dtype=np.uint8)


class Levels(NamedTuple):
    channel: str
    allowed: np.ndarray  # a bool for each level


def single_channel_conditions(steps: Sequence[Step]) -> dict[int, Levels]:
    """By the step's index."""
    colour, found = dict.fromkeys(CHANNELS, LEVELS), {}
    values: list[Any] = []
    for at, (step, channels) in enumerate(zip(steps, channels_read(steps), strict=True)):
        values.append(evaluate(step, values, colour) if len(channels) <= 1 else None)
        if step.is_condition and len(channels) == 1:
            found[at] = Levels(min(channels), np.broadcast_to(values[at], LEVELS.shape))
    return found


def channels_read(steps: Sequence[Step]) -> list[set[str]]:
    """By each step, itself or through its operands."""
    read: list[set[str]] = []
    for step in steps:
        read.append(({step.op} & {*CHANNELS}).union(*(read[at] for at in step.operands)))
    return read


def gathered(
    steps: Sequence[Step], at: int, op: str, known: dict[int, Levels]
) -> tuple[dict[str, np.ndarray], list[int]]:
    """The terms that `op`, an "and" or an "or", joins at a step, however they are nested.

    Those that are `known` become one set of levels for each channel. The others stay steps.
    """
    join = np.logical_and if op == "and" else np.logical_or
    allowed: dict[str, np.ndarray] = {}
    others, terms = [], [at]
    while terms:
        if (term := terms.pop()) in known:
            channel, levels = known[term]
            allowed[channel] = join(allowed.get(channel, levels), levels)
        elif steps[term].op == op:
            terms += steps[term].operands
        else:
            others.append(term)
    return allowed, others
