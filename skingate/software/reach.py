"""How much of a frame lies behind one pixel's result."""

from dataclasses import replace

from ..golden import Pipeline
from ..golden.stages import Phase


def mask_only(pipeline: Pipeline) -> Pipeline:
    """Without the stages after the mask, which say nothing true of a crop."""
    return replace(pipeline, stages=tuple(s for s in pipeline.stages if s.phase <= Phase.MASK))


def reach(pipeline: Pipeline) -> int | None:
    """How far away the pixels behind a result lie, or None if a crop does not hold them all."""
    if not pipeline.per_pixel.is_per_pixel or mask_only(pipeline).remembers:
        return None
    return pipeline.radius
