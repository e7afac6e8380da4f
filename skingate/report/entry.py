"""One input's part of a report: its totals, and a bounded sample of its frames."""

from dataclasses import dataclass

import numpy as np

from ..hardware.comparison import Comparison
from ..software.detection import Detection
from . import chroma
from .panels import Panel, panels

MOST_FRAMES = 24


@dataclass(frozen=True)
class Frame:
    number: int
    mismatches: int
    panels: list[Panel]
    colours: np.ndarray


class Entry:
    """Keeps evenly spaced frames if `draws_sample`, and the first wrong one if `draws_fault`."""

    def __init__(self, name: str, draws_sample: bool, draws_fault: bool) -> None:
        self.name = name
        self.width = self.height = self.count = self.mismatches = 0
        self.skin_share: float | None = None
        self.frames: list[Frame] = []
        self._draws_sample, self._draws_fault = draws_sample, draws_fault
        self._spacing = 1
        self._fault: int | None = None

    @property
    def colours(self) -> np.ndarray:
        return np.sum([frame.colours for frame in self.frames], axis=0)

    def add(self, rgb: np.ndarray, comparison: Comparison, found: Detection | None) -> None:
        number, self.count = self.count, self.count + 1
        self.height, self.width = rgb.shape[:2]
        if self._draws_fault and comparison.mismatches and not self.mismatches:
            self._fault = number
        self.mismatches += comparison.mismatches
        if (share := comparison.skin_share) is not None:
            self.skin_share = ((self.skin_share or 0) * number + share) / self.count
        if self._keeps(number):
            drawn = panels(rgb, comparison, found)
            self.frames.append(Frame(number, comparison.mismatches, drawn, chroma.histogram(rgb)))
        if len(self.frames) > MOST_FRAMES:  # the length is unknown, so thin out what is there
            self._spacing *= 2
            self.frames = [frame for frame in self.frames if self._keeps(frame.number)]

    def _keeps(self, number: int) -> bool:
        return number == self._fault or (self._draws_sample and number % self._spacing == 0)
