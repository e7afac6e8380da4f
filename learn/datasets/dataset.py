"""A data set's interface for fitting and scoring, whatever form it has on disk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Label = int | tuple[int, ...] | str  # a mask's value or colour, or a word in a table


@dataclass(frozen=True, eq=False)
class Labelled:
    """A picture and its ground truth. Ignored pixels are False in `counted` and in `skin`."""

    rgb: np.ndarray  # height x width x 3 of uint8
    skin: np.ndarray  # height x width of bool
    counted: np.ndarray | None = None  # None if no pixel is ignored
    soft: np.ndarray | None = None  # of a soft mask: how surely each pixel is skin, from 0 to 255


@dataclass(frozen=True)
class Example:
    """`load` reads the files each time, and any thread may call it."""

    name: str
    load: Callable[[], Labelled]
    labeller: str = ""  # the model that made the mask, if it says so


@dataclass(frozen=True)
class Dataset(Sequence[Example]):
    """For a pixel table `is_pictures` is False, and there is one example of 1 x N pixels."""

    name: str
    examples: tuple[Example, ...]
    is_pictures: bool = True
    reading: str = ""  # how a table's columns and labels were understood, to show to the user

    @property
    def model_labelled(self) -> int:
        """How many of the masks say that a model made them."""
        return sum(bool(each.labeller) for each in self.examples)

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, index: Any) -> Any:
        return self.examples[index]
