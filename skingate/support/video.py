"""Reading a video, a frame at a time, the way a player shows it."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .errors import InputError
from .pictures import check_size, read_rgb
from .video_names import camera_number, is_sequence, members

if TYPE_CHECKING:
    from av.container import InputContainer

DEFAULT_RATE = Fraction(25)
SIGNATURE = "written by skingate"
_SLACK = 0.25  # seconds that a whole file may fall short of its stated length, beside two frames


class Video:
    """Gives a file's, a sequence's or a camera's frames once, as height x width x 3 RGB arrays.

    `rate` is in frames a second. `count` is None where the source does not state it.
    """

    def __init__(self, source: str | os.PathLike[str]) -> None:
        self.source = Path(source)
        self.rate = DEFAULT_RATE
        self.count: int | None = None
        self._rest = self._checked()
        self._first = list(islice(self._rest, 1))  # refuses a bad input now, and sets `rate`
        if not self._first:
            raise InputError(f"{self.source}: it has no frames")
        self.shape = self._first[0].shape

    def __iter__(self) -> Iterator[np.ndarray]:
        with closing(self._rest):  # lets go of a camera when the reader stops
            if self._first:
                yield self._first.pop()
            yield from self._rest

    def _checked(self) -> Generator[np.ndarray, None, None]:
        if (number := camera_number(self.source)) is not None:
            frames = self._camera(number)
        else:
            frames = self._sequence() if is_sequence(self.source) else self._file()
        count, shape = 0, None
        try:
            for rgb in frames:
                if rgb.shape != (shape := shape or rgb.shape):
                    sizes = f"{shape[1]}x{shape[0]} to {rgb.shape[1]}x{rgb.shape[0]}"
                    raise InputError(f"the size changes from {sizes}")
                yield rgb
                count += 1
        except InputError as error:
            place = f", at frame {count}" if count else ""
            raise InputError(f"{self.source}{place}: {error}") from error
        finally:
            frames.close()

    def _sequence(self) -> Generator[np.ndarray, None, None]:
        paths = members(self.source)
        self.count = len(paths)
        yield from map(read_rgb, paths)

    def _camera(self, number: int) -> Generator[np.ndarray, None, None]:
        import cv2  # which, unlike FFmpeg, numbers the cameras of every system alike

        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        camera = cv2.VideoCapture(number)
        try:
            if (rate := camera.get(cv2.CAP_PROP_FPS)) > 0:
                self.rate = Fraction(rate).limit_denominator(1001)
            while (taken := camera.read())[0]:
                yield taken[1][..., ::-1]
            raise InputError("the camera gives no picture: it is missing, busy or not allowed")
        finally:
            camera.release()

    def _file(self) -> Generator[np.ndarray, None, None]:
        import av

        try:
            with _open(self.source) as container:
                yield from self._decoded(container)
        except FileNotFoundError as error:
            raise InputError(error.strerror) from error
        except av.FFmpegError as error:
            raise InputError(f"not a video, or cut off or damaged ({error.strerror})") from error

    def _decoded(self, container: "InputContainer") -> Iterator[np.ndarray]:
        if not container.streams.video:
            raise InputError("the file holds no video")
        stream = container.streams.video[0]
        if stream.codec_context is None:
            raise InputError("the video's codec is unknown")
        check_size(stream.width, stream.height)
        self.rate = stream.average_rate or stream.guessed_rate or DEFAULT_RATE
        self.count = stream.frames or None
        reached = 0.0
        for packet in container.demux():  # every stream's, as the sound may outlast the picture
            if packet.pts is not None:
                end = (packet.pts + (packet.duration or 0)) * packet.time_base
                reached = max(reached, float(end))
            for frame in stream.decode(packet) if packet.stream is stream else ():
                if frame.is_corrupt or packet.is_corrupt:
                    raise InputError("the video is cut off or damaged")
                yield np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
        # Most containers end quietly where the file does.
        stated = (container.duration or 0) / 1e6
        if 0 < reached < stated - _SLACK - 2 / self.rate:
            raise InputError(f"the video is cut off after {reached:.1f} of {stated:.1f} s")


def is_recording(path: Path) -> bool:
    """Whether `VideoWriter` wrote this file."""
    import av

    try:
        with _open(path) as container:
            return SIGNATURE in container.metadata.values()
    except av.FFmpegError:
        return False


def _open(path: Path) -> "InputContainer":
    import av

    # FFmpeg would take a relative name with a colon in it for an address.
    return av.open(os.path.abspath(path))
