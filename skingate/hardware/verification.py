"""What `verify` sends: all colours or random frames, and on live video a pulled cable."""

from dataclasses import replace
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from ..golden import Pipeline, all_colours
from ..support.pictures import check_size
from ..support.totals import Totals

if TYPE_CHECKING:
    from ..hdl import Options

_SIDE = 4096  # of the frame that holds each colour once
_AFTER_PULL = 2  # frames, so that a stage that remembers one is seen to use it


def verify_circuit(
    pipeline: Pipeline, options: Options, simulator: str | None, stalls: bool
) -> Totals:
    totals = _run(pipeline, options, simulator, stalls)
    if options.mode and options.max_size and not pipeline.is_per_pixel:
        # A bench with a timing sends no other, so changes of mode take a second one.
        totals += _run(pipeline, replace(options, timing=None), simulator, stalls)
    return totals


def _run(pipeline: Pipeline, options: Options, simulator: str | None, stalls: bool) -> Totals:
    from ..sim import Bench
    from ..sim.traffic import random_frames

    # Sizes are refused before any circuit is built.
    if pipeline.is_per_pixel and not options.mode:
        options.check_frame(_SIDE, _SIDE)
    elif options.size:
        check_size(*options.size)
    with Bench(pipeline, options, simulator, stalls) as bench:
        if options.interface != "video":
            per_pixel = pipeline.is_per_pixel
            bench.send(*[all_colours()] if per_pixel else random_frames(pipeline, bench.options))
            return bench.result
        if pipeline.is_per_pixel:
            frames = _colour_frames(options)
            before, after = frames[:-_AFTER_PULL], frames[-_AFTER_PULL:]
        else:
            before = random_frames(pipeline, bench.options)
            after = sorted(before, key=np.size)[-_AFTER_PULL:]
        bench.send(*before)
        height, width, _ = before[-1].shape
        if width > options.lanes or height > 1:  # a single beat cannot be cut off
            bench.pull_cable(width, height)
        bench.send(*after)
    return bench.result


def _colour_frames(options: Options) -> list[np.ndarray]:
    """All colours as frames of video. A fixed size is filled up with the first ones again."""
    colours = all_colours()
    if size := options.mode.size if options.mode else options.size:
        width, height = size
        count = max(ceil(_SIDE**2 / (width * height)), _AFTER_PULL + 1)
        return list(np.resize(colours, (count, height, width, 3)))
    quarters = zip(np.split(colours, 4), (_SIDE, _SIDE // 4, _SIDE // 2, _SIDE // 2), strict=True)
    return [quarter.reshape(-1, width, 3) for quarter, width in quarters]
