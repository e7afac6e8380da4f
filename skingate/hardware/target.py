"""Hardware that is held against software: a simulator, a board, or the camera design."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy

import numpy as np

from ..golden import Pipeline
from ..golden.stages import Planes
from ..support.totals import Totals
from .comparison import Comparison, difference, first_difference

Outputs = tuple[np.ndarray, np.ndarray, Planes | None]  # hardware's, software's, golden's planes


class Target(ABC):
    """A subclass says how frames are sent, and how the hardware forgets them."""

    def __init__(self, pipeline: Pipeline, totals: Totals | None = None) -> None:
        self.pipeline, self.totals = pipeline, totals or Totals()

    def compare(self, rgb: np.ndarray) -> Comparison:
        """A picture by itself. It goes through again if the pipeline acts on the frame before."""
        self._restart()
        return self._compare([rgb] * self.pipeline.passes)

    def start_video(self) -> Callable[[np.ndarray], Comparison]:
        """Make the hardware forget earlier frames, and return what compares the next ones."""
        self._restart()
        return lambda rgb: self._compare([rgb])

    @abstractmethod
    def _restart(self) -> None: ...

    @abstractmethod
    def _send(self, frames: list[np.ndarray]) -> Outputs:
        """Add all frames to the totals, and return the last one's outputs."""

    def _count(self, rgb: np.ndarray | None, hardware: np.ndarray, software: np.ndarray) -> None:
        """Add a frame to the totals, where no scoreboard does. `rgb` is what went in."""
        wrong, totals = difference(hardware, software), self.totals
        totals.pixels += wrong.size
        totals.mismatches += int(np.count_nonzero(wrong))
        totals.first_mismatch = totals.first_mismatch or first_difference(rgb, hardware, software)

    def _compare(self, frames: list[np.ndarray]) -> Comparison:
        before, after = copy(self.totals), self.totals
        hardware, software, planes = self._send(frames)
        return Comparison(
            hardware,
            software,
            difference(hardware, software),
            after.mismatches - before.mismatches,
            after.cycles - before.cycles,
            after.first_mismatch and str(after.first_mismatch),
            planes,
            frames[-1],
        )
