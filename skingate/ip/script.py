"""What the exported testbench sends and expects."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..golden import Pipeline
from ..hdl import Chain, Options
from ..hdl.frames.blanking import Blanking
from ..hdl.options import Size
from ..hdl.timing import Timing
from ..sim.raster import least_timing
from ..sim.traffic import Traffic
from .frames import random_frame
from .pattern import Pattern
from .timing import DIAGRAM_BEATS
from .vectors import Row, Vector, vectors

_PIXELS = 1024  # about so many in a frame, to keep the simulation short
_WHOLE = 4 * _PIXELS  # the largest fixed frame that stages are sent in full
_MOST_LISTED = 4 * _PIXELS  # in all frames, to keep the file short


@dataclass(frozen=True)
class Script:
    """`count` beats go in, with `pauses` idle clocks in all, and the first `answered` come out.

    `vectors` lists them, or only the first few if a `pattern` makes them. `records` has each
    frame's regions, if they come out. On `video`, they are sent with `timing`, after `lead_in`
    frames that the circuit only measures.
    """

    vectors: list[Vector]
    count: int
    answered: int
    pauses: int
    records: list[list[Row]] = field(default_factory=list)
    pattern: Pattern | None = None
    timing: Timing | None = None
    lead_in: int = 0


def script(chain: Chain, widths: Mapping[str, int]) -> Script:
    pipeline, options, blanking = chain.pipeline, chain.options, chain.blanking
    sizes, is_video = _sizes(pipeline, options), options.interface == "video"
    late = unsent = 0
    if is_video and not (blanking and options.size):
        sizes = [_video_size(options)] * 2
    elif blanking:
        sizes, late, unsent = _whole_sizes(sizes, chain)
    random, pattern = np.random.default_rng(0), None
    beats = sum(-(-width // options.lanes) * height for width, height in sizes)
    if options.size and beats * options.lanes > _MOST_LISTED:
        pattern = Pattern(pipeline, options, random, sizes, late + unsent, widths)
        traffic = pattern.traffic
    else:
        frames = [random_frame(pipeline, random, *size) for size in sizes]
        traffic = Traffic(pipeline, options.output, frames, options.lanes)
    listed = vectors(pipeline, options, traffic, DIAGRAM_BEATS if pattern else traffic.count)
    pauses = _pauses(blanking, traffic) if blanking else {}
    listed = [replace(each, pause=pauses.get(at, 0)) for at, each in enumerate(listed)]
    count = traffic.count - unsent * traffic.shapes[0][1]
    whole = [] if late else traffic.golden[: len(sizes) - bool(unsent)]
    found = [planes["regions"] for planes in whole if "regions" in planes]
    records = [[{f"r_{k}": v for k, v in each._asdict().items()} for each in f] for f in found]
    answered = count - late * traffic.shapes[0][1]
    made = Script(listed, count, answered, sum(pauses.values()), records, pattern)
    if not is_video:
        return made
    timing = least_timing(chain, *(options.size if late and options.size else sizes[0]))
    return replace(made, timing=timing, lead_in=int(bool(blanking and options.max_size)))


def _pauses(blanking: Blanking, traffic: Traffic) -> dict[int, int]:
    """The idle clocks after each line's last beat."""
    pauses: dict[int, int] = {}
    for frame, start in zip(traffic.frames, traffic.starts.tolist(), strict=False):
        height, width, _ = frame.shape
        ends = [start - 1 + blanking.beats(width) * (line + 1) for line in range(height)]
        pauses |= dict.fromkeys(ends, blanking.idle_after_line(width))
        pauses[ends[-1]] = blanking.idle_after_frame(width)
    return pauses


def _sizes(pipeline: Pipeline, options: Options) -> list[Size]:
    """A tall fixed frame is cut short, which the circuit takes as an early start of the next."""
    if options.size:
        width, height = options.size
        return [(width, min(height, max(1, _PIXELS // width)))] * 2
    step = 2 if pipeline.input == "ycbcr422" else 1
    widest, tallest = options.max_size or (_PIXELS, _PIXELS)
    wishes = (3 * options.lanes + step, 2), (step, 3), (38, _PIXELS // 38)
    return [(min(width, widest) // step * step, min(height, tallest)) for width, height in wishes]


def _video_size(options: Options) -> Size:
    """Whole beats, and enough of them for the data sheet's diagram."""
    widest, tallest = options.max_size or (_PIXELS, _PIXELS)
    width = min(widest, max(40, 2 * DIAGRAM_BEATS * options.lanes))
    return width, min(tallest, _PIXELS // width)


def _whole_sizes(sizes: list[Size], chain: Chain) -> tuple[list[Size], int, int]:
    """Stages finish every frame, so of a large one they get only the top, and then nothing.

    A whole frame goes first if it gives that one's context. Also returns how many lines stay
    inside, and how many at the end are not sent.
    """
    options, lines = chain.options, chain.lines
    if not options.size:
        return [*sizes, sizes[-1]], 0, 0
    width, height = options.size
    sent = lines + max(sizes[0][1] + 1, lines // 8)
    if chain.pipeline.previous_frame:
        sent = lines + height // 8 + 1
    if width * height <= _WHOLE or sent >= height:
        return [options.size] * 2, 0, 0
    if chain.pipeline.previous_frame:
        return [options.size] * 2, lines, height - sent
    return [(width, sent)], lines, 0
