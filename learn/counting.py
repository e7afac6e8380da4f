"""Counts a data set's colours in one pass, and augments the counts with varied lighting."""

import numpy as np

from ..support.errors import InputError
from ..support.parallel import parallel_map
from ..support.progress import progress
from .balance import balanced
from .counts import COLOURS, ColourCounts, colours_of, keys_of
from .datasets import Dataset, Example
from .lightness import GROUPS, group_of

_SAMPLES = 6_000_000  # colours drawn for augmentation, each with its own random gains
_PIECE = 500_000

# Chosen on the ECU validation photos: the least gain of a dimmed colour, and how gains vary.
DIMMEST = 0.35
EXPOSURE_SPREAD = 0.05
WHITE_BALANCE_SPREAD = 0.02


def count_colours(dataset: Dataset, balance: bool) -> ColourCounts:
    """With `balance`, lightness groups that would have low recall get more weight."""
    return balanced(*tally(dataset, balance))


def tally(dataset: Dataset, by_lightness: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The colours that occur, their counts as skin in each group, and their counts as other."""
    skin = np.zeros((len(GROUPS), COLOURS), np.uint32)
    other = np.zeros(COLOURS, np.uint64)

    def split(example: Example) -> tuple[int, np.ndarray, np.ndarray]:
        labelled = example.load()
        keys, is_skin = keys_of(labelled.rgb), labelled.skin
        if labelled.counted is not None:
            keys, is_skin = keys[labelled.counted], is_skin[labelled.counted]
        group = group_of(labelled) if by_lightness and dataset.is_pictures else None
        return group or 0, keys[is_skin], keys[~is_skin]

    with progress("counting colours", len(dataset), " files") as bar:
        for group, skin_keys, other_keys in parallel_map(split, dataset):
            np.add.at(skin[group], skin_keys, np.uint32(1))
            np.add.at(other, other_keys, np.uint64(1))
            bar.update()
    for name, counts in (("skin", skin), ("anything but skin", other)):
        if not counts.any():
            raise InputError(f"no pixel is labelled as {name}, so there is nothing to learn")
    seen = np.flatnonzero(skin.any(axis=0) | (other > 0))
    return colours_of(seen), skin[:, seen], other[seen].astype(np.float32)


def in_varied_light(
    counts: ColourCounts, dimmed: float, random: np.random.Generator
) -> ColourCounts:
    """Copies of the counts at other exposures and white balances, which together weigh the same."""
    skin, other = np.zeros((2, COLOURS), np.float32)
    copies = _SAMPLES // _PIECE
    for _ in range(copies):
        piece = counts.thinned(_PIECE, random)
        repeats = max(1, _PIECE // len(piece.colours))  # few colours can each have many lights
        colours = piece.colours.repeat(repeats, axis=0)
        gains = _gains(len(colours), dimmed, random)
        keys = keys_of((colours * gains + 0.5).clip(0, 255).astype(np.uint8))
        for total, weights in ((skin, piece.skin), (other, piece.other)):
            np.add.at(total, keys, weights.repeat(repeats).astype(np.float32) / (copies * repeats))
    seen = np.flatnonzero(skin + other)
    return ColourCounts(colours_of(seen), skin[seen], other[seen])


def _gains(count: int, dimmed: float, random: np.random.Generator) -> np.ndarray:
    exposure = np.where(random.random(count) < dimmed, random.uniform(DIMMEST, 1, count), 1)
    exposure *= random.lognormal(0, EXPOSURE_SPREAD, count)
    return exposure[:, None] * random.lognormal(0, WHITE_BALANCE_SPREAD, (count, 3)) ** (1, 0, 1)
