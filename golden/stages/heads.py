"""Wu, Chen and Yachida's face candidates: fuzzy skin and hair, matched against head shapes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from .region import MOST_REGIONS, Region
from .regions import Finder
from .stage import Planes

COLUMNS, ROWS = 10, 12  # a head shape's cells
_FACE = (1, 3, 9, 12)  # its face's left, top, right and bottom
# The left half of each shape, row by row, in ninths: skin, then hair. From ECU's training set.
_HALVES = (
    (
        "11111 11111 11234 12367 22588 23788 34788 34899 23798 22588 22478 22457",
        "66778 67888 77877 78742 78510 77410 76210 76100 77201 77511 77531 66542",
    ),
    (
        "11122 11233 12345 23577 23688 24788 35788 35788 24788 23588 22467 22345",
        "32222 32233 32333 33321 34211 34221 33121 32100 33211 34311 34331 33333",
    ),
    (
        "44666 45777 57888 57888 67888 68889 68989 68889 67899 66899 66788 56777",
        "44444 44433 44322 43211 43110 43110 32110 32100 32100 33211 33211 32222",
    ),
)
_DARKNESS = np.interp(range(256), [64, 128], [255, 0]).astype(np.uint8)
_MOST_CELLS = 100  # along the picture's longer side, which sets the smallest head
_SCALE = 1.2  # from one size of head to the next
_BONUS = 0.01  # for each such step, as a small size has more places at which to match by chance


@dataclass(frozen=True)
class Heads(Finder):
    """Reports the faces of the 16 heads that match best, each by at least `match` percent."""

    name, software_only = "heads", True
    reads = ("skin", "score", "y")
    match: int = 72

    def __post_init__(self) -> None:
        self._check_ranges(match=(1, 100))

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        regions: list[Region] = []
        for _, box in sorted(self._candidates(memberships(planes)), reverse=True):
            if len(regions) < MOST_REGIONS and not any(_overlap(box, each) for each in regions):
                regions += _skin_within(box, planes["skin"])
        return {"regions": regions}

    def _candidates(self, members: np.ndarray) -> Iterator[tuple[float, tuple[int, ...]]]:
        """Each local best of the correlation, and its face's box, at every size of head."""
        import cv2

        (height, width, _), shapes = members.shape, list(map(_shape, _HALVES))
        for step in count():
            cell = max(2, max(width, height) / _MOST_CELLS) * _SCALE**step
            if (columns := int(width / cell)) < COLUMNS or (rows := int(height / cell)) < ROWS:
                return
            cells = shares(members, columns, rows)
            found = [cv2.matchTemplate(cells, each, cv2.TM_CCOEFF_NORMED) for each in shapes]
            match = np.max(found, axis=0) + _BONUS * step
            is_best = match == cv2.dilate(match, np.ones((3, 3)))
            for row, column in np.argwhere(is_best & (100 * match >= self.match)).tolist():
                x0, x1 = ((column + at) * width // columns for at in _FACE[::2])
                y0, y1 = ((row + at) * height // rows for at in _FACE[1::2])
                yield match[row, column], (x0, y0, x1 - 1, y1 - 1)


def memberships(planes: Planes) -> np.ndarray:
    """Each pixel's membership of skin, which is its score, and of hair: dark, and not skin."""
    return np.dstack([planes["score"], np.minimum(_DARKNESS[planes["y"]], ~planes["score"])])


def shares(members: np.ndarray, columns: int, rows: int) -> np.ndarray:
    """Each cell's mean memberships, through Zadeh's S function."""
    import cv2  # slow to load, and few pipelines need it

    means = cv2.resize(members, (columns, rows), interpolation=cv2.INTER_AREA)
    x = (means / np.float32(192)).clip(0, 1)
    return np.where(x < 0.5, 2 * x**2, 1 - 2 * (1 - x) ** 2)


def _shape(half: tuple[str, str]) -> np.ndarray:
    left = np.array([[list(row) for row in each.split()] for each in half], np.float32) / 9
    return np.dstack(list(np.concat([left, left[..., ::-1]], axis=-1)))


def _overlap(a: tuple[int, ...], b: tuple[int, ...]) -> bool:
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


def _skin_within(box: tuple[int, ...], skin: np.ndarray) -> list[Region]:
    """The box as a region, if it holds any skin."""
    x0, y0, x1, y1 = box
    ys, xs = np.nonzero(skin[y0 : y1 + 1, x0 : x1 + 1])
    sums = int((xs + x0).sum()), int((ys + y0).sum())
    return [Region(x0, y0, x1, y1, len(xs), *sums)] if len(xs) else []
