# amaranth: UnusedElaboratable=no
"""`adapt`: a pixel's cell leans its score, and the pixel votes for its cell."""

from dataclasses import replace
from typing import Any

import numpy as np
from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring

from ...golden.stages.adapt import AXES, CELLS, CUT, LEAN, LOG, MOST_LEVEL, Blend
from ..datapath import Node, Schedule, Sum, any_of, at_least, clamp, lookup, settled
from ..flops import delayed
from ..stage import StageCircuit, StageConfig
from ..streams import fields_of
from .adapt_levels import Levels
from .formulas import each_pixel
from .statistics import FrameStatistics
from .window import Pixel

_LOGS = {f"log_{name}": max(LOG).bit_length() for name in "rgb"}


class Adapter(StageCircuit):
    """Rewrites `score`, one pixel a clock. A reset forgets every frame.

    Its `idle_after_frame` is about 1,100 clocks: a division, and then one clock for each cell.
    """

    def __init__(self, stage: Blend, config: StageConfig) -> None:
        super().__init__(config)
        self._levels = Levels(config.size[0] * config.size[1])
        self._means = {name: Signal(bits, name=f"mean_{name}") for name, bits in _LOGS.items()}

        logged = {**config.given, **_LOGS}
        leaned = {**config.wanted, "cell": (CELLS - 1).bit_length(), "vote": 2}
        self._log = each_pixel(replace(config, wanted=logged), "rgb", _logs)
        self._lean = each_pixel(
            replace(config, given=logged, wanted=leaned), ["score", *_LOGS], self._leaned
        )
        self._statistics = FrameStatistics(
            self._log.o, tuple(_LOGS), config, _means, _LOGS["log_g"]
        )
        self._cut = self._is_cut()

        last_vote = self._lean.latency + self._levels.settles
        self._wait = max(self._cut.time, last_vote - self._statistics.latency)
        self.latency = self._log.latency + self._lean.latency
        self.idle_after_frame = self._statistics.latency + self._wait + self._levels.sweep_clocks

    def _leaned(self, pixel: Pixel) -> Pixel:
        cell = _cell(
            [(pixel[name] - _known(mean)).added_up() for name, mean in self._means.items()]
        )
        clocks = self._levels.latency + 1
        level = _Level("level", Cat, (cell,), -MOST_LEVEL, MOST_LEVEL, clocks, meaning=self._levels)
        score = clamp((pixel["score"] + Sum.of(level) * LEAN).added_up(), 0, 255)
        # Sure pixels lie below half the threshold, or half way from it to the top and above.
        bounds = (pixel["threshold"] + each for each in (-1, 255))
        vote = sum((Sum.of(settled(at_least(2 * score, bound))) for bound in bounds), Sum())
        return {"score": score, "cell": Sum.of(cell), "vote": vote}

    def _is_cut(self) -> Node:
        r, g, b = (
            (_known(self._statistics.dividers[name].quotient) - _known(mean)).added_up()
            for name, mean in self._means.items()
        )
        jumps = [(each - g).added_up() for each in (r, b)]
        return settled(any_of(*(at_least(each * sign, CUT) for each in jumps for sign in (1, -1))))

    def elaborate(self, platform: Any) -> Module:
        m, levels, leaned = Module(), self._levels, self._lean.o
        m.submodules.log, m.submodules.lean = self._log, self._lean
        m.submodules.statistics, m.submodules.levels = self._statistics, levels
        wiring.connect(m, wiring.flipped(self.i), self._log.i)
        wiring.connect(m, self._log.o, self._lean.i)
        m.d.comb += [self.o.p[name].eq(leaned.p[name]) for name in fields_of(self.o)]
        m.d.comb += [
            self.o.valid.eq(leaned.valid),
            levels.votes.eq(leaned.valid & leaned.p.real),
            levels.cell.eq(leaned.p.cell),
            levels.vote.eq(leaned.p.vote),
            levels.sweep.eq(delayed(m, self._statistics.done, self._wait, "measured", reset=True)),
            levels.forget.eq(Schedule(m, [self._cut]).at(self._cut, self._cut.time)),
        ]
        with m.If(levels.sweep):
            for name, divider in self._statistics.dividers.items():
                m.d.sync += self._means[name].eq(divider.quotient)
        return m


class _Level(Node):
    """A cell's level, from the `Levels` in `meaning`."""

    def build(self, m: Module, *inputs: Value) -> Value:
        m.d.comb += self.meaning.asked.eq(*inputs)
        return self.meaning.level


def _known(value: Value) -> Sum:
    return Sum.of(Node.source("mean", value))


def _logs(pixel: Pixel) -> Pixel:
    return {f"log_{name}": lookup(value, np.array(LOG).take) for name, value in pixel.items()}


def _means(totals: Pixel) -> dict[str, tuple[Sum, Sum]]:
    return {name: (totals[name], totals["pixels"]) for name in _LOGS}


def _cell(logs: list[Sum]) -> Node:
    """The bins side by side. Any one-to-one numbering serves, so they stay signed."""
    bins = []
    for weights, step, bits in AXES:
        along = sum((each * weight for each, weight in zip(logs, weights, strict=True)), Sum())
        place, half = (Sum.of(along.node()) / step).floor(), 1 << bits - 1
        bins.append(clamp(place, -half, half - 1).node())
    return Node("cell", Cat, tuple(bins), 0, CELLS - 1, clocks=0)
