"""`run --watch`: a camera board's regions, as JSON Lines."""

import argparse
import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from ..boards.records import MISSING, SILENT, STREAMING, FrameReport
from ..hardware.live import attach_camera
from ..software.detection import region_json
from ..support.video import Video
from . import options
from .inputs import Inputs
from .outcome import Outcome, complain, say

_NEWS = {
    MISSING: "the camera is missing: it does not answer on SIOC and SIOD",
    SILENT: "the camera answers, but sends no frames",
    STREAMING: "the camera sends frames",
}


def watch(args: argparse.Namespace) -> Outcome:
    inputs = Inputs(args.inputs, args.out, ())
    choices = args.model, args.rule, args.in_range, args.threshold, args.standard, args.input
    is_named = args.stage or any(each is not None for each in choices)
    model = options.detector(args) if is_named else None
    frames = scene(inputs) if args.inputs else None
    with (
        suppress(KeyboardInterrupt),  # the usual way to end it
        attach_camera(
            model, args.port, baud=args.baud, scene=frames, tunable=args.tunable
        ) as board,
    ):
        for seen in islice(board.watch(lambda state: complain(_NEWS[state])), args.frames):
            if not say(_line(seen)):
                break
    return inputs.conclude(Outcome({}, []))


def scene(inputs: Inputs) -> Iterator[np.ndarray]:
    """Every picture and every frame of a video, in order."""
    for _, opened in inputs:
        yield from inputs.frames(opened, None) if isinstance(opened, Video) else [opened]


def _line(seen: FrameReport) -> str:
    return json.dumps(vars(seen) | {"regions": list(map(region_json, seen.regions))})
