# amaranth: UnusedElaboratable=no
"""The ULX3S camera design at its pins: a camera on one side and a monitor on the other."""

from typing import Self

import numpy as np

from ..boards.camera.options import CameraOptions
from ..boards.designs import SCREEN
from ..boards.link.uart import MIN_CLOCKS_PER_BIT
from ..boards.screen.controls import SAMPLE_SECONDS
from ..boards.screen.dvi import LANES, scans
from ..boards.screen.top import Screen
from ..golden import Pipeline
from ..hdl import Design
from ..sim.camera import Ov7670, Rig
from ..sim.monitor import DviFrame, NoSignal, first_frame

SPEEDUP = 1000
CLOCKS = {"sync": SCREEN.clock_mhz, **SCREEN.more_mhz}
BAUD = int(SCREEN.clock_mhz * 1e6) // MIN_CLOCKS_PER_BIT
MISSING, SILENT, BROKEN, PATTERN = (1 << led for led in range(4))
_STEP_SECONDS = 0.0005
_SET_UP_SECONDS = 0.02  # far more than it takes


def screen_design(
    pipeline: Pipeline, options: CameraOptions, family: str | None = None, tunable: bool = False
) -> Design:
    screen = Screen(pipeline, options, SCREEN.clock_mhz * 1e6, BAUD, SPEEDUP, tunable)
    return Design.of(screen, family=family, domains=SCREEN.more_mhz)


class CameraBench:
    """Powers up `design`, with `camera` plugged in. Use it as a context manager."""

    def __init__(self, design: Design, camera: Ov7670) -> None:
        self.camera, self.rig = camera, Rig(design, CLOCKS, camera)
        self._live_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.rig.__exit__()

    @property
    def leds(self) -> int:
        return int(self.rig.run(clocks=1, record=["leds"])["leds"][0])

    @property
    def frame_seconds(self) -> float:
        """The camera's, once it is set up."""
        mode, picture = self.camera.mode, self.camera.pictures[0]
        frame = mode.frame(mode.lines(picture), (picture.shape[1], picture.shape[0]))
        return len(frame["data"]) / self.camera.pclk_hz

    def wait(self, seconds: float) -> None:
        self.rig.run(seconds, record=[])

    def press(self, button: str) -> None:
        for level in (1, 0):
            pins = {f"buttons_{button}": level}
            self.rig.run(3 * SAMPLE_SECONDS / SPEEDUP, pins=pins, record=[])

    def await_live(self, seconds: float = _SET_UP_SECONDS) -> None:
        """Go on until the LEDs say that the camera's frames are shown."""
        deadline = self.rig.seconds + seconds
        while (start := self.rig.seconds) < deadline:
            is_live = self.rig.run(_STEP_SECONDS, record=["leds"])["leds"] & PATTERN == 0
            if (rises := np.flatnonzero(is_live[1:] > is_live[:-1])).size:
                self._live_at = start + rises[0] / (SCREEN.clock_mhz * 1e6)
                return
        raise NoSignal("the design never took the camera's frames")

    def freeze_after(self, frames: int) -> None:
        """Hold the screen: stop the camera once it has sent so many frames since `await_live`."""
        just_before_the_next = self._live_at + frames * self.frame_seconds - 2e-6
        self.wait(just_before_the_next - self.rig.seconds)
        self.camera.stopped = True

    def look(self) -> DviFrame:
        """What the monitor makes of the next whole frame."""
        return first_frame(self.listen())

    def listen(self) -> np.ndarray:
        """Each lane's bits, for long enough to hold a whole frame."""
        height, width, _ = self.camera.pictures[0].shape
        across, down = scans((width, height))
        period = across.total * down.total / (CLOCKS["pixel"] * 1e6)
        lanes = self.rig.run(2.01 * period, record=dict.fromkeys(("rising", "falling"), "shift"))
        levels = np.stack([lanes["rising"], lanes["falling"]], axis=1).reshape(-1, 1)
        return np.unpackbits(levels, axis=1, count=LANES, bitorder="little")
