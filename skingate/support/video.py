"""A video's frames and their times, from a file, numbered pictures or a camera."""

import os
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing
from fractions import Fraction
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from .errors import InputError, InputWarning
from .pictures import GREY, is_grey, read_with_doubt
from .video_names import camera_number, is_sequence, numbered

DEFAULT_RATE = Fraction(25)
_LONGEST_PAUSE = 10  # seconds: FFmpeg too takes a longer one for a jump in a broadcast's clock

Timed = Generator[tuple[np.ndarray, Fraction | None]]


class Video:
    """Gives a file's, a sequence's or a camera's frames once, as height x width x 3 RGB arrays.

    `time` is that of the frame given last, in seconds, and a whole number of `time_base`. `rate`,
    in frames a second, and `count` are None unless the source states them. `aspect` is a pixel's
    width over its height.
    """

    def __init__(self, source: str | os.PathLike[str]) -> None:
        self.source = Path(source)
        self.rate: Fraction | None = None
        self.count: int | None = None
        self.time_base: Fraction | None = None
        self.time, self.aspect = Fraction(0), Fraction(1)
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

    @property
    def _period(self) -> Fraction:
        return 1 / (self.rate or DEFAULT_RATE)

    def _checked(self) -> Generator[np.ndarray]:
        if (number := camera_number(self.source)) is not None:
            frames = self._camera(number)
        else:
            frames = self._sequence() if is_sequence(self.source) else self._file()
        count, shape = 0, None
        try:
            for rgb, time in frames:
                if rgb.shape != (shape := shape or rgb.shape):
                    sizes = f"{shape[1]}x{shape[0]} to {rgb.shape[1]}x{rgb.shape[0]}"
                    raise InputError(f"the size changes from {sizes}")
                self.time = self.time + self._period * bool(count) if time is None else time
                yield rgb
                count += 1
        except InputError as error:
            place = f", at frame {count}" if count else ""
            raise InputError(f"{self.source}{place}: {error}") from error
        finally:
            frames.close()

    def _warn(self, doubt: str) -> None:
        warnings.warn(f"{self.source}: {doubt}", InputWarning, stacklevel=2)

    def _sequence(self) -> Timed:
        files = numbered(self.source)
        paths = [path for path, fits in files.items() if fits]
        if left := [path.name for path, fits in files.items() if not fits]:
            self._warn(f"left out {len(left):,} with other padding, such as {left[0]}")
        self.count, has_warned = len(paths), False
        for path in paths:
            rgb, doubt = read_with_doubt(path)
            if doubt and not has_warned:  # the other frames are likely to be the same
                self._warn(f"{path.name}: {doubt}")
                has_warned = True
            yield rgb, None

    def _camera(self, number: int) -> Timed:
        camera = cv2.VideoCapture(number)  # unlike FFmpeg, it numbers every system's cameras alike
        try:
            if (rate := camera.get(cv2.CAP_PROP_FPS)) > 0:
                self.rate = Fraction(rate).limit_denominator(1001)
            while (taken := camera.read())[0]:
                yield taken[1][..., ::-1], None
            raise InputError("the camera gives no picture: it is missing, busy or not allowed")
        finally:
            camera.release()

    def _file(self) -> Timed:
        import av  # pictures do without it

        from .video_file import VideoFile

        greys: set[bool] = set()
        try:
            file = VideoFile(self.source)
            self.rate, self.count, self.time_base = file.rate, file.count, file.time_base
            shift: Fraction | None = None
            with closing(file.frames()) as frames:
                for frame in frames:
                    self.aspect, time = frame.aspect, frame.time
                    if time is not None and file.has_free_clock:
                        if shift is None:
                            shift = -time
                        elif not 0 < time + shift - self.time < _LONGEST_PAUSE:
                            shift = self.time + self._period - time
                        time += shift
                    if False not in greys and np.ptp(frame.rgb):  # a blank frame shows neither
                        greys.add(is_grey(frame.rgb))
                    yield frame.rgb, time
        except FileNotFoundError as error:
            raise InputError(error.strerror) from error
        except av.FFmpegError as error:
            raise InputError(f"not a video, or cut off or damaged ({error.strerror})") from error
        finally:
            if greys == {True}:
                self._warn(GREY)
