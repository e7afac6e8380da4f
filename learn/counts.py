"""The weighted counts of skin and non-skin pixels of each colour. Every method fits to these."""

from dataclasses import dataclass

import numpy as np

COLOURS = 1 << 24


@dataclass(frozen=True, eq=False)
class ColourCounts:
    """Distinct `colours` (N x 3, uint8 RGB), and their weights as `skin` and as `other`."""

    colours: np.ndarray
    skin: np.ndarray
    other: np.ndarray

    def thinned(self, size: int, random: np.random.Generator) -> ColourCounts:
        """An unbiased subsample of about `size` colours, reweighted to keep the expected totals."""
        if len(self.colours) <= size:
            return self
        skin, other = (_thin(each, size // 2, random) for each in (self.skin, self.other))
        kept = np.flatnonzero(skin + other)
        return ColourCounts(self.colours[kept], skin[kept], other[kept])

    def draw(self, size: int, random: np.random.Generator, *, skin: bool) -> np.ndarray:
        """`size` colours of one class, each as often as its weight says."""
        ends = np.cumsum(self.skin if skin else self.other, dtype=np.float64)
        return self.colours[np.searchsorted(ends, random.random(size) * ends[-1], side="right")]

    def f1(self, mask: np.ndarray) -> float:
        """Pooled F1 of calling the colours of `mask` skin."""
        found, false = (each.sum(where=mask, dtype=np.float64) for each in (self.skin, self.other))
        return float(2 * found / (found + false + self.skin.sum(dtype=np.float64)))

    def best_cut(self, scores: np.ndarray) -> tuple[float, float]:
        """The t for which scores >= t has the highest F1, and that F1."""
        values, group = np.unique(scores, return_inverse=True)
        found, false = (np.bincount(group, each)[::-1].cumsum() for each in (self.skin, self.other))
        f1 = 2 * found / (found + false + found[-1])
        return float(values[::-1][f1.argmax()]), float(f1.max())


def _thin(weights: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """Priority sampling (Duffield, Lund and Thorup): heavy colours stay, light ones are drawn."""
    priority = weights / (1 - random.random(len(weights), np.float32))
    floor = np.partition(priority, -size)[-size]
    return np.where(priority > floor, np.maximum(weights, floor), 0)


def keys_of(rgb: np.ndarray) -> np.ndarray:
    """Each colour as one number, 0xRRGGBB."""
    keys = rgb[..., 0].astype(np.int32)
    for channel in (1, 2):
        keys <<= 8
        keys |= rgb[..., channel]
    return keys


def colours_of(keys: np.ndarray) -> np.ndarray:
    return np.stack([(keys >> shift).astype(np.uint8) for shift in (16, 8, 0)], axis=-1)
