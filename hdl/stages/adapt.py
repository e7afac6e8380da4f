# amaranth: UnusedElaboratable=no
"""`adapt`: adds the offset of a pixel's histogram bin to its score, and updates that bin."""

from dataclasses import replace
from typing import Any

import numpy as np
from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring

from ...golden.stages.adapt import (
    AXES,
    BINS,
    LEVEL_STEP,
    LOG,
    MOST_LEVEL,
    SCENE_CUT,
    HistogramOffset,
)
from ..datapath import Node, Schedule, Sum, any_of, at_least, clamp, lookup, settled
from ..flops import delayed
from ..stage import StageCircuit, StageConfig
from ..streams import fields_of
from .adapt_levels import LevelMemory
from .formulas import each_pixel
from .statistics import FrameStatistics
from .window import Pixel

_LOGS = {f"log_{name}": max(LOG).bit_length() for name in "rgb"}


class AdaptCircuit(StageCircuit):
    """Rewrites `score`, one pixel a clock. A reset forgets every frame.

    Its `idle_after_frame` is about 1,100 clocks: a division, and then one clock for each bin.
    """

    def __init__(self, stage: HistogramOffset, config: StageConfig) -> None:
        super().__init__(config)
        self._levels = LevelMemory(config.size[0] * config.size[1])
        self._means = {name: Signal(bits, name=f"mean_{name}") for name, bits in _LOGS.items()}

        logged = {**config.given, **_LOGS}
        offset = {**config.wanted, "bin": (BINS - 1).bit_length(), "vote": 2}
        self._log = each_pixel(replace(config, wanted=logged), "rgb", _logs)
        self._offset = each_pixel(
            replace(config, given=logged, wanted=offset), ["score", *_LOGS], self._with_offset
        )
        self._statistics = FrameStatistics(
            self._log.o, tuple(_LOGS), config, _means, _LOGS["log_g"]
        )
        self._cut = self._is_cut()

        last_vote = self._offset.latency + self._levels.settles
        self._wait = max(self._cut.time, last_vote - self._statistics.latency + 1)
        self.latency = self._log.latency + self._offset.latency
        self.idle_after_frame = self._statistics.latency + self._wait + self._levels.sweep_clocks

    def _with_offset(self, pixel: Pixel) -> Pixel:
        bin = _bin([(pixel[name] - _known(mean)).added_up() for name, mean in self._means.items()])
        clocks = self._levels.latency + 1
        level = _Level("level", Cat, (bin,), -MOST_LEVEL, MOST_LEVEL, clocks, meaning=self._levels)
        score = clamp((pixel["score"] + Sum.of(level) * LEVEL_STEP).added_up(), 0, 255)
        # Confident pixels lie below half the threshold, or half way from it to the top and above.
        bounds = (pixel["threshold"] + each for each in (-1, 255))
        vote = sum((Sum.of(settled(at_least(2 * score, bound))) for bound in bounds), Sum())
        return {"score": score, "bin": Sum.of(bin), "vote": vote}

    def _is_cut(self) -> Node:
        r, g, b = (
            (_known(self._statistics.dividers[name].quotient) - _known(mean)).added_up()
            for name, mean in self._means.items()
        )
        jumps = [(each - g).added_up() for each in (r, b)]
        return settled(
            any_of(*(at_least(each * sign, SCENE_CUT) for each in jumps for sign in (1, -1)))
        )

    def elaborate(self, platform: Any) -> Module:
        m, levels, offset = Module(), self._levels, self._offset.o
        m.submodules.log, m.submodules.offset = self._log, self._offset
        m.submodules.statistics, m.submodules.levels = self._statistics, levels
        wiring.connect(m, wiring.flipped(self.i), self._log.i)
        wiring.connect(m, self._log.o, self._offset.i)
        m.d.comb += [self.o.p[name].eq(offset.p[name]) for name in fields_of(self.o)]
        m.d.comb += [
            self.o.valid.eq(offset.valid),
            levels.votes.eq(offset.valid & offset.p.real),
            levels.bin.eq(offset.p.bin),
            levels.vote.eq(offset.p.vote),
            levels.sweep.eq(delayed(m, self._statistics.done, self._wait, "measured", reset=True)),
            levels.forget.eq(Schedule(m, [self._cut]).at(self._cut, self._cut.time)),
        ]
        with m.If(levels.sweep):
            for name, divider in self._statistics.dividers.items():
                m.d.sync += self._means[name].eq(divider.quotient)
        return m


class _Level(Node):
    """A bin's level, from the `LevelMemory` in `meaning`."""

    def build(self, m: Module, *inputs: Value) -> Value:
        m.d.comb += self.meaning.asked.eq(*inputs)
        return self.meaning.level


def _known(value: Value) -> Sum:
    return Sum.of(Node.source("mean", value))


def _logs(pixel: Pixel) -> Pixel:
    return {f"log_{name}": lookup(value, np.array(LOG).take) for name, value in pixel.items()}


def _means(totals: Pixel) -> dict[str, tuple[Sum, Sum]]:
    return {name: (totals[name], totals["pixels"]) for name in _LOGS}


def _bin(logs: list[Sum]) -> Node:
    """The bins side by side. Any one-to-one numbering serves, so they stay signed."""
    bins = []
    for weights, step, bits in AXES:
        along = sum((each * weight for each, weight in zip(logs, weights, strict=True)), Sum())
        place, half = (Sum.of(along.node()) / step).floor(), 1 << bits - 1
        bins.append(clamp(place, -half, half - 1).node())
    return Node("bin", Cat, tuple(bins), 0, BINS - 1, clocks=0)
