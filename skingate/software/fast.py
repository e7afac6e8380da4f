"""Golden's results, sooner: OpenCV converts the colours, and golden's own tables score them."""

from typing import Any

import cv2
import numpy as np

from ..golden import Ellipse, Pipeline, Rule, Table
from ..golden.pipeline import Run
from ..golden.pixels import Pixels
from ..golden.rule import OPENCV_ORDERS
from ..golden.stages import Phase, Planes, Stage
from ..golden.stages.morphology import Dilate, Erode
from ..support.parallel import free_cores, parallel_map
from .greyscale import GREYSCALE
from .rules import bounds_of, score_by_memo
from .spaces import converted

_STRIP = 1 << 18  # pixels at a time, so that temporaries stay in the processor's cache
_RADII_A_STRIP = 8  # at least, as strips overlap by a window
_RULE_STRIPS = 8  # at once: OpenCV does most of a rule's work, and each call wakes its threads
_YCRCB = OPENCV_ORDERS["ycrcb"]


class FastRun(Run):
    """A `Run` with the same results. Whatever has no short cut here goes through golden."""

    def __init__(self, pipeline: Pipeline) -> None:
        super().__init__(pipeline)
        self._converts = (
            pipeline.input == "rgb888"
            and pipeline.engine.standard == "opencv"
            and all(part.phase is not Phase.BALANCE for part in pipeline.parts)
        )

    def step(self, rgb: np.ndarray) -> Planes:
        self._rgb = rgb
        return super().step(rgb)

    def _apply(self, part: Stage, planes: Pixels, memory: dict[str, Any]) -> Planes:
        if type(part) in (Erode, Dilate):
            return {"skin": GREYSCALE[type(part)](part, planes["skin"], planes)}
        strips = _strips(self._rgb, least_rows=_RADII_A_STRIP * part.radius)
        if part.remembers or not part.radius or len(strips) == 1:
            return super()._apply(part, planes, memory)
        found = {name: np.empty(planes.shape, np.uint8) for name in part.writes}
        given = {name: planes[name] for name in part.reads}

        def fill(rows: slice) -> None:
            above = min(rows.start, part.radius)
            near = slice(rows.start - above, rows.stop + part.radius)
            strip = part.apply({name: plane[near] for name, plane in given.items()}, memory)
            for name, plane in found.items():
                plane[rows] = strip[name][above : above + rows.stop - rows.start]

        list(parallel_map(fill, strips, free_cores()))
        return found

    def _score(self, planes: Pixels) -> np.ndarray:
        if not self._converts:
            return super()._score(planes)
        pipeline, rgb = self.pipeline, self._rgb
        by_colour = pipeline.per_pixel.is_per_pixel
        if not by_colour or any(name in part.reads for part in pipeline.parts for name in _YCRCB):
            planes.update(_planes(rgb))
        if not by_colour:
            return super()._score(planes)
        score = np.empty(planes.shape, np.uint8)
        for rows in _strips(rgb, _RULE_STRIPS if isinstance(pipeline.engine, Rule) else 1):
            strip = {name: plane[rows] for name, plane in planes.items()}
            self._score_strip(rgb[rows], Pixels(strip, planes.standard), score[rows])
        return score

    def _score_strip(self, rgb: np.ndarray, pixels: Pixels, score: np.ndarray) -> None:
        engine = self.pipeline.engine
        if isinstance(engine, Ellipse) and engine.luma is None:
            # Cr and Cb lie side by side, so that read as one word they are the address [cb, cr].
            address = converted(rgb, "ycrcb")[..., 1:].view("<u2")[..., 0]
            engine.plane.take(address, out=score, mode="wrap")  # the mode that checks least
            return
        if isinstance(engine, Rule):
            if bounds := bounds_of(engine):
                bounds.score(rgb, score)
            else:
                score_by_memo(engine, rgb, score, self.pipeline.per_pixel.score)
            return
        if "y" not in pixels:
            pixels.update(_planes(rgb))
        if isinstance(engine, Table):
            engine.scores.take(_address(engine, pixels), out=score, mode="wrap")
        else:
            score[:] = super()._score(pixels)


def _planes(rgb: np.ndarray) -> Planes:
    planes = np.empty((3, *rgb.shape[:2]), np.uint8)
    for rows in _strips(rgb):
        cv2.split(converted(rgb[rows], "ycrcb"), list(planes[:, rows]))
    return dict(zip(_YCRCB, planes, strict=True))


def _address(table: Table, pixels: Pixels) -> np.ndarray:
    address: Any = 0
    stride = 1
    for axis in reversed(table.axes):
        address += cv2.LUT(pixels[axis.channel], axis.bin_of(np.arange(256)) * stride)
        stride *= axis.bins
    return address


def _strips(rgb: np.ndarray, at_once: int = 1, least_rows: int = 0) -> list[slice]:
    rows = max(1, least_rows, at_once * _STRIP // rgb.shape[1])
    return [slice(top, top + rows) for top in range(0, len(rgb), rows)]
