"""A camera board on a serial port, or a simulated one: its regions, and snapshots."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..boards.camera.options import STANDARD, CameraOptions
from ..boards.designs import camera_options
from ..boards.host import Host
from ..boards.pixel_words import from_words
from ..boards.port import connect
from ..boards.records import STREAMING, FrameReport
from ..boards.watch import host as protocol
from ..boards.watch.layout import WORD_BYTES, crop_words
from ..golden import Pipeline
from ..golden.pixels import Pixels
from ..software.detector import DEFAULT_MODEL, Model, load_model, require_classifier
from ..support.errors import InputError
from ..support.frames import Order, Picture, as_rgb
from ..support.progress import progress
from . import crops
from .attached import SIMULATED, Device, require_tunable
from .crops import Snapshot

if TYPE_CHECKING:
    from .simulated_camera import SimulatedCamera

VGA_CAMERA = CameraOptions()  # a simulated board's
OnCamera = Callable[[str], object]


class CameraBoard:
    """A board with the camera design. `simulation` is None for a real one."""

    def __init__(self, host: Host, simulation: SimulatedCamera | None = None) -> None:
        self.host, self.simulation = host, simulation
        self.identity = protocol.require_camera(host.identity)

    def watch(self, on_camera: OnCamera = lambda state: None) -> Iterator[FrameReport]:
        """Each frame, until a simulated camera has played its last."""
        state, camera = STREAMING, self.simulation and self.simulation.rig.camera
        for seen in protocol.reports(self.host):
            # A simulated camera is still being set up when the host comes.
            if seen.camera != state and not (camera and seen.frame is None):
                on_camera(state := seen.camera)
            if seen.frame is not None:
                yield seen
                if seen.frame + 1 >= (getattr(camera, "length", None) or np.inf):
                    return

    def snapshot(self, pipeline: Pipeline, at: tuple[int, int] | None = None) -> Snapshot:
        corner = protocol.corner(self.identity, at)
        with progress("fetching", crop_words(self.identity.size) * WORD_BYTES, "byte") as bar:
            words, mask = protocol.grab(self.host, corner, bar.update)
        taken = Snapshot(corner, self._as_rgb(words), mask)
        return crops.check(pipeline, taken, self.identity.size, words)

    def _as_rgb(self, words: np.ndarray) -> np.ndarray:
        input = CameraOptions(str(self.identity.camera)).input
        pixels = Pixels.decode(from_words(words, input), input, STANDARD)
        return np.stack([pixels[channel] for channel in "rgb"], axis=-1)


@contextmanager
def attach_camera(
    model: Model | None,
    port: Device,
    *,
    baud: int | None = None,
    scene: Iterable[np.ndarray] | None = None,
    tunable: bool = False,
) -> Iterator[CameraBoard]:
    """Open `port`, whose board must hold `model` if that is given, and be `tunable` if so asked.

    A tunable board is set to `model`. For "sim", simulate a board whose camera plays the RGB frames
    of `scene`.
    """
    pipeline = require_classifier(load_model(model))
    with ExitStack() as stack:
        if port == SIMULATED:
            from .simulated_camera import PlaybackCamera, simulate

            options = replace(VGA_CAMERA, format=camera_options({}, pipeline.input).format)
            camera = PlaybackCamera(() if scene is None else scene, options.size)
            simulation = stack.enter_context(simulate(pipeline, options, camera, tunable=tunable))
            board = CameraBoard(simulation.host, simulation)
        elif scene is not None:
            raise InputError("a board's camera makes its own pictures: only sim takes any")
        else:
            link = connect(os.fspath(port), None if model is None else pipeline, baud)
            board = CameraBoard(stack.enter_context(link))
        if tunable:
            require_tunable(board.identity)
        yield board


def tune(model: Model, *, port: Device, baud: int | None = None) -> None:
    """Set the tunable camera board on `port` to `model`, which it keeps while it has power."""
    if port == SIMULATED:
        raise InputError("a simulated board ends with the command: use --watch --tunable instead")
    with attach_camera(model, port, baud=baud, tunable=True):
        pass


def watch(
    model: Model | None = None,
    *,
    port: Device,
    baud: int | None = None,
    scene: Iterable[Picture] | None = None,
    order: Order | None = None,
    on_camera: OnCamera = lambda state: None,
) -> Iterator[FrameReport]:
    """Each frame's regions from the camera board on `port`, which must hold `model` if given.

    `on_camera` is told when the camera becomes "missing", "silent" or "streaming" again.
    On the port "sim", a simulated camera plays the pictures of `scene`, each once.
    """
    frames = None if scene is None else (as_rgb(picture, order) for picture in scene)
    with attach_camera(model, port, baud=baud, scene=frames) as board:
        yield from board.watch(on_camera)


def snapshot(
    model: Model = DEFAULT_MODEL,
    *,
    port: Device,
    at: tuple[int, int] | None = None,
    baud: int | None = None,
    picture: Picture | None = None,
    order: Order | None = None,
) -> Snapshot:
    """Fetch a crop and its mask from the camera board on `port`, and hold them against software.

    `at` is the crop's top left corner. On the port "sim", a simulated camera shows `picture`.
    """
    pipeline = load_model(model)
    scene = None if picture is None else [as_rgb(picture, order)]
    with attach_camera(pipeline, port, baud=baud, scene=scene) as board:
        return board.snapshot(pipeline, at)
