# amaranth: UnusedElaboratable=no
"""What a whole frame adds up to, divided in the idle clocks after it."""

from collections.abc import Callable
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import Out

from ..datapath import Node, Schedule, Sum, maximum
from ..divider import Divider
from ..flops import delayed
from ..stage import StageConfig
from .records import exceeds

Quotients = Callable[[dict[str, Sum]], dict[str, tuple[Sum, Sum]]]


class FrameStatistics(wiring.Component):
    """Watches the stream `beats`, one a clock, and measures each frame.

    A measure is the total of one of `fields`, or with `largest` its largest value, or "pixels".
    `quotients` makes numerators and denominators of them. `dividers` has the results, of `bits`
    bits, at `done`. That is within `latency` clocks of the frame's end, in which none may start.
    """

    done: Out(1)

    def __init__(
        self,
        beats: Any,
        fields: tuple[str, ...],
        config: StageConfig,
        quotients: Quotients,
        bits: int,
        largest: bool = False,
    ) -> None:
        super().__init__()
        self._beats, self._largest, pixels = beats, largest, config.size[0] * config.size[1]
        used = [Const(1), *(~padding for padding in beats.p.padding[1:])]
        words = {name: beats.p[name] for name in fields} | {"pixels": Cat(used)}
        self._addends = {name: self._addend(word, used) for name, word in words.items()}
        self._depth = max(node.time for node in self._addends.values())
        self._measures = {
            name: Signal(range(self._most(word, len(used), pixels) + 1), name=name, reset_less=True)
            for name, word in words.items()
        }
        known = {name: Sum.of(Node.source(name, each)) for name, each in self._measures.items()}
        self._operands = {name: (a.node(), b.node()) for name, (a, b) in quotients(known).items()}
        self._nodes = [node for pair in self._operands.values() for node in pair]
        self.dividers = {
            name: Divider(a.width, b.width, bits) for name, (a, b) in self._operands.items()
        }
        self._start = self._depth + 2 + largest + max(node.time for node in self._nodes)
        self._slowest = max(self.dividers.values(), key=lambda each: each.latency)
        self.latency = self._start + self._slowest.latency + 1

    def _addend(self, word: Value, used: list[Value]) -> Node:
        """What one beat's lanes come to."""
        lanes = (word.word_select(at, len(word) // len(used)) for at in range(len(used)))
        values = (Mux(is_used, lane, 0) for is_used, lane in zip(used, lanes, strict=True))
        sums = [Sum.of(Node.source("lane", value)) for value in values]
        return (maximum(*sums) if self._largest else sum(sums, Sum())).node()

    def _most(self, word: Value, lanes: int, pixels: int) -> int:
        return ((1 << len(word) // lanes) - 1) * (1 if self._largest else pixels)

    def elaborate(self, platform: Any) -> Module:
        m, beats = Module(), self._beats
        real = beats.valid & beats.p.real
        counts = delayed(m, real, self._depth, "counts", reset=True)
        addends = Schedule(m, self._addends.values())
        clears = Signal(init=1)  # also for a reset, which would be slow to reach so many bits
        m.d.sync += clears.eq(self.done)
        for name, measure in self._measures.items():
            addend = addends.at(self._addends[name], self._depth)
            value = delayed(m, addend & counts.replicate(len(addend)), 1, f"more_{name}")
            if self._largest:
                _keep_largest(m, measure, value, clears)
            else:
                m.d.sync += measure.eq(measure + value)
            with m.If(clears):
                m.d.sync += measure.eq(0)

        start = delayed(m, real & beats.p.end, self._start, "ended", reset=True)
        schedule = Schedule(m, self._nodes)
        for name, divider in self.dividers.items():
            m.submodules[f"divide_{name}"] = divider
            # The measures stand still by now, so the operands need no lining up.
            numerator, denominator = (schedule.at(each, each.time) for each in self._operands[name])
            m.d.comb += [divider.numerator.eq(numerator), divider.denominator.eq(denominator)]
            m.d.comb += divider.start.eq(start)
        m.d.comb += self.done.eq(self._slowest.done)
        return m


def _keep_largest(m: Module, largest: Value, value: Value, clears: Value) -> None:
    """It compares a clock ahead, when `largest` still lacks the value before."""
    before = Signal.like(value, name="before", reset_less=True)
    wins = Signal(2, reset_less=True)
    m.d.sync += [before.eq(value), wins.eq(Cat(exceeds(value, largest), exceeds(value, before)))]
    with m.If(wins.all()):
        m.d.sync += largest.eq(before)
    with m.If(clears):
        m.d.sync += before.eq(0)
