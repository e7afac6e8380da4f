# amaranth: UnusedElaboratable=no
"""What a whole frame adds up to, divided in the idle clocks after it."""

from collections.abc import Callable
from typing import Any

from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import Out

from ...golden.stages import Stage
from ...support.errors import InputError
from ..datapath import Node, Schedule, Sum
from ..divider import Divider
from ..flops import delayed
from ..stage import StageConfig

Quotients = Callable[[dict[str, Sum]], dict[str, tuple[Sum, Sum]]]


def require_one_lane(stage: Stage, config: StageConfig) -> None:
    if config.lanes > 1:
        raise InputError(f"{stage.name} measures one pixel a clock, so it takes no lanes")


class Ratios(wiring.Component):
    """Watches the stream `ticks`, one a clock, and measures each frame.

    A measure is the total of one of `fields`, or with `largest` its largest value, or "pixels".
    `quotients` makes numerators and denominators of them. `dividers` has the results, of `bits`
    bits, at `done`: `latency` clocks after the frame's end, in which no frame may start.
    """

    done: Out(1)

    def __init__(
        self,
        ticks: Any,
        fields: tuple[str, ...],
        size: tuple[int, int],
        quotients: Quotients,
        bits: int,
        largest: bool = False,
    ) -> None:
        super().__init__()
        self._ticks, self._largest, pixels = ticks, largest, size[0] * size[1]
        times = 1 if largest else pixels
        most = {name: ((1 << len(ticks.p[name])) - 1) * times for name in fields}
        self._measures = {
            name: Signal(range(top + 1), name=f"frame_{name}")
            for name, top in (most | {"pixels": pixels}).items()
        }
        known = {name: Sum.of(Node.source(name, each)) for name, each in self._measures.items()}
        self._operands = {name: (a.node(), b.node()) for name, (a, b) in quotients(known).items()}
        self._nodes = [node for pair in self._operands.values() for node in pair]
        self.dividers = {
            name: Divider(a.width, b.width, bits) for name, (a, b) in self._operands.items()
        }
        self._start = 2 + max(node.time for node in self._nodes)
        self._slowest = max(self.dividers.values(), key=lambda each: each.latency)
        self.latency = self._start + self._slowest.latency

    def elaborate(self, platform: Any) -> Module:
        m, ticks = Module(), self._ticks
        real = ticks.valid & ticks.p.real
        counts = delayed(m, real, 1, "counts", reset=True)
        for name, measure in self._measures.items():
            value = 1 if name == "pixels" else delayed(m, ticks.p[name], 1, name)
            with m.If(self.done):
                m.d.sync += measure.eq(0)
            if self._largest:
                with m.Elif(counts & (value > measure)):
                    m.d.sync += measure.eq(value)
            else:
                with m.Elif(counts):
                    m.d.sync += measure.eq(measure + value)

        start = delayed(m, real & ticks.p.end, self._start, "ended", reset=True)
        schedule = Schedule(m, self._nodes)
        for name, divider in self.dividers.items():
            m.submodules[f"divide_{name}"] = divider
            # The measures stand still by now, so the operands need no lining up.
            numerator, denominator = (schedule.at(each, each.time) for each in self._operands[name])
            m.d.comb += [divider.numerator.eq(numerator), divider.denominator.eq(denominator)]
            m.d.comb += divider.start.eq(start)
        m.d.comb += self.done.eq(self._slowest.done)
        return m
