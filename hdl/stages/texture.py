# amaranth: UnusedElaboratable=no
"""The parts of `texture`. Each is a `Window`, with its ports and timing."""

from ...golden.stages.texture import Penalise, Penalty, Roughness
from ..datapath import Sum, any_of, at_least, maximum
from ..stage import StageConfig
from .formulas import each_pixel, totals
from .window import Pixel, Window


def roughness(stage: Roughness, config: StageConfig) -> Window:
    """Roughness is how many multiples of the step either Laplacian reaches, in either sign."""
    levels = range(stage.STEP, (stage.MOST + 1) * stage.STEP, stage.STEP)

    def reached(pixels: list[Pixel]) -> Pixel:
        before, here, after = (each["y"] for each in pixels)
        bend = (before + after - 2 * here).added_up()
        return {f"over{n}": Sum.of(any_of(at_least(bend, n), at_least(-n, bend))) for n in levels}

    def down(column: list[Pixel]) -> Pixel:
        return reached(column) | {"y": column[1]["y"]}

    def across(row: list[Pixel]) -> Pixel:
        either = (any_of(bit.node(), row[1][name].node()) for name, bit in reached(row).items())
        return {"rough": sum(map(Sum.of, either), Sum())}

    return Window(config, stage.radius, stage.reads, down, across)


def penalty(stage: Penalty, config: StageConfig) -> Window:
    def across(row: list[Pixel]) -> Pixel:
        excess = ((totals(row)["rough"] - stage.ALLOWED) / 2).floor().added_up()
        return {"penalty": maximum(excess, Sum())}

    return Window(config, stage.radius, stage.reads, totals, across)


def penalise(stage: Penalise, config: StageConfig) -> Window:
    def formula(pixel: Pixel) -> Pixel:
        return {"score": maximum((pixel["score"] - pixel["penalty"]).added_up(), Sum())}

    return each_pixel(config, stage.reads, formula)
