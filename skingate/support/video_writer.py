"""Writing a video that plays even if the program is killed half-way."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from .errors import InputError
from .video_file import SIGNATURE

# Both containers go to the disk in pieces of half a second, each of which stands by itself.
_PIECES = {
    ".mkv": {"cluster_time_limit": "500"},
    ".mp4": {"movflags": "hybrid_fragmented", "frag_duration": "500000"},
}
_H264 = {"preset": "ultrafast", "tune": "zerolatency", "crf": "22", "colorspace": "smpte170m"}


class FrameTimes(NamedTuple):
    """The stated frame rate, the unit of the frames' times, and a pixel's width over its height."""

    rate: Fraction
    time_base: Fraction
    aspect: Fraction


class VideoWriter:
    """Writes masks, grey or RGB frames: without loss into .mkv, and as H.264 into .mp4."""

    def __init__(self, path: Path, timing: FrameTimes, shape: tuple[int, ...]) -> None:
        self._path, self._time_base, self._stamp = path, timing.time_base, -1
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # it may be a link to some other file
        options = _PIECES[path.suffix] | {"flush_packets": "1"}
        self._container = av.open(path.absolute(), "w", container_options=options)
        self._container.metadata["comment"] = SIGNATURE
        height, width = shape[:2]
        if path.suffix == ".mkv":
            stream = self._container.add_stream("ffv1", timing.rate)
            form = "gray" if len(shape) == 2 else "bgr0"
        else:
            stream = self._container.add_stream("h264", timing.rate, _H264)
            # More players know 4:2:0, but it has no odd sizes.
            form = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        self._stream, codec = stream, stream.codec_context
        codec.pix_fmt, codec.width, codec.height = form, width, height
        codec.time_base = stream.time_base = timing.time_base
        codec.sample_aspect_ratio = timing.aspect
        self._encoder = ThreadPoolExecutor(1)
        self._pending: Future[None] | None = None

    def write(self, pixels: np.ndarray, time: Fraction) -> None:
        """Encode in another thread, one frame behind. The caller leaves `pixels` as they are."""
        self._wait()
        self._stamp = max(round(time / self._time_base), self._stamp + 1)  # encoders insist
        self._pending = self._encoder.submit(self._encode, pixels, self._stamp)

    def close(self) -> None:
        with self._named_errors(), self._container, self._encoder:
            self._wait()
            self._container.mux(self._stream.encode(None))

    def _wait(self) -> None:
        if self._pending:
            with self._named_errors():
                self._pending.result()

    def _encode(self, pixels: np.ndarray, stamp: int) -> None:
        levels = np.ascontiguousarray(pixels * np.uint8(255) if pixels.dtype == bool else pixels)
        frame = av.VideoFrame.from_numpy_buffer(levels, "gray" if levels.ndim == 2 else "rgb24")
        frame.pts, frame.time_base = stamp, self._time_base
        self._container.mux(self._stream.encode(frame))

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            codec = self._stream.codec_context
            size = f"{codec.width}x{codec.height}"
            cause = f"a video of {size} could not be written ({error.strerror})"
            raise InputError(f"{self._path}: {cause}") from error
