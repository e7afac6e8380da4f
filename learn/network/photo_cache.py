"""Training photos, held on the device that trains. A large set is loaded a part at a time."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
import torch

from ...support.errors import InputError
from ...support.parallel import parallel_map
from ...support.progress import progress
from ..datasets import Dataset, Example
from ..lightness import GROUPS, group_of

MOST_PIXELS = 400_000_000  # of four bytes each
LARGEST_PHOTO = 1920 * 1080  # larger ones are shrunk
OTHER, IGNORED, SKIN = 0, 128, 255  # a pixel's fourth byte
STEPS_PER_TURN = 2000

# For each group of lightness: how often it is drawn, and what missing its skin costs.
_SAMPLING_WEIGHTS = {"dark": 2.0, "brown": 1.4, "medium": 1.0, "light": 1.0}
_COSTS = {"dark": 1.8, "brown": 1.2, "medium": 1.0, "light": 1.0}


class PhotoCache:
    """Its tensors are never reallocated, so that a captured CUDA graph can read them."""

    def __init__(self, dataset: Dataset, device: torch.device, seed: int) -> None:
        self._dataset, self._seed = dataset, seed
        self._turn: int | None = None
        self._holds_all = False
        room = min(MOST_PIXELS, len(dataset) * LARGEST_PHOTO)
        self.pixels = torch.empty(room, dtype=torch.int32, device=device)
        self.starts = torch.zeros(len(dataset), dtype=torch.int64, device=device)
        self._metadata = torch.zeros(len(dataset), 5, device=device)
        self._sampling_weights = torch.zeros(len(dataset), device=device)

    def draw(self, count: int) -> tuple[torch.Tensor, ...]:
        """Of random photos: start, height, width, the row and column of some skin, and cost."""
        exponential = -torch.rand(
            count, len(self._sampling_weights), device=self.pixels.device
        ).log()
        chosen = (self._sampling_weights / (exponential + 1e-9)).argmax(1)
        return self.starts[chosen], *self._metadata[chosen].unbind(1)

    def prepare(self, step: int) -> None:
        """Loads the part of the data set that `step` trains on."""
        if self._holds_all or self._turn == step // STEPS_PER_TURN:
            return
        self._turn = step // STEPS_PER_TURN
        self._sampling_weights.zero_()
        used = held = 0
        has_skin = False
        for at, (packed, group) in self._shuffled(self._turn):
            if used + packed.size > len(self.pixels):
                break
            self.pixels[used : used + packed.size] = torch.from_numpy(packed.ravel())
            name = GROUPS[-1 if group is None else group]
            self.starts[at], self._sampling_weights[at] = used, _SAMPLING_WEIGHTS[name]
            self._metadata[at] = torch.tensor([*packed.shape, *_some_skin(packed), _COSTS[name]])
            used, held, has_skin = used + packed.size, held + 1, has_skin or group is not None
        self._holds_all = held == len(self._dataset)
        if not has_skin and not self._turn:
            raise InputError(f"{self._dataset.name}: no pixel that counts is labelled as skin")

    def _shuffled(self, turn: int) -> Iterator[tuple[int, tuple[np.ndarray, int | None]]]:
        order = np.random.default_rng([self._seed, turn]).permutation(len(self._dataset)).tolist()
        read = parallel_map(_pack, [self._dataset[at] for at in order])
        with progress("Reading", len(order), "picture") as bar:
            for each in zip(order, read, strict=True):
                yield each
                bar.update()


def _pack(example: Example) -> tuple[np.ndarray, int | None]:
    """R, G, B and the label in one word a pixel; and the group of lightness."""
    labelled = example.load()
    rgb, label = labelled.rgb, np.where(labelled.skin, np.uint8(SKIN), np.uint8(OTHER))
    if labelled.counted is not None:
        label[~labelled.counted] = IGNORED
    if (scale := math.sqrt(LARGEST_PHOTO / label.size)) < 1:
        width, height = (max(1, int(side * scale)) for side in label.shape[::-1])
        rgb = cv2.resize(rgb, (width, height), interpolation=cv2.INTER_AREA)
        label = cv2.resize(label, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    packed = np.ascontiguousarray(np.dstack([rgb, label])).view(np.int32)[..., 0]
    return packed, group_of(labelled)


def _some_skin(packed: np.ndarray) -> tuple[float, float]:
    """The row and column of the middle skin pixel, or the centre if there is no skin."""
    where = np.flatnonzero(packed >> 24 == -1)
    height, width = packed.shape
    row, column = divmod(where[len(where) // 2], width) if len(where) else (height / 2, width / 2)
    return float(row), float(column)
