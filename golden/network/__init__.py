"""The network engine: colour, texture and wide context, in small whole numbers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...support.errors import InputError
from ..colour import check_standard
from ..pixels import Pixels
from ..table import Table
from .features import (
    CELL,
    CELL_BITS,
    FARTHEST_CONTRAST,
    FEATURES,
    Contrast,
    Feature,
    bits_of,
    cell_means,
    measure,
)
from .layer import Layer, Taps

__all__ = ["CELL", "CELL_BITS", "FEATURES", "Contrast", "Feature", "Layer", "Network", "Taps"]

MOST_LAYERS = 24
MOST_WEIGHTS = 1 << 17
_STRIP = 1 << 17  # pixels at a time, so that memory does not grow with every temporary


@dataclass(frozen=True)
class Network:
    """`features` of each pixel are averaged over cells, and go through `layers`.

    The first feature is a table, the guide. The last layer gives each cell two scores: for a pixel
    whose guide is low, and high. A pixel's score is interpolated between the four nearest cells,
    and then between those two by its guide. Below the frame, the last row of features repeats.

    A frame that is `halves_from` wide or more (unless that is 0) is seen at half size: each block
    of 2x2 pixels takes the score of its top right one.

    `word` changes no result: the circuit reads that many channels at once, and computes
    `word` x `word` products a clock.
    """

    features: tuple[Feature, ...]
    layers: tuple[Layer, ...]
    activation_bits: int = 6
    weight_bits: int = 5
    word: int = 8
    standard: str = "opencv"
    halves_from: int = 0

    def __post_init__(self) -> None:
        check_standard(self.standard)
        if not (2 <= self.activation_bits <= 8 and 2 <= self.weight_bits <= 7):
            raise InputError("activations have 2 to 8 bits, and weights 2 to 7")
        if self.activation_bits + 2 * self.weight_bits > 18:
            raise InputError("an activation and two weights may have 18 bits together")
        if self.halves_from and not 2 * CELL <= self.halves_from < 1 << 16:
            raise InputError(f"halves_from is 0, or a width from {2 * CELL} to 65,535")
        if self.word not in (4, 8):
            raise InputError(f"a network's word is 4 or 8 channels, not {self.word}")
        if not 1 <= len(self.features) <= FEATURES or not isinstance(self.features[0], Table):
            raise InputError(f"a network has 1 to {FEATURES} features, and the first is a table")
        if self.guide.score_bits > 4:
            raise InputError("the first table, the guide, may have 4 bits")
        if not 2 <= len(self.layers) <= MOST_LAYERS or self.weight_count > MOST_WEIGHTS:
            raise InputError(
                f"a network has 2 to {MOST_LAYERS} layers, and {MOST_WEIGHTS:,} weights"
            )
        self._check_ends()
        for number, layer in enumerate(self.layers, 1):
            self._check_layer(number, layer)
        # Every feature sees the same pixels, so a table cannot keep a standard of its own.
        features = (
            replace(each, standard=self.standard) if isinstance(each, Table) else each
            for each in self.features
        )
        object.__setattr__(self, "features", tuple(features))

    def _check_ends(self) -> None:
        first, last = self.layers[0], self.layers[-1]
        if first.level or first.wait or any(each.rows != (0,) for each in first.taps):
            raise InputError("the first layer is at level 0, reads row 0 alone, and does not wait")
        if last.level or last.channels != 2:
            raise InputError("the last layer is at level 0, and has 2 channels")
        read = {each.source for layer in self.layers for each in layer.taps}
        if unread := set(range(1, len(self.layers))) - read:
            raise InputError(f"nothing reads layer {min(unread)}")

    def _check_layer(self, number: int, layer: Layer) -> None:
        if any(not min(1, number - 1) <= each.source < number for each in layer.taps):
            raise InputError(f"layer {number}: only the first reads source 0, and none a later one")
        if number < len(self.layers) and layer.channels % self.word:
            raise InputError(f"layer {number}: its channels must be a multiple of {self.word}")
        inputs = sum(self.channels[source] for source, _, _ in layer.offsets())
        if layer.matrix.shape[1] != inputs:
            raise InputError(f"layer {number} needs {inputs * layer.channels:,} weights")
        limit = 1 << self.weight_bits - 1
        if not -limit <= layer.matrix.min() <= layer.matrix.max() < limit:
            raise InputError(f"layer {number}: a weight has more than {self.weight_bits} bits")

    @property
    def guide(self) -> Table:
        assert isinstance(self.features[0], Table)
        return self.features[0]

    @cached_property
    def levels(self) -> list[int]:
        """The level of each source: the features first, then the layers."""
        return [0, *(layer.level for layer in self.layers)]

    @cached_property
    def channels(self) -> list[int]:
        """The channel count of each source: the features first, then the layers."""
        return [FEATURES, *(layer.channels for layer in self.layers)]

    @property
    def weight_count(self) -> int:
        return sum(len(layer.weights) for layer in self.layers)

    def halves(self, width: int) -> bool:
        return 0 < self.halves_from <= width

    def as_seen(self, plane: np.ndarray) -> np.ndarray:
        """Of a frame that it halves, each block's top right pixel."""
        if not self.halves(width := plane.shape[1]):
            return plane
        return plane[::2].take(np.minimum(np.arange(1, width + 1, 2), width - 1), 1)

    def score(self, pixels: Pixels) -> np.ndarray:
        height, width = pixels.shape
        if not self.halves(width):
            return self._score(pixels)
        half = {name: self.as_seen(plane) for name, plane in pixels.items()}
        score = self._score(Pixels(half, pixels.standard))
        return score.repeat(2, 1)[:, :width].repeat(2, 0)[:height]

    def _score(self, pixels: Pixels) -> np.ndarray:
        height, width = pixels.shape
        lines = CELL * max(1, _STRIP // (CELL * width))
        guide, cells = np.empty(pixels.shape, np.uint8), []
        for top in range(0, height, lines):
            planes = self._measure(pixels, top, top + lines)
            guide[top : top + lines] = planes[0]
            if not top or len(planes[0]) >= CELL:
                cells.append(cell_means(planes, self.features, self.activation_bits))
        ends = self.cell_scores(np.concatenate(cells), height)
        ends = np.moveaxis(ends, -1, 0).astype(np.int16, "C") << 8 - self.activation_bits
        for top in range(0, height, lines):
            guide[top : top + lines] = self._blend(ends, guide[top : top + lines], top)
        return guide

    def rows_needed(self, height: int) -> list[int]:
        """The rows of cells of each source that a frame's scores depend on."""
        levels = self.levels
        needed = [1] * len(self.layers) + [(height - 1 + CELL // 2) // CELL + 1]
        for number, layer in reversed(list(enumerate(self.layers, 1))):
            for source, row, _ in layer.offsets():
                last = (needed[number] - 1 << layer.level >> levels[source]) + row
                needed[source] = max(needed[source], last + 1)
        return needed

    def cell_scores(self, cells: np.ndarray, height: int) -> np.ndarray:
        """The last layer's rows, for a frame of `height` lines."""
        levels, needed = self.levels, self.rows_needed(height)
        sources = [cells.take(np.arange(needed[0]), 0, mode="clip")]
        for layer, count in zip(self.layers, needed[1:], strict=True):
            sources.append(layer.apply(sources, levels, count, self.activation_bits))
        return sources[-1]

    def _measure(self, pixels: Pixels, top: int, bottom: int) -> list[np.ndarray]:
        above = min(top, FARTHEST_CONTRAST)
        strip = Pixels({k: v[top - above : bottom] for k, v in pixels.items()}, pixels.standard)
        return [measure(feature, strip)[above:] for feature in self.features]

    def _blend(self, ends: np.ndarray, guide: np.ndarray, top: int) -> np.ndarray:
        y, x = top + np.arange(len(guide)), np.arange(guide.shape[1])
        low, high = (_between_cells(_between_cells(each, y, 0), x, 1) for each in ends)
        return _between(low, high, guide, bits_of(self.guide))


def _between_cells(cells: np.ndarray, pixels: np.ndarray, axis: int) -> np.ndarray:
    after, share = np.divmod(pixels + CELL // 2, CELL)
    near, far = (cells.take(at, axis, mode="clip") for at in (after - 1, after))
    return _between(near, far, np.expand_dims(share.astype(np.int16), 1 - axis), CELL_BITS)


def _between(start: np.ndarray, end: np.ndarray, share: np.ndarray, bits: int) -> np.ndarray:
    return start + ((end - start) * share >> bits)
