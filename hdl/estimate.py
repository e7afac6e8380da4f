"""What a network's circuit takes and gives, without synthesis."""

from collections.abc import Iterator
from dataclasses import dataclass

from amaranth import Fragment, Instance

from ..golden import Pipeline
from .chain import Chain
from .family import ExportPlatform
from .multiplier import DualMultiplier
from .options import Options
from .ram import Ram


@dataclass(frozen=True)
class Estimate:
    block_rams: int
    single_port_rams: int
    multipliers: int
    lines_late: int
    clocks_per_frame: int


def estimate(pipeline: Pipeline, family: str, size: tuple[int, int]) -> Estimate:
    """Of the `stream` export, with frames back to back."""
    chain = Chain(pipeline, Options("stream", size=size, family=family))
    fragments = list(_fragments(Fragment.get(chain, ExportPlatform(family))))
    parts = [part for fragment in fragments for part in fragment.origins or ()]
    rams = (each for each in parts if isinstance(each, Ram))
    (width, height), blanking = size, chain.blanking
    assert blanking
    pauses = (height - 1) * blanking.idle_after_line(width) + blanking.idle_after_frame(width)
    return Estimate(
        sum(Ram.blocks(each.shape, each.depth, family, each.writable) for each in rams),
        sum(isinstance(each, Instance) and each.type == "SB_SPRAM256KA" for each in fragments),
        sum(isinstance(each, DualMultiplier) and not each.in_logic for each in parts),
        chain.lines,
        width * height + pauses,
    )


def _fragments(top: Fragment) -> Iterator[Fragment]:
    yield top
    for fragment, *_ in top.subfragments:
        yield from _fragments(fragment)
