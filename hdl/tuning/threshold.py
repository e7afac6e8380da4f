# amaranth: UnusedElaboratable=no
"""A threshold that changes at run time, for the stages that use it."""

from typing import Any

from amaranth import Module, Signal
from amaranth.lib.wiring import In

from ..flops import delayed
from ..stage import StageCircuit, StageConfig
from ..streams import fields_of


class ThresholdLatch(StageCircuit):
    """Adds the field `threshold` to each beat: `level`, as it was at the frame's first beat.

    One beat a clock, a clock later. Each stage that needs the threshold has one in front of it.
    """

    latency = 1

    def __init__(self, config: StageConfig) -> None:
        super().__init__(config, level=In(8))

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        threshold = Signal(8, reset_less=True)
        with m.If(i.valid & i.p.first):
            m.d.sync += threshold.eq(self.level)
        m.d.comb += o.p.threshold.eq(threshold.replicate(self.config.lanes))
        m.d.comb += [o.p[name].eq(delayed(m, i.p[name], 1, name)) for name in fields_of(i)]
        m.d.sync += o.valid.eq(i.valid)
        return m
