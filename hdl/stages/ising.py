# amaranth: UnusedElaboratable=no
"""The parts of `ising`. Each is a `Window`, with its ports and timing."""

from ...golden.stages.ising import MeanField, NeighbourMean, Prior
from ..datapath import clamp
from ..stage import StageConfig
from .formulas import each_pixel
from .window import Pixel, Window


def prior(stage: Prior, config: StageConfig) -> Window:
    return each_pixel(config, stage.reads, lambda pixel: {"prior": pixel["score"]})


def neighbour_mean(stage: NeighbourMean, config: StageConfig) -> Window:
    def down(column: list[Pixel]) -> Pixel:
        above, here, below = (each["score"] for each in column)
        ends = (above + below).added_up()
        return {"ends": ends, "all": ends + here}

    def across(row: list[Pixel]) -> Pixel:
        left, here, right = row
        return {"neighbour_mean": ((left["all"] + here["ends"] + right["all"]) / 8).floor()}

    return Window(config, stage.radius, stage.reads, down, across)


def mean_field(stage: MeanField, config: StageConfig) -> Window:
    def formula(pixel: Pixel) -> Pixel:
        updated = pixel["prior"] + 2 * (pixel["neighbour_mean"] - pixel["threshold"])
        return {"score": clamp(updated.added_up(), 0, 255)}

    return each_pixel(config, stage.reads, formula)
