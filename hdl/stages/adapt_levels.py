# amaranth: UnusedElaboratable=no
"""The memory of `adapt`: each bin's offset, and its update from a frame's votes."""

from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...golden.stages.adapt import BINS, CHANGE, MOST_LEVEL
from ..datapath import Node, Schedule, Sum, any_of, at_least, clamp, select
from ..flops import delayed
from ..ram import Ram
from .histogram import Histogram

LEVEL = range(-MOST_LEVEL, MOST_LEVEL + 1)


class LevelMemory(wiring.Component):
    """`level` is that of the bin `asked`, `latency` clocks later, one a clock.

    A pixel that `votes` gives its `bin` a `vote`: 2 for skin, 0 against, 1 for neither. `sweep`,
    at least `settles` clocks after a frame's last vote, starts `sweep_clocks` clocks in which every
    bin is aged, and nothing may be asked. They are all wiped if `forget` is high in that clock.
    From a reset to the next sweep every level is 0, and that sweep wipes.
    """

    asked: In(range(BINS))
    level: Out(LEVEL)
    votes: In(1)
    bin: In(range(BINS))
    vote: In(2)
    sweep: In(1)
    forget: In(1)

    latency, settles = Ram.latency, Histogram.settles

    def __init__(self, pixels: int) -> None:
        super().__init__()
        self._histogram = Histogram(BINS, {"pixels": 1, "votes": 2}, pixels)
        word = data.StructLayout({"level": LEVEL, "size": range(pixels.bit_length() + 1)})
        self._ram = Ram(word, BINS)
        self._aged = self._age()
        self._depth = max(node.time for node in self._aged.values())
        self.sweep_clocks = 2 + BINS + Histogram.latency + self._depth

    def _age(self) -> dict[str, Node]:
        """A bin's next word, from its word and its totals."""
        totals, word = self._histogram.totals, self._ram.r_data
        count = Node.source("count", totals.pixels)
        pixels, votes = Sum.of(count), Sum.of(Node.source("votes", totals.votes))
        level = Sum.of(Node("level", lambda: word.level, (), -MOST_LEVEL, MOST_LEVEL))
        old_size = Sum.of(Node("old_size", lambda: word.size, (), 0, count.width))
        size = Sum.of(_bit_length(count))

        step = Sum.of(at_least(pixels, votes, strictly=True)) * -1
        step += Sum.of(at_least(votes, pixels, strictly=True))
        level = clamp((level + step).added_up(), -MOST_LEVEL, MOST_LEVEL)
        growth = (size - old_size).added_up()
        changed = any_of(at_least(growth, CHANGE), at_least(-CHANGE, growth))
        return {
            "level": select(changed, 0, level).node(),
            "size": select(changed, size, old_size).node(),
        }

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.histogram = histogram = self._histogram
        m.submodules.ram = ram = self._ram
        fresh, at = Signal(init=1), Signal(signed(len(self.bin) + 1), init=-1)
        sweeping, wipes = ~at[-1], Signal()
        with m.If(self.sweep):
            m.d.sync += [at.eq(BINS - 1), wipes.eq(fresh | self.forget), fresh.eq(0)]
        with m.Elif(sweeping):
            m.d.sync += at.eq(at - 1)
        m.d.sync += [
            histogram.add.eq(self.votes),
            histogram.take.eq(sweeping),
            histogram.bin.eq(Mux(sweeping, at, self.bin)),
        ]
        m.d.comb += histogram.weights.pixels.eq(1)
        m.d.comb += histogram.weights.votes.eq(delayed(m, self.vote, 1, "vote"))

        lead = histogram.latency - Ram.latency
        reads = delayed(m, histogram.take, lead, "reads", reset=True)
        swept = delayed(m, histogram.bin, lead, "swept")
        m.d.comb += ram.r_addr.eq(Mux(reads, swept, self.asked))
        m.d.comb += self.level.eq(Mux(fresh, 0, ram.r_data.level))

        schedule, clocks = Schedule(m, self._aged.values()), Ram.latency + self._depth
        m.d.comb += ram.w_en.eq(delayed(m, reads, clocks, "writes", reset=True))
        m.d.comb += ram.w_addr.eq(delayed(m, swept, clocks, "written"))
        for name, node in self._aged.items():
            m.d.comb += ram.w_data[name].eq(Mux(wipes, 0, schedule.at(node, self._depth)))
        return m


def _bit_length(x: Node) -> Node:
    def nibbles(v: Value) -> Value:
        return Cat(v[at : at + 4].any() for at in range(0, len(v), 4))

    def highest(v: Value, used: Value) -> Value:
        above = (Cat(v[at + 1 : (at | 3) + 1], used[at // 4 + 1 :]) for at in range(len(v)))
        return Cat(bit & ~each.any() for bit, each in zip(v, above, strict=True))

    def length(one_hot: Value) -> Value:
        return reduce(or_, (Mux(bit, at + 1, 0) for at, bit in enumerate(one_hot)))

    used = Node("nibbles", nibbles, (x,), 0, (1 << -(-x.width // 4)) - 1)
    return Node("length", length, (Node("highest", highest, (x, used), 0, x.hi),), 0, x.width)
