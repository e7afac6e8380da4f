"""Equal bins over a colour space, and the counts that fall in them."""

from dataclasses import dataclass

import numpy as np

from ...support.errors import InputError
from ..counts import ColourCounts
from ..method import ColourFunction, Settings
from ..spaces import space_named, unwrapped


@dataclass(frozen=True)
class Grid:
    """With `chroma`, it leaves out the space's lightness."""

    space: str
    bins: int
    chroma: bool = False

    def __post_init__(self) -> None:
        most = 256 if len(self.shape) == 2 else 128
        if not 2 <= self.bins <= most:
            raise InputError(f"{self.space} takes 2 to {most} bins a channel, not {self.bins}")

    @classmethod
    def chosen(cls, settings: Settings, space: str, bins: int) -> Grid:
        """The grid that the settings ask for, with defaults for the rest."""
        return cls(settings.space or space, bins if settings.bins is None else settings.bins)

    @property
    def channels(self) -> list[int]:
        space = space_named(self.space)
        return [at for at in range(len(space.channels)) if not self.chroma or at != space.lightness]

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.bins,) * len(self.channels)

    def cells(self, rgb: np.ndarray) -> np.ndarray:
        """Each colour's cell, as an index into a flattened array of `shape`."""
        # The nudge keeps a value on the edge of a bin from being rounded into the one below.
        bins = (unwrapped(rgb, self.space)[:, self.channels] * self.bins + 1e-4).astype(np.int16)
        return np.ravel_multi_index(tuple(bins.T), self.shape, mode="clip")

    def histograms(self, counts: ColourCounts) -> tuple[np.ndarray, np.ndarray]:
        """The weight of skin in each cell, and that of everything else."""
        return histograms(self.cells(counts.colours), self.shape, counts.skin, counts.other)

    def look_up(self, scores: np.ndarray) -> ColourFunction:
        return lambda rgb: scores.take(self.cells(rgb))


def histograms(
    cells: np.ndarray, shape: tuple[int, ...], skin: np.ndarray, other: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    size = int(np.prod(shape))
    skin, other = (np.bincount(cells, each, size).reshape(shape) for each in (skin, other))
    return skin, other
