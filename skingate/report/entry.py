"""One input's part of a report: its totals, and a bounded sample of its frames."""

from dataclasses import dataclass

import numpy as np

from ..golden.stages import Planes
from ..hardware.comparison import Comparison
from ..software.detection import Detection
from ..software.thresholds import Thresholds
from . import chroma
from .faults import Fault, difference_panel, first_fault
from .panels import Panel, panels
from .slider import Slider, slider

MOST_FRAMES = 24


@dataclass(frozen=True)
class Frame:
    number: int
    mismatches: int
    panels: dict[str, Panel]
    fault: Fault | None
    slider: Slider | None
    colours: np.ndarray


class Entry:
    """Keeps evenly spaced frames if `draws_sample`, and the first wrong one if `draws_fault`.

    Without `draws_fault`, an input that differs keeps none. `files` are its outputs, by kind.
    """

    def __init__(
        self, name: str, draws_sample: bool, draws_fault: bool, thresholds: Thresholds | None = None
    ) -> None:
        self.name = name
        self.width = self.height = self.count = self.mismatches = 0
        self.fitted_from: tuple[int, int] | None = None  # the input's own size, if it was changed
        self.skin_share: float | None = None
        self.frames: list[Frame] = []
        self.files: dict[str, str] = {}
        self._draws_sample, self._draws_fault = draws_sample, draws_fault
        self._thresholds = thresholds
        self._spacing = 1
        self._fault: int | None = None

    @property
    def colours(self) -> np.ndarray:
        return np.sum([frame.colours for frame in self.frames], axis=0)

    @property
    def opening(self) -> int:
        """Which of `frames` the page shows first: the first wrong one, if there is one."""
        return next((at for at, frame in enumerate(self.frames) if frame.mismatches), 0)

    @property
    def has_slider(self) -> bool:
        return all(frame.slider for frame in self.frames)

    def add(
        self,
        rgb: np.ndarray,
        comparison: Comparison,
        found: Detection | None,
        planes: Planes | None = None,
    ) -> None:
        """`found` and software's `planes` are None for a converter."""
        number, self.count = self.count, self.count + 1
        self.height, self.width = rgb.shape[:2]
        if comparison.mismatches and not self.mismatches:
            if self._draws_fault:
                self._fault = number
            else:
                self._draws_sample, self.frames = False, []
        self.mismatches += comparison.mismatches
        if (share := comparison.skin_share) is not None:
            self.skin_share = ((self.skin_share or 0) * number + share) / self.count
        if self._keeps(number):
            self.frames.append(self._draw(number, rgb, comparison, found, planes))
        if len(self.frames) > MOST_FRAMES:  # the length is unknown, so thin out what is there
            self._spacing *= 2
            self.frames = [frame for frame in self.frames if self._keeps(frame.number)]

    def _keeps(self, number: int) -> bool:
        return number == self._fault or (self._draws_sample and number % self._spacing == 0)

    def _draw(
        self,
        number: int,
        rgb: np.ndarray,
        comparison: Comparison,
        found: Detection | None,
        planes: Planes | None,
    ) -> Frame:
        difference = difference_panel(comparison.difference)
        return Frame(
            number,
            comparison.mismatches,
            panels(rgb, comparison, found) | {"difference": difference},
            first_fault(rgb, comparison),
            slider(self._thresholds, rgb, planes) if self._thresholds and planes else None,
            chroma.histogram(rgb),
        )
