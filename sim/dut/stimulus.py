# amaranth: UnusedElaboratable=no
"""When a user's module is sent its pixels: in a raster with blanking, or as a stream."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...golden import Pipeline
from ...hdl import Chain, Options
from ...hdl.timing import TIMINGS, Timing
from ...support.errors import InputError
from ..raster import pins_of, raster_clocks
from ..simulator import Columns
from ..traffic import bursts, gaps
from .mapping import SYNCS, Mapping

_RESET, _SETTLING = 16, 240  # clocks
WARM_UP = _RESET + _SETTLING
_IDLE = 1 << 12  # clocks at a time


def has_raster(mapping: Mapping, pipeline: Pipeline) -> bool:
    """A colour's result needs no lines, so then only video ports call for blanking."""
    has_syncs = any(f"i_{each}" in mapping for each in SYNCS)
    if "i_ready" in mapping or _counts_from_reset(mapping, pipeline):
        return False
    return "i_de" in mapping or has_syncs or not pipeline.is_per_pixel


def _counts_from_reset(mapping: Mapping, pipeline: Pipeline) -> bool:
    return not (pipeline.is_per_pixel or "i_valid" in mapping or "i_de" in mapping)


def refuse_stalls(mapping: Mapping, pipeline: Pipeline) -> None:
    if "i_valid" not in mapping and not ("i_de" in mapping and pipeline.is_per_pixel):
        raise InputError(
            "--stalls needs a valid or a clock enable to make gaps with: see --map i_valid"
        )


def timing_for(
    pipeline: Pipeline, options: Options, mapping: Mapping, size: tuple[int, int]
) -> Timing:
    """The standard mode of that size, or else VGA's blanking; more where our own core needs it."""
    if options.mode and options.mode.size == size:
        return replace(options.mode, active_low=False)
    (width, height), lanes = size, mapping.lanes
    mode = next((each for each in TIMINGS.values() if each.size == size), TIMINGS["640x480p60"])
    across, down = mode.horizontal._replace(active=width), mode.vertical._replace(active=height)
    after_line = after_frame = 0
    with suppress(InputError):  # a module may do what no core of ours can
        like = Options("bare", mapping.output, lanes, max_size=options.max_size)
        like = like if like.max_size else replace(like, size=size)
        if not pipeline.is_per_pixel and (blanking := Chain(pipeline, like).blanking):
            after_line, after_frame = (
                blanking.idle_after_line(width),
                blanking.idle_after_frame(width),
            )
    lacking = max(0, (after_line + 1) * lanes - across.blanking)
    across = across._replace(
        back_porch=across.back_porch + lacking + -(across.total + lacking) % lanes
    )
    lacking = max(0, -(-after_frame * lanes // across.total) - down.blanking)
    return Timing(f"{width}x{height}", across, down._replace(back_porch=down.back_porch + lacking))


def warm_up(mapping: Mapping, pipeline: Pipeline) -> Columns:
    """Reset, and then idle clocks. A module that can only count pixels gets its first at once."""
    clocks = _RESET * ("rst" in mapping) if _counts_from_reset(mapping, pipeline) else WARM_UP
    return {"rst": (np.arange(clocks) < _RESET).view(np.uint8), "valid": np.zeros(clocks, np.uint8)}


def stream(random: np.random.Generator | None) -> Iterator[Columns]:
    """A pixel is on offer at every clock or, with `random`, in bursts."""
    clocks = _IDLE
    while True:
        yield {"valid": bursts(random, clocks) if random else np.ones(clocks, np.uint8)}
        clocks = min(2 * clocks, 1 << 16)


def raster(
    timing: Timing, mapping: Mapping, frames: int, random: np.random.Generator | None
) -> Iterator[Columns]:
    """Blanking, then so many frames, then nothing. With `random`, lines have gaps in them."""
    lines, down = np.arange(timing.vertical.total), timing.vertical
    step = max(1, (1 << 16) * mapping.lanes // timing.horizontal.total)
    for some in (lines[down.active :], *[lines] * frames):
        for top in range(0, len(some), step):
            clocks = raster_clocks(timing, mapping.lanes, some[top : top + step])
            valid = clocks & 1
            if random and valid.any():
                lengths = np.ones(len(clocks), np.intp)
                lengths[valid > 0] = gaps(
                    lambda count: bursts(random, count), int(valid.sum(dtype=int))
                )
                clocks, pixels = clocks.repeat(lengths), valid
                valid = np.zeros_like(clocks)
                valid[lengths.cumsum() - 1] = pixels
            pins = pins_of(clocks, "i") | {"valid": valid}
            yield pins if "i_valid" in mapping else pins | {"i_de": valid}
    while True:
        yield {"valid": np.zeros(_IDLE, np.uint8)}
