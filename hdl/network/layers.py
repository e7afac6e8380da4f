# amaranth: UnusedElaboratable=no
"""The processor that computes every layer, one row at a time."""

from math import ceil
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...golden.network import CELL
from ..flops import delayed
from ..ram import Ram
from ..ram.single_port import SinglePortRam
from ..stage import LineTime
from .accumulators import Accumulators
from .destination import Destination
from .plan import CLOCKS_PER_TERM, Plan
from .pool import Pool
from .program import DRAIN_CLOCKS, Program
from .rings import Rings, by_level
from .walker import Walker, per_layer, shape_for

_TO_RINGS = Ram.latency + 2  # clocks from the walker: its ROM, a register, and the way in
_TO_INPUTS = SinglePortRam.latency + 2  # clocks from an address


class Layers(wiring.Component):
    """At each `band_starts`, reads the means in `pool` and computes a row of the layers due.

    The last layer's cells come out on `ends` and `column`, while `writes` is high. It has finished
    by the next band if lines keep to `line_time`. `step` and `steps` are the walker's.
    """

    def __init__(self, plan: Plan, pool: Pool, width: int) -> None:
        self._plan, self._pool, self._program = plan, pool, Program(plan)
        column_bits = len(pool.last_column)
        self._sums = Accumulators(self._program)
        self._rings = Rings(plan, width, column_bits, max(2, plan.top_level))
        self._goal = Destination(plan, len(self._rings.slot), column_bits)
        self._reads = _TO_RINGS + self._rings.latency
        # Counted from a term's first clock. Reads take the RAM's even clocks, and writes the odd.
        ready = self._reads + _TO_INPUTS + 1 + self._sums.latency
        self._word_waits = (ready - self._reads + 1) % 2
        self._writes = ready + self._word_waits
        pause = self._writes + DRAIN_CLOCKS
        self._walker = Walker(self._program, column_bits, pause)

        layers = plan.network.layers
        partial_cells = sum(CLOCKS_PER_TERM * plan.terms(layer) for layer in layers)
        fixed = len(layers) * Walker.overhead(pause) + partial_cells
        per_cell = max(2, ceil(max(plan.loads) / CELL))
        self.line_time = LineTime(per_cell, ceil(fixed / CELL / per_cell))
        super().__init__(
            {
                "frame_starts": In(1),
                "band_starts": In(1),
                "step": Out(len(self._walker.step)),
                "steps": Out(len(self._walker.steps)),
                "writes": Out(1),
                "column": Out(column_bits),
                "ends": Out(2 * plan.network.activation_bits),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.walker = walker = self._walker
        m.submodules.rings = rings = self._rings
        m.submodules.sums = sums = self._sums
        m.submodules.goal = goal = self._goal
        m.submodules.ram = ram = SinglePortRam(len(sums.word), rings.depth)
        m.d.comb += [
            walker.frame_starts.eq(self.frame_starts),
            walker.band_starts.eq(self.band_starts),
            walker.last_column.eq(self._pool.last_column),
            rings.band_starts.eq(self.band_starts),
            rings.step.eq(walker.step),
            rings.layer.eq(walker.layer),
            sums.layer.eq(walker.layer),
            goal.layer.eq(walker.layer),
            goal.new_layer.eq(walker.new_layer),
            ram.addr.eq(rings.address),
            self.step.eq(walker.step),
            self.steps.eq(walker.steps),
        ]
        term = self._fetch(m)
        self._mark(m, term)
        self._address(m, term, ram)
        return m

    def _mark(self, m: Module, term: Any) -> None:
        """Tell the accumulators and the destination where groups and cells end."""
        walker, sums, to_term = self._walker, self._sums, _TO_RINGS - 1
        running = delayed(m, walker.running, to_term, "running", reset=True)
        ends_group = term.ends_group & running & (walker.late ^ to_term % 2)
        ends_cell = delayed(m, walker.ends_cell & walker.late, to_term, "ends_cell")
        ahead = self._reads + _TO_INPUTS - sums.lead - to_term
        m.d.comb += [
            sums.running.eq(delayed(m, running, ahead, "running")),
            sums.ends_group.eq(delayed(m, ends_group, ahead, "ends_group")),
            sums.ends_cell.eq(delayed(m, ends_cell, ahead, "ends_cell")),
            self._goal.group.eq(delayed(m, ends_group, self._writes - self._reads - 1, "group")),
        ]

    def _address(self, m: Module, term: Any, ram: SinglePortRam) -> None:
        """A write takes the second clock of a term's address, which the read does not need."""
        layer, rings, goal = self._walker.layer, self._rings, self._goal
        own_level = per_layer(m, layer, "level", self._plan.network.levels[1:])
        slot = delayed(m, Mux(goal.valid, goal.slot, term.slot), 1, "slot")
        level = delayed(m, Mux(goal.valid, own_level, term.level), 1, "level")
        m.d.comb += [rings.slot.eq(slot), rings.level.eq(level)]

        column, outside = self._column(m, term, level)
        m.d.comb += rings.column.eq(delayed(m, column, rings.column_latency - 2, "column"))
        column = delayed(m, column, rings.latency - 2, "column")
        m.d.comb += [self._pool.r_column.eq(column), self.column.eq(column)]
        m.d.comb += self._pool.r_word.eq(delayed(m, slot[0], rings.latency, "word"))
        self._feed(m, ram, delayed(m, outside, rings.latency - 2, "outside"))

        writes = delayed(m, goal.valid, rings.latency, "writes")
        is_inner = delayed(m, layer[:-1].any(), 1, "is_inner", reset=True)
        m.d.sync += [ram.w_en.eq(writes & is_inner), self.writes.eq(writes & layer[-1])]
        word = delayed(m, self._sums.word, self._word_waits, "word")
        m.d.comb += [ram.w_data.eq(word), self.ends.eq(word)]

    def _fetch(self, m: Module) -> Any:
        terms = self._program.terms
        layout = data.StructLayout({k: shape_for([each[k] for each in terms]) for k in terms[0]})
        m.submodules.terms = rom = Ram(layout, len(terms), terms, writable=False)
        m.d.comb += rom.r_addr.eq(self._walker.term)
        return delayed(m, rom.r_data, 1, "term")

    def _column(self, m: Module, term: Any, level: Value) -> tuple[Value, Value]:
        """The source's column, 2 clocks after the rings' input, and whether it is outside."""
        walker, goal, levels = self._walker, self._goal, range(self._plan.top_level + 1)
        corner = delayed(m, walker.column, _TO_RINGS - 1, "corner")
        own = by_level(term.level, [corner >> each for each in levels])
        column = delayed(m, Mux(goal.valid, goal.column, own), 1, "own")
        offset = delayed(m, Mux(goal.valid, 0, term.column), 1, "offset")
        column = delayed(m, column + offset, 1, "column")
        lasts = [walker.last_column >> each for each in levels]
        last = delayed(m, by_level(level, lasts), 1, "last")
        above = delayed(m, walker.steps < term.from_step, 2, "above")
        beyond = delayed(m, column > last, 1, "beyond")
        beside = delayed(m, (column < 0) | above, 1, "beside")
        return delayed(m, column[: len(last)], 1, "column"), beyond | beside

    def _feed(self, m: Module, ram: SinglePortRam, outside: Value) -> None:
        """A word from either RAM, half of it in each clock."""
        word = Mux(self._walker.layer[0], self._pool.r_data, ram.r_data)
        word = delayed(m, word, 1, "read")
        inside = delayed(m, ~outside, SinglePortRam.latency + 1, "inside")
        loads = self._walker.late ^ (self._reads + _TO_INPUTS) % 2
        halves = Signal.like(word, reset_less=True)
        m.d.sync += halves.eq(Mux(loads, word & inside.as_signed(), halves[len(word) // 2 :]))
        m.d.comb += Cat(self._sums.inputs).eq(halves)
