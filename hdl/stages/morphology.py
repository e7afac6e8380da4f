# amaranth: UnusedElaboratable=no
"""Windows whose columns and rows are reduced in the same way, and the threshold."""

from collections.abc import Callable
from fractions import Fraction

from ...golden.stages import Threshold
from ...golden.stages.window import Windowed
from ..datapath import Node, Sum, all_of, any_of, at_least, settled
from ..stage import StageConfig
from .formulas import each_pixel, totals
from .window import Formula, Pixel, Window


def erode(stage: Windowed, config: StageConfig) -> Window:
    return Window(config, stage.radius, stage.reads, _gate(all_of), _gate(all_of))


def dilate(stage: Windowed, config: StageConfig) -> Window:
    return Window(config, stage.radius, stage.reads, _gate(any_of), _gate(any_of))


def majority(stage: Windowed, config: StageConfig) -> Window:
    def across(row: list[Pixel]) -> Pixel:
        return {"skin": Sum.of(settled(at_least(2 * totals(row)["skin"], stage.size**2)))}

    return Window(config, stage.radius, stage.reads, totals, across)


def smooth(stage: Windowed, config: StageConfig) -> Window:
    def across(row: list[Pixel]) -> Pixel:
        mean = totals(row)["score"].added_up() / stage.size**2
        return {"score": (mean + Fraction(1, 2)).floor().within(0, 255)}

    return Window(config, stage.radius, stage.reads, totals, across)


def threshold(stage: Threshold, config: StageConfig) -> Window:
    def formula(pixel: Pixel) -> Pixel:
        return {"skin": Sum.of(settled(at_least(pixel["score"], pixel["threshold"])))}

    return each_pixel(config, stage.reads, formula)


def _gate(gate: Callable[..., Node]) -> Formula:
    return lambda pixels: {"skin": Sum.of(gate(*(each["skin"].node() for each in pixels)))}
