"""The final mask that a whole pipeline would give at other thresholds than its own."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..golden import Pipeline
from ..golden.pixels import Pixels
from ..golden.stages import Phase, Planes, Stage
from ..golden.stages.adapt import Adapt
from ..support.parallel import stop_if_unwanted
from .fast import FastRun
from .greyscale import GREYSCALE
from .reach import mask_only

LEVELS = 256


class Thresholds:
    """With `is_one_pass`, `levels` gives every mask at once. Otherwise `masks` reruns the stages.

    Short cuts go by a stage's exact type, so a new stage, even a subclass, is rerun.
    """

    def __init__(self, pipeline: Pipeline, in_video: bool = False) -> None:
        self.pipeline, self.in_video = pipeline, in_video
        stages = list(mask_only(pipeline).stages)
        if not in_video and pipeline.passes < 3:  # `adapt` first changes a score in its third frame
            stages = [stage for stage in stages if type(stage) is not Adapt]
        shared = next((at for at, each in enumerate(stages) if not _is_shared(each)), len(stages))
        self._head, self._tail = stages[:shared], stages[shared:]
        self.is_one_pass = all(type(stage) in GREYSCALE for stage in self._tail)
        # A rerun of one frame lacks what the frames before it would have left behind.
        remembers = pipeline.previous_frame or any(map(_remembers, stages))
        self.is_known = self.is_one_pass or not (in_video and remembers)

    def spaced(self, step: int) -> list[int]:
        """Every `step`th threshold, the highest, and the pipeline's own."""
        return sorted({*range(0, LEVELS, step), LEVELS - 1, self.pipeline.threshold})

    def levels(self, planes: Planes) -> np.ndarray:
        """The highest threshold at which each pixel is skin, from the planes of any one run."""
        levels = planes["score"]
        for stage in self._tail:
            levels = GREYSCALE[type(stage)](stage, levels, planes)
        return levels

    def masks(self, rgb: np.ndarray, thresholds: Iterable[int]) -> Iterator[np.ndarray]:
        """A picture's mask at each threshold. What no threshold changes runs only once."""
        head = None
        if not any(_remembers(stage) or stage.phase is Phase.BALANCE for stage in self._tail):
            head = self._run_head(rgb)
        for threshold in thresholds:
            stop_if_unwanted()
            pipeline = replace(self.pipeline, threshold=threshold)
            if head is None:
                yield FastRun(pipeline).still(rgb)["skin"].view(bool)
                continue
            planes = Pixels(head, pipeline.engine.standard)
            for part in replace(pipeline, stages=tuple(self._tail)).parts:
                planes.update(part.apply(planes, {}))
            yield planes["skin"].view(bool)

    def _run_head(self, rgb: np.ndarray) -> Planes:
        run = FastRun(replace(self.pipeline, stages=tuple(self._head)))
        for _ in range(self.pipeline.passes - 1):  # perhaps for a stage that the head lacks
            run.step(rgb)
        return run.step(rgb)


def _is_shared(stage: Stage) -> bool:
    """Whether it comes before the threshold, and does the same whatever that is."""
    parts = stage.parts(0)
    return all(part.phase < Phase.THRESHOLD for part in parts) and all(
        stage.parts(threshold) == parts for threshold in range(1, LEVELS)
    )


def _remembers(stage: Stage) -> bool:
    return any(each.remembers for each in (stage, *stage.parts(0)))
