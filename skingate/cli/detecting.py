"""The work of `detect`: a batch through the software model, into files."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from ..golden import Pipeline
from ..software.detection import Detection
from ..software.fast import FastRun
from ..support.batch import Item
from ..support.errors import InputError
from ..support.parallel import core_count, parallel_map
from ..support.text import counted
from ..support.video import Video
from .failures import is_out_of_memory
from .inputs import Inputs
from .outcome import Outcome
from .recording import Recording, endings, save_picture


class Detecting:
    def __init__(
        self,
        given: Sequence[Path],
        out: Path,
        pipeline: Pipeline,
        most_frames: int | None,
        rate: Fraction | None,
        nir: Path | None = None,
        force: bool = False,
    ) -> None:
        self._pipeline, self._most_frames, self._rate = pipeline, most_frames, rate
        self._inputs = Inputs(given, out, endings(pipeline, "mask"), nir=nir, force=force)

    def run(self) -> Outcome:
        # A video stays in this thread, which is the one that Ctrl-C reaches.
        started = (
            (item, self._video(item, opened) if isinstance(opened, Video) else opened)
            for item, opened in self._inputs
        )
        threads = min(core_count(), len(self._inputs.sources))  # a lone photo may use all cores
        files = list(filter(None, parallel_map(self._finish, started, threads)))
        pixels = sum(file["pixels"] for file in files)
        figures = {"model": self._pipeline.name, "pixels": pixels, "files": files}
        return self._inputs.conclude(Outcome(figures, list(map(_line, files))))

    def _finish(self, started: tuple[Item, np.ndarray | dict[str, Any]]) -> dict[str, Any] | None:
        item, work = started
        try:
            figures = work if isinstance(work, dict) else self._picture(item, work)
        except Exception as error:
            if not is_out_of_memory(error):
                raise
            self._inputs.refuse(InputError(f"{item.source}: out of memory"))
            return None
        return {"input": str(item.source), **figures}

    def _picture(self, item: Item, rgb: np.ndarray) -> dict[str, Any]:
        found = Detection.of(self._pipeline, rgb, FastRun(self._pipeline).still(rgb))
        counts = {"pixels": found.mask.size, "skin_pixels": int(np.count_nonzero(found.mask))}
        return {**save_picture(item, found, mask=found.mask), **counts}

    def _video(self, item: Item, video: Video) -> dict[str, Any]:
        run, pixels, skin = FastRun(self._pipeline), 0, 0
        with Recording(item, video, self._rate) as recording:
            for rgb in self._inputs.frames(video, self._most_frames):
                found = Detection.of(self._pipeline, rgb, run.step(rgb))
                recording.add(found, video.time, mask=found.mask)
                pixels += found.mask.size
                skin += int(np.count_nonzero(found.mask))
        return recording.figures | {"pixels": pixels, "skin_pixels": skin}


def _line(file: dict[str, Any]) -> str:
    length = f"{counted(file['frames'], 'frame')}, " if "frames" in file else ""
    skin = f"{file['skin_pixels'] / file['pixels']:.1%} skin"
    written = ", ".join(
        filter(None, map(file.get, ("mask", "picture", "overlay", "panels", "regions")))
    )
    return f"{file['input']}: {length}{skin} -> {written}"
