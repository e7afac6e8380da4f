"""The interface that all fitting methods share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..golden import Ellipse, Pipeline, Rule
from .counts import ColourCounts

# From N x 3 uint8 RGB to N finite scores, higher for skin. Training makes it a table and picks its
# threshold. Scores from 0 to 1 are spread evenly over the table's levels; others, by their rank.
ColourFunction = Callable[[np.ndarray], np.ndarray]
Fitted = Rule | Ellipse | ColourFunction


@dataclass(frozen=True)
class Settings:
    """What a user may choose. None leaves the choice to the method."""

    space: str | None = None
    bins: int | None = None
    components: int | None = None
    members: tuple[tuple[Pipeline, float], ...] = ()  # the models of a fusion, with their weights
    seed: int = 0


@dataclass(frozen=True)
class Method:
    """`takes` names the settings, other than the seed, that `fit` reads.

    `dimmed` is the share of the training colours that is dimmed, unless the user says otherwise.
    """

    fit: Callable[[ColourCounts, Settings], Fitted]
    about: str
    takes: tuple[str, ...] = ()
    dimmed: float = 0.4
