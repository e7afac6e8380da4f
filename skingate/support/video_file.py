"""Decoding a video file the way a player shows it: in SDR, upright, and each frame at its time."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import av.filter
import numpy as np
from av.container import InputContainer

from .errors import InputError
from .pictures import check_size

SIGNATURE = "written by skingate"
_SLACK = 0.25  # seconds that a whole file may fall short of its stated length, beside two frames
# 2 is "unspecified": FFmpeg then leaves SDR as it is, and maps HDR and wide gamuts to BT.709.
_TO_SDR = "out_primaries=2:out_transfer=2"


@dataclass(frozen=True)
class Decoded:
    rgb: np.ndarray
    time: Fraction | None  # in seconds; a raw stream has none
    aspect: Fraction  # a pixel's width over its height


class VideoFile:
    """`rate` and `count` are None unless it states them."""

    def __init__(self, path: Path) -> None:
        self._container = container = _open(path)
        if (stream := container.streams.best("video")) is None:
            raise InputError("the file holds no video")
        if stream.codec_context is None:
            raise InputError("the video's codec is unknown")
        assert isinstance(stream, av.VideoStream) and stream.time_base
        check_size(stream.codec_context.width, stream.codec_context.height)
        self._stream, self.count = stream, stream.frames or None
        self.time_base = _exact(stream.time_base)
        # Where frames keep to no rate, FFmpeg's guess is only the clock that stamps them.
        guess = _exact(stream.guessed_rate)
        self.rate = _exact(stream.average_rate) or (guess if 0 < guess < 1000 else None)
        # A broadcast stream's clock starts anywhere, and may jump.
        self.has_free_clock = bool(container.format.flags & av.format.Flags.ts_discont.value)

    def frames(self) -> Generator[Decoded]:
        graph, shape = av.filter.Graph(), None
        with self._container:
            for frame in self._decoded():
                if shape != (shape := (frame.width, frame.height, frame.format.name)):
                    graph = _converter(frame)
                graph.vpush(frame)
                rgb, is_turned = _upright(graph.vpull().to_ndarray(), frame)
                aspect = _exact(self._stream.sample_aspect_ratio) or Fraction(1)
                time = None if frame.pts is None else frame.pts * self.time_base
                yield Decoded(rgb, time, 1 / aspect if is_turned else aspect)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        container, stream = self._container, self._stream
        reached, read = 0.0, 0
        for packet in container.demux():  # every stream's, as the sound may outlast the picture
            if packet.pts is not None:
                end = (packet.pts + (packet.duration or 0)) * packet.time_base
                reached, read = max(reached, float(end)), (packet.pos or 0) + packet.size
            for frame in stream.decode(packet) if packet.stream is stream else ():
                # Where two broadcasts are joined, the packet is marked though its frame is whole.
                is_short = packet.is_corrupt and not self.has_free_clock
                if frame.is_corrupt or frame.decode_error_flags or is_short:
                    raise InputError("the video is cut off or damaged")
                yield frame
        # Most containers end quietly where the file does.
        stated = (container.duration or 0) / 1e6
        if container.format.name == "avi":  # FFmpeg shortens the duration to fit the file
            stated = float(stream.frames * self.time_base)
        if 0 < reached < stated - _SLACK - 2 / (self.rate or 25):
            raise InputError(f"the video is cut off after {reached:.1f} of {stated:.1f} s")
        if container.format.name == "yuv4mpegpipe" and read < (container.size or 0):
            raise InputError("the video is cut off inside a frame")


def is_recording(path: Path) -> bool:
    """Whether `VideoWriter` wrote this file."""
    try:
        with _open(path) as container:
            return SIGNATURE in container.metadata.values()
    except av.FFmpegError:
        return False


def _exact(ratio: av.AVRational) -> Fraction:
    """FFmpeg gives 0/0 or 0/1 for what a file does not state."""
    return Fraction(ratio.numerator, ratio.denominator or 1)


def _open(path: Path) -> InputContainer:
    # A transport stream has no header, and FFmpeg takes a short one for something else.
    form = "mpegts" if path.suffix.lower() in (".ts", ".mts", ".m2ts") else None
    return av.open(path.absolute(), format=form, options={"protocol_whitelist": "file"})


def _converter(frame: av.VideoFrame) -> av.filter.Graph:
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=frame.time_base
    )
    steps = graph.add("scale", _TO_SDR), graph.add("format", "rgb24"), graph.add("buffersink")
    graph.link_nodes(source, *steps).configure()
    return graph


def _upright(rgb: np.ndarray, frame: av.VideoFrame) -> tuple[np.ndarray, bool]:
    """The display matrix takes (x, y) to (a x + c y, b x + d y). Also: whether the sides swap."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return rgb, False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    is_turned = abs(b) > abs(a)
    if is_turned:
        rgb, a, d = rgb.swapaxes(0, 1), c, b
    return rgb[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1], is_turned
