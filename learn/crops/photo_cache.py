"""Training photos in memory. A large set is loaded a part at a time."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from ...support.parallel import parallel_map
from ...support.progress import progress
from ..datasets import Example
from ..lightness import GROUPS, group_of
from .mixture import Mixture
from .photo import Photo

MOST_PIXELS = 800_000_000  # of four bytes each
STEPS_PER_TURN = 2000

# For each group of lightness: how often it is drawn, and what missing its skin costs.
_SAMPLING_WEIGHTS = {"dark": 2.0, "brown": 1.4, "medium": 1.0, "light": 1.0}
_COSTS = {"dark": 1.4, "brown": 1.1, "medium": 1.0, "light": 1.0}
_SKIN_PLACES = 64

Scaling = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class HeldPhoto:
    photo: Photo
    group: str
    skin_places: np.ndarray  # a few rows of x and y

    @property
    def cost(self) -> float:
        return _COSTS[self.group]


class PhotoCache:
    """`as_seen` brings a picture's planes to the scale at which the network will see it."""

    def __init__(self, mixture: Mixture, as_seen: Scaling, seed: int) -> None:
        self._mixture, self._as_seen, self._seed = mixture, as_seen, seed
        self._turn: int | None = None
        self._held: list[HeldPhoto] = []

    def draw(self, random: np.random.Generator) -> HeldPhoto:
        return self._held[self._bounds.searchsorted(random.random() * self._bounds[-1])]

    def prepare(self, step: int) -> None:
        """Loads the part of the photos that `step` trains on."""
        examples = self._mixture.examples
        if len(self._held) == len(examples) or self._turn == step // STEPS_PER_TURN:
            return
        self._turn, self._held, pixels = step // STEPS_PER_TURN, [], 0
        order = np.random.default_rng([self._seed, self._turn]).permutation(len(examples))
        read = parallel_map(self._read, (examples[at] for at in order))
        with closing(read), progress("Reading", len(order), "picture") as bar:
            for held in read:
                self._held.append(held)
                bar.update()
                if (pixels := pixels + held.photo.pixels.size // 4) >= MOST_PIXELS:
                    break
        if len(self._held) == len(examples):  # in one order, whichever step a run resumes at
            self._held, order = [self._held[at] for at in order.argsort()], np.sort(order)
        weights = [_SAMPLING_WEIGHTS[each.group] for each in self._held]
        self._bounds = np.cumsum(np.take(self._mixture.chances, order[: len(weights)]) * weights)

    def _read(self, example: Example) -> HeldPhoto:
        labelled = example.load()
        whole, group = Photo.of(labelled), group_of(labelled)
        pixels = self._as_seen(whole.pixels)
        counted = None if whole.counted is None else self._as_seen(whole.counted)
        skin = np.flatnonzero(pixels[..., 3] > 127)
        rows, columns = np.divmod(skin[:: len(skin) // _SKIN_PLACES + 1], pixels.shape[1])
        name = GROUPS[-1 if group is None else group]
        return HeldPhoto(Photo(pixels, counted), name, np.c_[columns, rows])
