# amaranth: UnusedElaboratable=no
"""Any pipeline, with a threshold that moves and a score that can be seen."""

from dataclasses import replace
from typing import Any

from amaranth import Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...golden import Pipeline
from ...golden.stages import Phase, Stage, Threshold
from ...hdl import Options
from ...hdl.flops import delayed
from ...hdl.stage import StageCircuit, StageConfig
from ...hdl.stages import CIRCUITS, Staged
from ...hdl.stages.records import exceeds
from ...hdl.streams import PIXEL, fields_of
from .store import Halver, writes


class Detector(wiring.Component):
    """Takes whole frames on `i`. Gives the store's writes on `score` and `mask`, and on `r` the
    records that `pipeline` must make. Its timing is `staged`'s. A new `threshold` acts at once.
    """

    def __init__(self, pipeline: Pipeline, size: tuple[int, int]) -> None:
        stages = sorted([*pipeline.stages, _Scored()], key=lambda stage: stage.phase)
        self._size = size
        self.staged = Staged(
            replace(pipeline, stages=tuple(stages)),
            Options("stream", size=size),
            CIRCUITS | {Threshold: _Comparator},
        )
        records = self.staged.chain.records
        assert records is not None
        super().__init__(
            {
                "i": In(stream.Signature(PIXEL)),
                "threshold": In(8),
                "score": Out(writes(8, size)),
                "mask": Out(writes(1, size)),
                "r": Out(records.signature),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, chain = Module(), self.staged.chain
        m.submodules.staged = self.staged
        wiring.connect(m, wiring.flipped(self.i), self.staged.i)
        # Results are taken ahead of their FIFOs, which synthesis then leaves out.
        m.d.comb += self.staged.o.ready.eq(1)
        wiring.connect(m, chain.records, wiring.flipped(self.r))
        (comparator,) = (each for each in chain.circuits if isinstance(each, _Comparator))
        m.d.comb += comparator.level.eq(self.threshold)
        for name, ticks, port in ("score", comparator.i, self.score), ("skin", chain.o, self.mask):
            m.submodules[name] = halver = Halver(len(port.p.value), self._size)
            m.d.sync += [
                halver.i.valid.eq(ticks.valid & ticks.p.real),
                halver.i.p.first.eq(ticks.p.first),
                halver.i.p.last.eq(ticks.p.last),
                halver.i.p.value.eq(ticks.p[name]),
            ]
            wiring.connect(m, halver.o, wiring.flipped(port))
        return m


class _Scored(Stage):
    """Has no circuit. It only keeps the classifier from taking a short cut to its mask."""

    name, phase = "scored", Phase.SCORE


class _Comparator(StageCircuit):
    """The threshold, at `level`. One tick a clock."""

    latency = 1

    def __init__(self, stage: Threshold, config: StageConfig) -> None:
        super().__init__(config, level=In(8))

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        m.d.sync += o.valid.eq(i.valid)
        for name in fields_of(o):
            value = ~exceeds(self.level, i.p.score) if name == "skin" else i.p[name]
            m.d.comb += o.p[name].eq(delayed(m, value, 1, name))
        return m
