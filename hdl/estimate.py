# amaranth: UnusedElaboratable=no
"""What a network's circuit takes and gives, without synthesis."""

from collections.abc import Iterator
from dataclasses import dataclass

from amaranth import Elaboratable, Fragment, Instance

from ..golden import Pipeline
from .chain import Chain
from .compatibility import fitting_modes
from .family import ExportPlatform
from .multiplier import DualMultiplier, Multiplier
from .options import Options
from .ram import Ram


@dataclass(frozen=True)
class Estimate:
    block_rams: int
    single_port_rams: int
    multipliers: int
    lines_late: int
    clocks_per_frame: int
    live_modes: list[str]


def resources(design: Elaboratable, family: str) -> tuple[int, int, int]:
    """The block RAMs, single-port RAMs and DSPs."""
    fragments = list(_fragments(Fragment.get(design, ExportPlatform(family))))
    parts = [part for fragment in fragments for part in fragment.origins or ()]
    rams = (each for each in parts if isinstance(each, Ram))
    return (
        sum(Ram.blocks(each.shape, each.depth, family, each.writable) for each in rams),
        sum(isinstance(each, Instance) and each.type == "SB_SPRAM256KA" for each in fragments),
        sum(isinstance(each, Multiplier | DualMultiplier) and not each.in_logic for each in parts),
    )


def estimate(pipeline: Pipeline, family: str, size: tuple[int, int]) -> Estimate:
    """Of the `bare` export, with its stated idle clocks. A stream takes no longer."""
    chain = Chain(pipeline, Options(size=size, family=family))
    (width, height), blanking = size, chain.blanking
    assert blanking
    pauses = (height - 1) * blanking.idle_after_line(width) + blanking.idle_after_frame(width)
    live = Options("video", max_size=size)
    modes = fitting_modes(Chain(pipeline, live).blanking, live)
    return Estimate(*resources(chain, family), chain.lines, width * height + pauses, modes)


def _fragments(top: Fragment) -> Iterator[Fragment]:
    yield top
    for fragment, *_ in top.subfragments:
        yield from _fragments(fragment)
