"""Where a processor finds the largest regions among the registers. Addresses count words."""

from collections.abc import Iterable
from typing import NamedTuple

from .stages.region import COLOUR_SUMS, MOST_REGIONS
from .tuning import MOST_WORDS

STATUS, FRAME, COUNT = range(MOST_WORDS, MOST_WORDS + 3)
NEW, BUSY = 1, 2  # the bits of STATUS. Any write to it asks for a snapshot.
REGIONS = 256
ALL_WORDS = REGIONS + MOST_REGIONS * 16


class Place(NamedTuple):
    """The first bit and the room that a field has among its region's words, low word first."""

    bit: int
    bits: int


PLACES = {
    "x0": Place(0, 16),
    "y0": Place(16, 16),
    "x1": Place(32, 16),
    "y1": Place(48, 16),
    "area": Place(64, 32),
    "id": Place(96, 8),
    "age": Place(104, 8),
} | {name: Place(128 + 64 * at, 64) for at, name in enumerate(("sum_x", "sum_y", *COLOUR_SUMS))}


def words_per_region(fields: Iterable[str]) -> int:
    return 16 if COLOUR_SUMS[0] in fields else 8
