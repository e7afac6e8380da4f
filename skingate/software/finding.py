"""Finding skin in pictures and videos, from Python."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..support.errors import InputError
from ..support.frames import Order, Picture, as_rgb
from ..support.video import Video
from .detection import Detection
from .detector import DEFAULT_MODEL, Model, load_model, require_classifier
from .fast import FastRun


def detect(
    picture: Picture, model: Model = DEFAULT_MODEL, *, order: Order | None = None
) -> np.ndarray:
    """The software mask: height x width of bool. An array needs `order`, "rgb" or "bgr"."""
    return _start(model).still(as_rgb(picture, order))["skin"].view(bool)


def score(
    picture: Picture, model: Model = DEFAULT_MODEL, *, order: Order | None = None
) -> np.ndarray:
    """The score behind the mask: height x width of uint8, higher for more likely skin."""
    return _start(model).still(as_rgb(picture, order))["score"]


def detect_video(
    video: str | os.PathLike[str] | Iterable[Picture],
    model: Model = DEFAULT_MODEL,
    *,
    order: Order | None = None,
) -> Iterator[Detection]:
    """Each frame's `rgb`, `score`, `mask` and `regions`, with stages that remember earlier ones.

    `video` is a file, a sequence such as "frames/%04d.png", "camera:0", or any pictures in order.
    """
    run = _start(model)
    if isinstance(video, str | os.PathLike):
        if order not in (None, "rgb"):
            raise InputError(f"order={order!r} is for arrays: a file knows its own order")
        source = Video(video)
        found = (Detection.of(run.pipeline, rgb, run.step(rgb)) for rgb in source)
        return (replace(each, time=float(source.time)) for each in found)
    frames = (as_rgb(frame, order) for frame in video)
    return (Detection.of(run.pipeline, rgb, run.step(rgb)) for rgb in frames)


def _start(model: Model) -> FastRun:
    return FastRun(require_classifier(load_model(model)))
