"""The files that `detect` and `compare` write for one input."""

from contextlib import ExitStack
from fractions import Fraction
from typing import TYPE_CHECKING, TextIO

import numpy as np

from ..software.detection import Detection
from ..software.views import four_panels, overlay
from ..support.batch import Item
from ..support.files import write_whole
from ..support.pictures import write_png
from ..support.video import Video

if TYPE_CHECKING:
    from ..support.video_writer import VideoWriter

# An output is STEM.NAME.png for a picture and STEM.NAME.mkv for a video. --json has it by its key.
_NAMES = {"mask": "mask", "hardware": "hw", "software": "sw", "difference": "diff"}
_VIEWS = {"overlay": ".overlay.mp4", "panels": ".panels.mp4"}
_STILL_OVERLAY = ".overlay.png"
_REGIONS = ".regions.jsonl"


def endings(*keys: str) -> list[str]:
    """All that a command with these outputs may write after a stem."""
    exact = [f".{_NAMES[key]}.{form}" for key in keys for form in ("png", "mkv")]
    return [*exact, *_VIEWS.values(), _STILL_OVERLAY, _REGIONS]


def save_picture(item: Item, found: Detection | None, **outputs: np.ndarray) -> dict[str, str]:
    paths = {
        key: write_png(item.output(f".{_NAMES[key]}.png"), pixels)
        for key, pixels in outputs.items()
    }
    if found and found.overlay is not None:
        paths["overlay"] = write_png(item.output(_STILL_OVERLAY), found.overlay)
    if found and found.regions is not None:
        paths["regions"] = write_whole(item.output(_REGIONS), found.regions_line())
    return {key: str(path) for key, path in paths.items()}


class Recording(ExitStack):
    """A video's outputs, which open with its first frame and are completed however it ends."""

    def __init__(self, item: Item, video: Video, rate: Fraction | None) -> None:
        super().__init__()
        self._item, self._rate = item, rate or video.rate
        self._frames = 0
        self._paths: dict[str, str] = {}
        self._videos: dict[str, VideoWriter] = {}
        self._regions: TextIO | None = None

    @property
    def figures(self) -> dict[str, object]:
        return {"frames": self._frames, "fps": float(self._rate), **self._paths}

    def add(self, found: Detection | None, **outputs: np.ndarray) -> None:
        """`found` is None for a converter, which has nothing to draw."""
        if found:
            outputs["overlay"] = overlay(found)
            outputs["panels"] = four_panels(found, outputs["overlay"])
        for key, pixels in outputs.items():
            if key not in self._videos:
                self._videos[key] = self._open_video(key, pixels.shape)
            self._videos[key].write(pixels)
        if found and found.regions is not None:
            self._regions = self._regions or self._open_regions()
            print(found.regions_line(self._frames), end="", file=self._regions, flush=True)
        self._frames += 1

    def _open_video(self, key: str, shape: tuple[int, ...]) -> "VideoWriter":
        from ..support.video_writer import VideoWriter

        path = self._item.output(_VIEWS.get(key) or f".{_NAMES[key]}.mkv")
        self._paths[key] = str(path)
        writer = VideoWriter(path, self._rate, shape)
        self.callback(writer.close)
        return writer

    def _open_regions(self) -> TextIO:
        path = write_whole(self._item.output(_REGIONS), "")  # which replaces a link
        self._paths["regions"] = str(path)
        return self.enter_context(path.open("a", encoding="utf-8"))
