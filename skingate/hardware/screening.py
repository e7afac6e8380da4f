"""A photo through the simulated camera design, from the camera's pins to the monitor's."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageOps

from ..boards.designs import refuse_choices
from ..golden import Pipeline
from ..golden.pipeline import Run
from ..support.errors import InputError
from ..support.progress import waiting
from .comparison import Comparison

if TYPE_CHECKING:
    from ..boards.camera.options import CameraOptions

_FRAMES = 2  # the boxes are those of the frame before


def fitted(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """As a camera would show it: scaled to fill the frame. A portrait keeps more of its top."""
    return np.asarray(ImageOps.fit(Image.fromarray(rgb), size, centering=(0.5, 0.2)))


class Screening:
    """Shows each picture to a board that was just powered up, and keeps the totals."""

    def __init__(
        self, pipeline: Pipeline, camera: "CameraOptions", family: str | None = None
    ) -> None:
        from ..boards.screen.look import boxed
        from .desk import screen_design

        self._pipeline, self._camera = boxed(pipeline), camera
        self._design = screen_design(pipeline, camera, family)
        # After a stage that needs a frame first, the boxes need one more.
        self._frames = _FRAMES + self._pipeline.needs_a_frame_first
        self.pixels = self.mismatches = self.cycles = 0
        self.first_mismatch: str | None = None
        self.sim_seconds = 0.0

    def compare(self, rgb: np.ndarray) -> Comparison:
        """`hardware` is the screen that a monitor decodes, and `software` the one it should."""
        photo, before = fitted(rgb, self._camera.size), self.cycles
        hardware, software = self._hardware(photo), self._software(photo)
        difference = (hardware != software).any(2)
        mismatches = int(np.count_nonzero(difference))
        if mismatches and self.first_mismatch is None:
            y, x = np.argwhere(difference)[0]
            self.first_mismatch = (
                f"screen pixel ({x}, {y}): expected RGB {tuple(software[y, x].tolist())}, "
                f"actual {tuple(hardware[y, x].tolist())}"
            )
        self.pixels += difference.size
        self.mismatches += mismatches
        cycles = self.cycles - before
        return Comparison(hardware, software, difference, mismatches, cycles, self.first_mismatch)

    def _hardware(self, photo: np.ndarray) -> np.ndarray:
        from ..sim.camera import Ov7670
        from .desk import CLOCKS, SPEEDUP, Desk

        options = self._camera
        camera = Ov7670(
            [photo],
            speedup=SPEEDUP,
            swap_bytes=options.swap_bytes,
            invert_vsync=options.invert_vsync,
            invert_href=options.invert_href,
        )
        with Desk(self._design, camera) as desk, waiting("simulating the camera and the monitor"):
            started = time.perf_counter()
            desk.await_live()
            desk.freeze_after(self._frames)
            screen = desk.look().rgb
            self.sim_seconds += time.perf_counter() - started
            self.cycles += round(desk.rig.seconds * CLOCKS["sync"] * 1e6)
        return screen

    def _software(self, photo: np.ndarray) -> np.ndarray:
        from ..boards.camera.options import as_seen
        from ..boards.screen.look import View
        from ..boards.screen.model import screen_picture

        seen, run = as_seen(photo, self._camera), Run(self._pipeline)
        *_, before, last = (run.step(seen) for _ in range(self._frames))
        return screen_picture(seen, last, before["regions"], View.OVERLAY, self._pipeline.threshold)


def refuse_others(simulator: str | None, given: Mapping[str, Any]) -> None:
    """The design is the board's own, so the only circuit option is the family "ecp5"."""
    if simulator not in (None, "compiled"):
        raise InputError("the camera design runs only in the compiled simulator")
    refuse_choices(given, (name for name in given if given[name] != "ecp5"), "camera")
