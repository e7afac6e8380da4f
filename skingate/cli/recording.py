"""The files that `detect` and `compare` write for one input."""

from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, TextIO

import numpy as np

from ..golden import Pipeline
from ..software.detection import Detection
from ..software.views import four_panels, overlay
from ..support.batch import Item
from ..support.files import write_whole
from ..support.pictures import write_png
from ..support.video import DEFAULT_RATE, Video

if TYPE_CHECKING:
    from ..support.video_writer import VideoWriter

# An output is STEM.NAME.png for a picture and STEM.NAME.mkv for a video. --json has it by its key.
_NAMES = {
    "mask": "mask",
    "hardware": "hw",
    "software": "sw",
    "difference": "diff",
    "picture": "picture",
}
_VIEWS = {"overlay": ".overlay.mp4", "panels": ".panels.mp4"}
_STILL_OVERLAY = ".overlay.png"
_REGIONS = ".regions.jsonl"
_ROUNDING = 0.002  # seconds: Matroska stamps frames to the millisecond


def endings(pipeline: Pipeline, *keys: str) -> list[str]:
    """All that a command with these outputs may write or delete after a stem."""
    more = [_STILL_OVERLAY] * (pipeline.has("overlay") or pipeline.hides)
    more += [_REGIONS] * pipeline.finds_regions
    keys += ("picture",) * pipeline.has_effect
    exact = [f".{_NAMES[key]}.{form}" for key in keys for form in ("png", "mkv")]
    return [*exact, *_VIEWS.values(), *more]


def save_picture(item: Item, found: Detection | None, **outputs: np.ndarray) -> dict[str, str]:
    outputs |= _effects(found)
    _discard_unhidden(item, found)
    paths = {
        key: write_png(item.output(f".{_NAMES[key]}.png"), pixels)
        for key, pixels in outputs.items()
    }
    if found and found.overlay is not None:
        paths["overlay"] = write_png(item.output(_STILL_OVERLAY), found.overlay)
    if found and found.regions is not None:
        paths["regions"] = write_whole(item.output(_REGIONS), found.regions_line())
    return {key: str(path) for key, path in paths.items()}


def _effects(found: Detection | None) -> dict[str, np.ndarray]:
    if found and found.picture is not None and found.pipeline.has_effect:
        return {"picture": found.picture}
    return {}


def _discard_unhidden(item: Item, found: Detection | None) -> None:
    """An earlier run's views would show what this one hides, and pass for its own."""
    if found and found.pipeline.hides:
        from ..report.stale import discard  # the report is slow to load

        discard(map(item.output, (_VIEWS["panels"], _STILL_OVERLAY)))


class Recording(ExitStack):
    """A video's outputs, which open with its first frame and are completed however it ends.

    Each frame keeps its time, unless a `rate` is given.
    """

    def __init__(self, item: Item, video: Video, rate: Fraction | None) -> None:
        super().__init__()
        self._item, self._video, self._rate = item, video, rate
        self._frames, self._start, self._last = 0, video.time, video.time
        self._paths: dict[str, str] = {}
        self._videos: dict[str, VideoWriter] = {}
        self._regions: TextIO | None = None

    @property
    def figures(self) -> dict[str, object]:
        rate = self._rate or self._video.rate or DEFAULT_RATE
        periods, length = self._frames - 1, self._last - self._start
        if not self._rate and length > 0 and abs(length - periods / rate) > _ROUNDING:
            rate = periods / length  # the frames do not keep to the stated rate, so give their mean
        return {"frames": self._frames, "fps": float(rate), **self._paths}

    def add(self, found: Detection | None, time: Fraction, **outputs: np.ndarray) -> None:
        """The outputs of the next frame, which the video has at `time`. A converter finds none."""
        self._last = time
        time = self._frames / self._rate if self._rate else time
        if not self._frames:
            _discard_unhidden(self._item, found)
        if found:
            outputs |= _effects(found) | {"overlay": overlay(found)}
        if found and not found.pipeline.hides:  # the panels would show what is hidden
            outputs["panels"] = four_panels(found, outputs["overlay"])
        for key, pixels in outputs.items():
            if key not in self._videos:
                self._videos[key] = self._open_video(key, pixels.shape)
            self._videos[key].write(pixels, time)
        if found and found.regions is not None:
            self._regions = self._regions or self._open_regions()
            line = replace(found, time=float(time)).regions_line(self._frames)
            print(line, end="", file=self._regions, flush=True)
        self._frames += 1

    def _open_video(self, key: str, shape: tuple[int, ...]) -> VideoWriter:
        from ..support.video_writer import FrameTimes, VideoWriter

        path = self._item.output(_VIEWS.get(key) or f".{_NAMES[key]}.mkv")
        self._paths[key] = str(path)
        rate = self._rate or self._video.rate or DEFAULT_RATE
        time_base = 1 / rate if self._rate else self._video.time_base or 1 / rate
        writer = VideoWriter(path, FrameTimes(rate, time_base, self._video.aspect), shape)
        self.callback(writer.close)
        return writer

    def _open_regions(self) -> TextIO:
        path = write_whole(self._item.output(_REGIONS), "")  # which replaces a link
        self._paths["regions"] = str(path)
        return self.enter_context(path.open("a", encoding="utf-8"))
