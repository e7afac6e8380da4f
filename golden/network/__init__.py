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
MOST_WEIGHTS = 1 << 19
MOST_GUIDES = 3
MOST_HALVINGS = 3
_STRIP = 1 << 17  # pixels at a time, so that memory does not grow with every temporary


@dataclass(frozen=True)
class Network:
    """`features` of each pixel are averaged over cells, and go through `layers`.

    The last layer is the frame's context. It gives each cell a score for a pixel whose guides are
    all zero, and one for each guide at full scale. The guides are the first features.
    Below the frame, the last row of features repeats.

    The context is worked out on a frame that is halved until it is under `halves_from` wide, unless
    that is 0. With `full_resolution`, each pixel is then scored by its own guides. Without it, a
    frame is halved once at most, and blocks of 2x2 pixels take the score of their top right one.

    The rest changes no result. The circuit reads a `word` of channels in 2 clocks, and computes a
    `group` of channels at once, or two words if that is 0. Up to `dsps` DSPs multiply.
    """

    features: tuple[Feature, ...]
    layers: tuple[Layer, ...]
    activation_bits: int = 6
    weight_bits: int = 5
    word: int = 8
    standard: str = "opencv"
    halves_from: int = 0
    full_resolution: bool = False
    group: int = 0
    dsps: int = 28

    OPTIONAL = ("full_resolution", "group", "dsps")  # in files and fingerprints, only if changed

    def __post_init__(self) -> None:
        check_standard(self.standard)
        if not (2 <= self.activation_bits <= 8 and 2 <= self.weight_bits <= 7):
            raise InputError("activations have 2 to 8 bits, and weights 2 to 7")
        if self.activation_bits + 2 * self.weight_bits > 18:
            raise InputError("an activation and two weights may have 18 bits together")
        if self.halves_from and not 2 * CELL <= self.halves_from < 1 << 16:
            raise InputError(f"halves_from is 0, or a width from {2 * CELL} to 65,535")
        if self.word not in (4, 8, 16, 32):
            raise InputError(f"a network's word is 4, 8, 16 or 32 channels, not {self.word}")
        if self.group not in (0, max(8, self.word), 2 * self.word) or self.dsps < 0:
            raise InputError("a group is one word or two, and at least 8; dsps is at least 0")
        if not 1 <= len(self.features) <= FEATURES or not isinstance(self.features[0], Table):
            raise InputError(f"a network has 1 to {FEATURES} features, and the first is a table")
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
        if last.level or not 1 <= last.channels - 1 <= min(MOST_GUIDES, len(self.features)):
            raise InputError(
                f"the last layer is at level 0, and has a channel more than the 1 to {MOST_GUIDES} "
                "guides, which are the first features"
            )
        if any(isinstance(each, Contrast) or bits_of(each) > 4 for each in self.guides):
            raise InputError("a guide is a table or an axis, and may have 4 bits")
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
    def guides(self) -> tuple[Feature, ...]:
        return self.features[: self.layers[-1].channels - 1]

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

    @property
    def halving_widths(self) -> list[int]:
        """From each of these widths on, a frame is halved once more."""
        count = bool(self.halves_from) * (MOST_HALVINGS if self.full_resolution else 1)
        return [self.halves_from << each for each in range(count)]

    def halvings(self, width: int) -> int:
        return sum(width >= each for each in self.halving_widths)

    def as_seen(self, plane: np.ndarray) -> np.ndarray:
        """Of a frame that it halves, each block's top right pixel."""
        side = 1 << self.halvings(width := plane.shape[1])
        columns = np.arange(side - 1, width + side - 1, side)
        return plane[::side].take(columns, 1, mode="clip") if side > 1 else plane

    def score(self, pixels: Pixels) -> np.ndarray:
        """From the frame's own context."""
        (height, width), context = pixels.shape, self.context(pixels)
        if self.full_resolution or not self.halvings(width):
            return self.score_from(context, pixels)
        blocks = self._blend(context, self._seen(pixels), 0)
        return blocks.repeat(2, 1)[:, :width].repeat(2, 0)[:height]

    def score_from(self, context: np.ndarray, pixels: Pixels) -> np.ndarray:
        """From the context of any frame of the same size, at full resolution."""
        return self._blend(context, pixels, self.halvings(pixels.shape[1]))

    def context(self, pixels: Pixels) -> np.ndarray:
        """The last layer's cells."""
        pixels, cells = self._seen(pixels), []
        height, width = pixels.shape
        lines = CELL * max(1, _STRIP // (CELL * width))
        for top in range(0, max(1, height - CELL + 1), lines):
            above = min(top, FARTHEST_CONTRAST)
            strip = _strip(pixels, top - above, top + lines)
            planes = [measure(feature, strip)[above:] for feature in self.features]
            cells.append(cell_means(planes, self.features, self.activation_bits))
        return self.cell_scores(np.concatenate(cells), height)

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

    def _seen(self, pixels: Pixels) -> Pixels:
        if not self.halvings(pixels.shape[1]):
            return pixels
        return Pixels({k: self.as_seen(plane) for k, plane in pixels.items()}, pixels.standard)

    def _blend(self, context: np.ndarray, pixels: Pixels, halvings: int) -> np.ndarray:
        """The scores are interpolated between the four nearest cells, and mixed by the guides."""
        height, width = pixels.shape
        cells = np.moveaxis(context, -1, 0).astype(np.int16, "C") << 8 - self.activation_bits
        score, lines = np.empty(pixels.shape, np.uint8), max(1, _STRIP // width)
        for top in range(0, height, lines):
            strip = _strip(pixels, top, top + lines)
            y, x = top + np.arange(strip.shape[0]), np.arange(width)
            base, *ends = (
                _between_cells(_between_cells(each, y, 0, halvings), x, 1, halvings)
                for each in cells
            )
            change = sum(
                (end - base) * (measure(guide, strip).astype(np.int16) << 4 - bits_of(guide))
                for end, guide in zip(ends, self.guides, strict=True)
            )
            score[top : top + lines] = np.clip(base + (change >> 4), 0, 255)
        return score


def _strip(pixels: Pixels, top: int, bottom: int) -> Pixels:
    return Pixels({name: plane[top:bottom] for name, plane in pixels.items()}, pixels.standard)


def _between_cells(cells: np.ndarray, pixels: np.ndarray, axis: int, halvings: int) -> np.ndarray:
    side = CELL << halvings
    after, share = np.divmod(pixels + side // 2, side)
    near, far = (cells.take(at, axis, mode="clip") for at in (after - 1, after))
    share = np.expand_dims(share.astype(np.int16), 1 - axis)
    return near + ((far - near) * share >> CELL_BITS + halvings)
