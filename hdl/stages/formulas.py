# amaranth: UnusedElaboratable=no
"""What many windows share."""

from collections.abc import Callable, Sequence

from ..datapath import Sum
from ..stage import StageConfig
from .window import Pixel, Window


def totals(pixels: list[Pixel]) -> Pixel:
    return {name: sum((each[name] for each in pixels), Sum()) for name in pixels[0]}


def each_pixel(
    config: StageConfig, reads: Sequence[str], formula: Callable[[Pixel], Pixel]
) -> Window:
    """A step that needs no neighbours. Its pixel also has the pipeline's "threshold"."""
    fixed = {"threshold": Sum.of(config.threshold)}
    live = fixed.keys() & config.given.keys()
    return Window(config, 0, [*reads, *live], totals, lambda row: formula(fixed | row[0]))
