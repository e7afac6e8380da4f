"""Which pipelines a board can run, and what a camera design adds to them."""

from dataclasses import replace

from ..golden import Pipeline
from ..golden.stages.regions import Regions
from ..support.errors import InputError

_LEAST_AREA = 256  # a sensor's noise makes hundreds of smaller regions


def check_detector(pipeline: Pipeline) -> None:
    if pipeline.is_converter:
        raise InputError(
            f"{pipeline.name!r} only converts colours, and a board returns masks: choose a detector"
        )
    pipeline.require_circuit()


def with_finder(pipeline: Pipeline) -> Pipeline:
    """The pipeline that a camera board runs: `regions` is added if nothing finds any."""
    if pipeline.finds_regions:
        return pipeline
    stages = sorted([*pipeline.stages, Regions(_LEAST_AREA)], key=lambda stage: stage.phase)
    return replace(pipeline, stages=tuple(stages))


def boxed(pipeline: Pipeline) -> Pipeline:
    """The pipeline that a screen runs. It has no `overlay`, as the screen draws the boxes."""
    check_detector(pipeline)
    stages = tuple(stage for stage in pipeline.stages if stage.name != "overlay")
    if (pipeline := replace(pipeline, stages=stages)).draws:
        raise InputError("the screen shows the camera's own picture, so it takes no effects")
    return with_finder(pipeline)
