"""A photo through the simulated camera design, from the camera's pins to the monitor's."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageOps

from ..boards.designs import refuse_choices
from ..boards.detectors import boxed
from ..golden import Pipeline
from ..golden.pipeline import Run
from ..support.errors import InputError
from ..support.progress import waiting
from .target import Outputs, Target

if TYPE_CHECKING:
    from ..boards.camera.options import CameraOptions


Size = tuple[int, int | None]  # with no height, a picture keeps its shape


def fitted_size(given: tuple[int, int], size: Size) -> tuple[int, int]:
    return size[0], size[1] or max(1, round(given[1] * size[0] / given[0]))


def fitted(rgb: np.ndarray, size: Size | None) -> np.ndarray:
    """As a camera would show it: scaled to fill the frame. A portrait keeps more of its top."""
    if not size:
        return rgb
    image = Image.fromarray(rgb)
    return np.asarray(ImageOps.fit(image, fitted_size(image.size, size), centering=(0.5, 0.2)))


class CameraTarget(Target):
    """Shows each picture to a board that was just powered up, and compares the whole screen."""

    def __init__(
        self, pipeline: Pipeline, camera: CameraOptions, family: str | None = None
    ) -> None:
        from .camera_bench import screen_design

        super().__init__(boxed(pipeline))
        self._camera, self._design = camera, screen_design(pipeline, camera, family)

    def _restart(self) -> None:
        """Each picture has a board of its own."""

    def _send(self, frames: list[np.ndarray]) -> Outputs:
        # The boxes are those of the frame before, so they need one frame more.
        photo, count = fitted(frames[-1], self._camera.size), len(frames) + 1
        hardware, software = self._hardware(photo, count), self._software(photo, count)
        self._count(None, hardware, software)
        return hardware, software, None

    def _hardware(self, photo: np.ndarray, frames: int) -> np.ndarray:
        from ..sim.camera import Ov7670
        from .camera_bench import CLOCKS, SPEEDUP, CameraBench

        options = self._camera
        camera = Ov7670(
            [photo],
            speedup=SPEEDUP,
            swap_bytes=options.swap_bytes,
            invert_vsync=options.invert_vsync,
            invert_href=options.invert_href,
        )
        with (
            CameraBench(self._design, camera) as bench,
            waiting("simulating the camera and the monitor"),
        ):
            started = time.perf_counter()
            bench.await_live()
            bench.freeze_after(frames)
            screen = bench.look().rgb
            self.totals.sim_seconds += time.perf_counter() - started
            self.totals.cycles += round(bench.rig.seconds * CLOCKS["sync"] * 1e6)
        return screen

    def _software(self, photo: np.ndarray, frames: int) -> np.ndarray:
        from ..boards.camera.options import as_seen
        from ..boards.screen.look import View
        from ..boards.screen.model import screen_picture

        seen, run = as_seen(photo, self._camera), Run(self.pipeline)
        given = seen if self.pipeline.input == "rgb888" else photo  # else it encodes it itself
        *_, before, last = (run.step(given) for _ in range(frames))
        settings = View.OVERLAY, self.pipeline.threshold, self.pipeline.has("track")
        return screen_picture(seen, last, before["regions"], *settings)


def refuse_others(simulator: str | None, given: Mapping[str, Any]) -> None:
    """The design is the board's own, so the only circuit option is the family "ecp5"."""
    if simulator not in (None, "compiled"):
        raise InputError("the camera design runs only in the compiled simulator")
    refuse_choices(given, (name for name in given if given[name] != "ecp5"), "camera")
