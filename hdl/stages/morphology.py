# amaranth: UnusedElaboratable=no
"""Morphology, majority, smoothing and the threshold. Each is a `Window`."""

from collections.abc import Callable
from fractions import Fraction

from ...golden.stages import Threshold
from ...golden.stages.morphology import Morphology
from ...golden.stages.window import Windowed
from ..datapath import Node, Sum, all_of, any_of, at_least, settled
from ..stage import StageConfig
from .formulas import each_pixel, totals
from .window import Pixel, Window


def erode(stage: Morphology, config: StageConfig) -> Window:
    return _under_kernel(all_of, stage, config)


def dilate(stage: Morphology, config: StageConfig) -> Window:
    return _under_kernel(any_of, stage, config)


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


def _under_kernel(gate: Callable[..., Node], stage: Morphology, config: StageConfig) -> Window:
    """Each distinct column of the kernel is a bit of the window's row."""
    columns = stage.columns
    names = {rows: f"skin{at or ''}" for at, rows in enumerate(dict.fromkeys(columns))}

    def down(column: list[Pixel]) -> Pixel:
        skin = [each["skin"].node() for each in column]
        return {name: Sum.of(gate(*(skin[at] for at in rows))) for rows, name in names.items()}

    def across(row: list[Pixel]) -> Pixel:
        bits = (row[at][names[rows]].node() for at, rows in enumerate(columns))
        return {"skin": Sum.of(gate(*bits))}

    return Window(config, stage.radius, stage.reads, down, across)
