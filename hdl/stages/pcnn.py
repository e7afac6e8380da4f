# amaranth: UnusedElaboratable=no
"""The parts of `pcnn`. Each is a `Window`, with its ports and timing."""

from ...golden.stages.pcnn import NEIGHBOURS, Inhibition, Pulse
from ..datapath import Sum, any_of, at_least, settled
from ..stage import StageConfig
from .formulas import each_pixel, totals
from .window import Pixel, Window


def inhibition(stage: Inhibition, config: StageConfig) -> Window:
    def formula(pixel: Pixel) -> Pixel:
        gains = (16 + stage.beta * pulses for pulses in range(1, NEIGHBOURS + 1))
        rests = (at_least(16 * pixel["threshold"] - 1, gain * pixel["score"]) for gain in gains)
        return {"inhibition": sum((Sum.of(settled(each)) for each in rests), Sum())}

    return each_pixel(config, stage.reads, formula)


def pulse(stage: Pulse, config: StageConfig) -> Window:
    def down(column: list[Pixel]) -> Pixel:
        return column[1] | {"pulses": totals(column)["skin"]}

    def across(row: list[Pixel]) -> Pixel:
        fires = at_least(totals(row)["pulses"], row[1]["inhibition"] + 1)
        return {"skin": Sum.of(settled(any_of(row[1]["skin"].node(), fires)))}

    return Window(config, stage.radius, stage.reads, down, across)
