# amaranth: UnusedElaboratable=no
"""The parts of `grow`. Each is a `Window`, with its ports and timing."""

from ...golden.stages.grow import LIKE, Connectivity, LowThreshold, Spread
from ..datapath import Node, Sum, all_of, any_of, at_least, settled
from ..stage import StageConfig
from .formulas import each_pixel
from .window import Pixel, Window

_VERTICAL, _HORIZONTAL = ("above", "below"), ("left", "right")


def low_threshold(stage: LowThreshold, config: StageConfig) -> Window:
    def formula(pixel: Pixel) -> Pixel:
        return {"weak": Sum.of(settled(at_least(4 * pixel["score"], 3 * pixel["threshold"])))}

    return each_pixel(config, stage.reads, formula)


def connectivity(stage: Connectivity, config: StageConfig) -> Window:
    def along(pixels: list[Pixel], sides: tuple[str, str]) -> Pixel:
        here, ends = pixels[1], zip(sides, pixels[::2], strict=True)
        return here | {
            side: Sum.of(all_of(here["weak"].node(), _alike(here, there))) for side, there in ends
        }

    def across(row: list[Pixel]) -> Pixel:
        found = along(row, _HORIZONTAL)
        return {side: found[side] for side in stage.writes}

    return Window(
        config, stage.radius, stage.reads, lambda column: along(column, _VERTICAL), across
    )


def spread(stage: Spread, config: StageConfig) -> Window:
    def reached(pixels: list[Pixel], sides: tuple[str, str], already: str) -> Sum:
        here, ends = pixels[1], zip(sides, pixels[::2], strict=True)
        entering = (all_of(here[side].node(), there["skin"].node()) for side, there in ends)
        return Sum.of(any_of(here[already].node(), *entering))

    def down(column: list[Pixel]) -> Pixel:
        kept = {name: column[1][name] for name in ("skin", *_HORIZONTAL)}
        return kept | {"grown": reached(column, _VERTICAL, "skin")}

    def across(row: list[Pixel]) -> Pixel:
        return {"skin": reached(row, _HORIZONTAL, "grown")}

    return Window(config, stage.radius, stage.reads, down, across)


def _alike(a: Pixel, b: Pixel) -> Node:
    gaps = [((a[channel] - b[channel]).added_up(), most) for channel, most in LIKE.items()]
    return all_of(*(all_of(at_least(gap, -most), at_least(most, gap)) for gap, most in gaps))
