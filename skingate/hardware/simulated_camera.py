"""A camera board in simulation, pin to pin: pictures go in at the camera, and a port comes out."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np

from ..boards.camera.options import CameraOptions
from ..boards.designs import CORE, CORE_DIVIDER, WATCH
from ..boards.host import Host
from ..boards.link.uart import MIN_CLOCKS_PER_BIT
from ..boards.watch.top import Watch
from ..golden import Pipeline
from ..hdl import Design
from ..sim.camera import Ov7670, Rig
from ..sim.serial import SerialPort
from ..sim.simulator import Columns
from ..support.errors import InputError
from .screening import fitted

_CLOCK_MHZ, _SPEEDUP = int(WATCH.clock_mhz), 100
_CLOCKS_PER_BIT = MIN_CLOCKS_PER_BIT * CORE_DIVIDER  # the fewest make the fastest simulation
_BAUD = _CLOCK_MHZ * 1_000_000 // _CLOCKS_PER_BIT
_TIMEOUT_S = 0.02  # of simulated time
_SETTLING_EDGES = 10_000  # of PCLK: longer than any pause in the set-up


class PlaybackCamera(Ov7670):
    """A camera that shows each of `scene` once, and then stays on the last.

    It starts only when the set-up is over, so that the design misses no picture. Each is scaled to
    fill `size`, and cropped. `length` is their number, once the last has been shown.
    """

    def __init__(self, scene: Iterable[np.ndarray], size: tuple[int, int]) -> None:
        self._scene = (fitted(rgb, size) for rgb in scene)
        self._ahead = next(self._scene, None)
        if self._ahead is None:
            raise InputError("a simulated camera needs a picture or a video to play")
        super().__init__([self._ahead], speedup=_SPEEDUP)
        self.length: int | None = None
        self._shown = self._quiet_edges = 0

    def sees(self, time: float, **levels: int) -> None:
        self._quiet_edges = 0
        super().sees(time, **levels)

    def video(self, edges: int) -> Columns:
        if self._shown or self._quiet_edges > _SETTLING_EDGES:
            return super().video(edges)
        self._quiet_edges += edges
        return dict.fromkeys(("vsync", "href", "data"), np.zeros(edges, np.uint8))

    def _next_frame(self) -> Columns:
        if self._ahead is not None:
            self.pictures, self._ahead = [self._ahead], next(self._scene, None)
            self._shown += 1
            self.length = self._shown if self._ahead is None else None
        return super()._next_frame()


class SimulatedCamera:
    """`host` talks to the design in `rig`. Its `cycles` of `sync` have taken `seconds`."""

    def __init__(self, rig: Rig, expected: Pipeline | None) -> None:
        self.rig, self.seconds = rig, 0.0
        self.port = SerialPort(self, clocks_per_bit=_CLOCKS_PER_BIT, baud=_BAUD)
        self.host = Host(self.port, expected, timeout=_TIMEOUT_S)

    @property
    def cycles(self) -> int:
        return self.port.clocks

    def run(self, inputs: dict[str, np.ndarray], /) -> Columns:
        started = time.perf_counter()
        outputs = self.rig.run(clocks=len(inputs["rx"]), pins=inputs, record=["tx"])
        self.seconds += time.perf_counter() - started
        return outputs


@contextmanager
def simulate(
    pipeline: Pipeline,
    options: CameraOptions,
    camera: Ov7670,
    core_mhz: float = _CLOCK_MHZ / CORE_DIVIDER,
    tunable: bool = False,
) -> Iterator[SimulatedCamera]:
    design = _design(pipeline, options, tunable)
    with Rig(design, {"sync": _CLOCK_MHZ, CORE: core_mhz}, camera) as rig:
        yield SimulatedCamera(rig, pipeline)


@lru_cache(4)
def _design(pipeline: Pipeline, options: CameraOptions, tunable: bool) -> Design:
    watch = Watch(pipeline, options, _CLOCK_MHZ * 1e6, _BAUD, _SPEEDUP, tunable)
    return Design.of(watch, domains=[CORE])
