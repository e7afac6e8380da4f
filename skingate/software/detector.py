"""Choosing a detector, in the same way from Python and from the command line."""

import os
from collections.abc import Sequence
from dataclasses import replace

from .. import models
from ..golden import Pipeline, Rule
from ..golden.stages import parse_stage
from ..support.errors import InputError

Model = str | os.PathLike[str] | Pipeline

DEFAULT_MODEL = "ellipse"


def load_model(
    model: Model | None = None,
    *,
    rule: str | None = None,
    in_range: tuple[str, Sequence[float], Sequence[float]] | None = None,
    threshold: int | None = None,
    standard: str | None = None,
    input: str | None = None,
    stages: Sequence[str] = (),
    previous_frame: bool = False,
) -> Pipeline:
    """A detector from a shipped model's name, a model file, a rule or cv2.inRange's bounds.

    `in_range` is ("ycrcb", "hsv" or "bgr", low, high), with the triples in OpenCV's channel order.
    `stages`, such as ["open:3", "bbox"], follow the model's own. With `previous_frame`, a network
    scores each pixel with the context of the frame before.
    """
    if sum(choice is not None for choice in (model, rule, in_range)) > 1:
        raise InputError("give only one of model, rule and in_range")
    if rule is not None:
        pipeline = Pipeline(Rule(rule), name="rule", about=rule)
    elif in_range is not None:
        bounds = Rule.in_range(*in_range)
        pipeline = Pipeline(bounds, name="in-range", about=bounds.text)
    elif isinstance(model, Pipeline):
        pipeline = model
    else:
        pipeline = models.load_model(DEFAULT_MODEL if model is None else os.fspath(model))
    if threshold is not None:
        pipeline = replace(require_classifier(pipeline), threshold=threshold)
    if stages:
        added = map(parse_stage, [stages] if isinstance(stages, str) else stages)
        pipeline = replace(pipeline, stages=(*pipeline.stages, *added))
    if previous_frame:
        pipeline = replace(pipeline, previous_frame=True)
    if input is not None:
        pipeline = replace(pipeline, input=input)
    return pipeline if standard is None else pipeline.with_standard(standard)


def require_classifier(pipeline: Pipeline) -> Pipeline:
    if pipeline.is_converter:
        raise InputError(f"{pipeline.name} only converts colours, so it has no score and no mask")
    return pipeline
