"""One layer: a weighted sum of nearby cells from earlier layers, shifted and clamped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...support.errors import InputError

LEVELS = 4
FARTHEST_TAP = 7
MOST_INPUTS = 1024  # keeps every sum below 2^24
BIAS_BITS = 12
_STRIP = 1 << 14  # cells at a time, so that the sums take little memory


@dataclass(frozen=True)
class Taps:
    """Every channel of `source`, at each of `rows` by `columns`, counted in the source's cells.

    Source 0 is the cells' features, and source n the nth layer. Offset 0 is the source's cell that
    holds the top left corner of the cell being computed.
    """

    source: int
    rows: tuple[int, ...] = (0,)
    columns: tuple[int, ...] = (0,)

    def __post_init__(self) -> None:
        for offsets in self.rows, self.columns:
            if not offsets or len(set(offsets) & _OFFSETS) != len(offsets):
                raise InputError(f"taps are distinct, from -{FARTHEST_TAP} to {FARTHEST_TAP}")


_OFFSETS = set(range(-FARTHEST_TAP, FARTHEST_TAP + 1))


@dataclass(frozen=True)
class Layer:
    """Each channel is clamp((weights . inputs >> shift) + bias), on cells of 8 * 2^`level` pixels.

    `weights` has a signed byte for each channel and input. Inputs run through `offsets`, and within
    each through the source's channels. Left of, right of and above the frame they are zero.
    `wait` changes no result: the circuit starts the layer that many cell rows late, to spread work.
    """

    level: int
    taps: tuple[Taps, ...]
    weights: bytes = field(repr=False)
    biases: tuple[int, ...]
    shift: int
    wait: int = 0

    def __post_init__(self) -> None:
        if not (0 <= self.level < LEVELS and 0 <= self.shift < 16 and 0 <= self.wait < 8):
            raise InputError(f"a layer's level is below {LEVELS}, its shift 16 and its wait 8")
        if not (self.taps and self.biases and self.weights) or len(self.weights) % self.channels:
            raise InputError("a layer has taps, and a bias and a row of weights for each channel")
        if self.matrix.shape[1] > MOST_INPUTS:
            raise InputError(f"a layer may have {MOST_INPUTS:,} inputs")
        if max(map(abs, self.biases)) >> BIAS_BITS - 1:
            raise InputError(f"a bias must fit {BIAS_BITS} bits")

    @property
    def channels(self) -> int:
        return len(self.biases)

    @property
    def matrix(self) -> np.ndarray:
        return np.frombuffer(self.weights, np.int8).reshape(self.channels, -1)

    def offsets(self) -> Iterator[tuple[int, int, int]]:
        """Each tap's source, row and column."""
        return (
            (t.source, row, column) for t in self.taps for row in t.rows for column in t.columns
        )

    def apply(
        self, sources: Sequence[np.ndarray], levels: Sequence[int], rows: int, bits: int
    ) -> np.ndarray:
        """The first `rows` rows of cells. Each source has the rows that those reach."""
        columns = -(-sources[0].shape[1] >> self.level)
        weights = self.matrix.T.astype(np.float32)  # whole numbers stay exact, and BLAS is fast
        cells, step = np.empty((rows, columns, self.channels), np.uint8), max(1, _STRIP // columns)
        for top in range(0, rows, step):
            strip, used = cells[top : top + step], 0
            places = top + np.arange(len(strip)), np.arange(columns)
            sums = np.zeros(strip.shape, np.float32)
            for source, row, column in self.offsets():
                y, x = (each << self.level >> levels[source] for each in places)
                inputs = _cells_at(sources[source], y + row, x + column)
                # A product for each row is too small for BLAS to wake its threads, which is slow.
                sums += inputs.astype(np.float32) @ weights[used : used + inputs.shape[2]]
                used += inputs.shape[2]
            values = (sums.astype(np.int32) >> self.shift) + np.array(self.biases, np.int32)
            strip[:] = values.clip(0, (1 << bits) - 1)
        return cells


def _cells_at(cells: np.ndarray, y: np.ndarray, x: np.ndarray) -> np.ndarray:
    found = cells.take(y, 0, mode="clip").take(x, 1, mode="clip")
    found[y < 0] = 0
    found[:, (x < 0) | (x >= cells.shape[1])] = 0
    return found
