"""Quantises any function of colour into a table that fits a memory budget."""

from dataclasses import dataclass

import numpy as np

from ..golden import Axis, Table
from ..golden.pixels import Pixels
from ..golden.table import MAX_ADDRESS_BITS, address, check_shape
from ..support.errors import InputError
from .counts import COLOURS, ColourCounts, colours_of
from .method import ColourFunction

INDEXES = {
    "ycbcr": ("y", "cb", "cr"),
    "rgb": ("r", "g", "b"),
    "hsv": ("h", "s", "v"),
    "cbcr": ("cb", "cr"),
    "hs": ("h", "s"),
}
DEFAULT_MEMORY = 256 << 10
_PIECE = 1 << 16
_SEARCH_COLOURS = 300_000
_STRAY_SHARE = 0.001  # the share of skin that may lie beyond each end of an axis's bins
_PROBES = 4  # colours at which the function is sampled for a cell without training data


@dataclass(frozen=True)
class Layout:
    """A table's `index` channels, `bins` on each and `score_bits`, in at most `memory` bits.

    A field that is None is chosen to suit the data and the memory.
    """

    index: str = "ycbcr"
    bins: int | None = None
    score_bits: int | None = None
    memory: int | None = None

    def __post_init__(self) -> None:
        if not all(isinstance(n, int | None) for n in (self.bins, self.score_bits, self.memory)):
            raise InputError("bins, score bits and memory are whole numbers")
        if self.index not in INDEXES:
            raise InputError(
                f"unknown table index {self.index!r}: choose from {', '.join(INDEXES)}"
            )
        if self.bins is not None and self.bins not in [1 << bits for bits in range(1, 9)]:
            raise InputError(f"bins are a power of two from 2 to 256, not {self.bins}")
        check_shape(self.whole_axes(), self.entry_bits)
        needed = (self.bins or 2) ** len(self.channels) * self.entry_bits
        if self.memory is not None and needed > self.memory:
            raise InputError(f"that table needs {needed:,} bits, and the budget is {self.memory:,}")

    @property
    def channels(self) -> tuple[str, ...]:
        return INDEXES[self.index]

    @property
    def budget(self) -> int:
        return self.memory or DEFAULT_MEMORY

    @property
    def entry_bits(self) -> int:
        if self.score_bits is not None:
            return self.score_bits
        if self.bins and self.memory:
            return min(max(self.memory // self.bins ** len(self.channels), 1), 8)
        return 8 if self.budget >= DEFAULT_MEMORY else 4

    def whole_axes(self) -> tuple[Axis, ...]:
        bins = self.bins or 2
        return tuple(Axis(channel, bins, 256 // bins) for channel in self.channels)


def quantise(
    function: ColourFunction, counts: ColourCounts, layout: Layout, random: np.random.Generator
) -> tuple[Table, float]:
    """The table, whose score of 128 is its best threshold; and the function's own best F1."""
    raw = evaluate(function, counts.colours)
    cut, unquantised_f1 = counts.best_cut(raw)
    normalise = _normaliser(raw)
    if layout.bins:
        axes = layout.whole_axes()
    else:
        sample = counts.thinned(_SEARCH_COLOURS, random)
        scores = evaluate(function, sample.colours)
        axes = _search_axes(sample, normalise(scores), scores >= cut, layout)

    cells, probes = _probes(axes)
    size = 1 << sum(axis.bits for axis in axes)
    where, weights = address(axes, _pixels(counts.colours)), counts.skin + counts.other
    means = _cell_means(cells, normalise(evaluate(function, probes)), np.ones(len(cells)), size)
    seen = np.bincount(where, weights, size) > 0
    means[seen] = _cell_means(where, normalise(raw), weights, size)[seen]

    cut, _ = counts.best_cut(means[where])
    cut = (cut + means[where][means[where] < cut].max(initial=0)) / 2  # clear of both classes
    half = 1 << layout.entry_bits - 1
    under = np.minimum(half * means / max(cut, 1e-30), half - 1)
    over = np.minimum(half + half * (means - cut) / max(means.max() - cut, 1e-30), 2 * half - 1)
    levels = np.where(means >= cut, over, under).astype(np.uint8)
    return Table(axes, layout.entry_bits, levels.tobytes()), unquantised_f1


def evaluate(function: ColourFunction, colours: np.ndarray) -> np.ndarray:
    scores = np.empty(len(colours))
    for start in range(0, len(colours), _PIECE):
        piece = colours[start : start + _PIECE]
        found = np.asarray(function(piece.copy()), np.float64)
        if found.shape != (len(piece),) or not np.isfinite(found).all():
            raise InputError("a colour function takes N x 3 colours, and gives N finite numbers")
        scores[start : start + _PIECE] = found
    return scores


def _normaliser(raw: np.ndarray) -> ColourFunction:
    """A monotonic map of scores into 0..1, so that they can be averaged within a cell."""
    if raw.min() >= 0 and raw.max() <= 1:
        return lambda scores: scores.clip(0, 1)
    marks = np.unique(np.quantile(raw, np.linspace(0, 1, 1025)))
    return lambda scores: np.interp(scores, marks, np.linspace(0, 1, len(marks)))


def _pixels(colours: np.ndarray) -> Pixels:
    return Pixels(dict(zip("rgb", colours.T, strict=True)), "opencv")


def _cell_means(
    cells: np.ndarray, values: np.ndarray, weights: np.ndarray, size: int
) -> np.ndarray:
    totals = np.bincount(cells, weights, size)
    return np.bincount(cells, weights * values, size) / np.where(totals > 0, totals, 1)


def _probes(axes: tuple[Axis, ...]) -> tuple[np.ndarray, np.ndarray]:
    """A few colours from each cell that any colour reaches, with their cells."""
    found = np.full((_PROBES, 1 << sum(axis.bits for axis in axes)), -1, np.int32)
    for piece in range(COLOURS // _PIECE):
        # An odd multiplier visits each colour once, in an order that favours no corner of a cell.
        order = np.arange(piece * _PIECE, (piece + 1) * _PIECE) * 10_368_889 % COLOURS
        found[piece % _PROBES, address(axes, _pixels(colours_of(order)))] = order
    return np.nonzero(found >= 0)[1], colours_of(found[found >= 0])


def _search_axes(
    counts: ColourCounts, values: np.ndarray, is_skin: np.ndarray, layout: Layout
) -> tuple[Axis, ...]:
    """Assigns address bits greedily, each to the axis where it lowers the squared error most."""
    pixels, weights = _pixels(counts.colours), counts.skin + counts.other
    ranges = [_skin_range(pixels[name], weights * is_skin) for name in layout.channels]

    def axes_for(bits: list[int]) -> tuple[Axis, ...]:
        parts = zip(layout.channels, bits, ranges, strict=True)
        return tuple(_axis(channel, 1 << each, *span) for channel, each, span in parts)

    def error(bits: list[int]) -> float:
        cells = address(axes_for(bits), pixels)
        means = _cell_means(cells, values, weights, 1 << sum(bits))
        return float(weights @ (means[cells] - values) ** 2)

    most = min((layout.budget // layout.entry_bits).bit_length() - 1, MAX_ADDRESS_BITS)
    # Start at 8 bins an axis. With fewer, the end bins dominate and hide what another bit gains.
    bits = [min(most // len(ranges), 3)] * len(ranges)
    while sum(bits) < most:
        finer = [at for at, axis in enumerate(axes_for(bits)) if axis.step > 1]
        if not finer:
            break
        bits = min(([n + (i == at) for i, n in enumerate(bits)] for at in finer), key=error)
    return axes_for(bits)


def _skin_range(values: np.ndarray, weights: np.ndarray) -> tuple[int, int]:
    shares = np.bincount(values, weights, 256).cumsum() / (weights.sum() or 1)
    low, high = np.searchsorted(shares, [_STRAY_SHARE, 1 - _STRAY_SHARE]).clip(0, 255)
    return int(low), int(high)


def _axis(channel: str, bins: int, low: int, high: int) -> Axis:
    """The finest bins that hold the skin's range, and leave each end bin to what lies beyond."""
    step = 1
    while bins * step < 256 and (bins - 2) * step <= high - low:
        step *= 2
    start = min(max((low + high + 1 - bins * step) // 2, 0), 256 - bins * step)
    return Axis(channel, bins, step, start)
