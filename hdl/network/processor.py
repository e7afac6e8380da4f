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
from .addresses import ActivationAddresses, by_level
from .layer_sequencer import LayerSequencer, per_layer, shape_for
from .mac_array import MacArray
from .plan import CLOCKS_PER_TERM, Plan
from .pooling import AveragePool
from .program import DRAIN_CLOCKS, Program
from .write_pointer import WritePointer

_TO_ADDRESSES = Ram.latency + 2  # clocks from the sequencer: the terms' ROM and two registers
_TO_INPUTS = SinglePortRam.latency + 2  # clocks from an address


class LayerProcessor(wiring.Component):
    """At each `band_starts`, reads the means in `pool` and computes a row of each layer that is
    due.

    It does one term in 2 clocks, and has finished by the next band if lines are `line_time` apart.
    `frame_starts` stops it. While `writes` is high, `ends` holds the two scores of the last layer's
    cell at `column`. `step` and `steps` come from the `LayerSequencer`.
    """

    def __init__(self, plan: Plan, pool: AveragePool, width: int) -> None:
        self._plan, self._pool, self._program = plan, pool, Program(plan)
        column_bits = len(pool.last_column)
        self._macs = MacArray(self._program)
        self._addresses = ActivationAddresses(plan, width, column_bits, max(2, plan.top_level))
        self._pointer = WritePointer(plan, len(self._addresses.slot), column_bits)
        self._reads = _TO_ADDRESSES + self._addresses.latency
        # Counted from a term's first clock. Reads take the RAM's even clocks, and writes the odd.
        ready = self._reads + _TO_INPUTS + 1 + self._macs.latency
        self._word_waits = (ready - self._reads + 1) % 2
        self._writes = ready + self._word_waits
        pause = self._writes + DRAIN_CLOCKS
        self._sequencer = LayerSequencer(self._program, column_bits, pause)

        layers = plan.network.layers
        partial_cells = sum(CLOCKS_PER_TERM * plan.terms(layer) for layer in layers)
        fixed = len(layers) * LayerSequencer.overhead(pause) + partial_cells
        per_cell = max(2, ceil(max(plan.loads) / CELL))
        self.line_time = LineTime(per_cell, ceil(fixed / CELL / per_cell))
        super().__init__(
            {
                "frame_starts": In(1),
                "band_starts": In(1),
                "step": Out(len(self._sequencer.step)),
                "steps": Out(len(self._sequencer.steps)),
                "writes": Out(1),
                "column": Out(column_bits),
                "ends": Out(2 * plan.network.activation_bits),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.sequencer = sequencer = self._sequencer
        m.submodules.addresses = addresses = self._addresses
        m.submodules.macs = macs = self._macs
        m.submodules.pointer = pointer = self._pointer
        m.submodules.ram = ram = SinglePortRam(len(macs.word), addresses.depth)
        m.d.comb += [
            sequencer.frame_starts.eq(self.frame_starts),
            sequencer.band_starts.eq(self.band_starts),
            sequencer.last_column.eq(self._pool.last_column),
            addresses.band_starts.eq(self.band_starts),
            addresses.step.eq(sequencer.step),
            addresses.layer.eq(sequencer.layer),
            macs.layer.eq(sequencer.layer),
            pointer.layer.eq(sequencer.layer),
            pointer.new_layer.eq(sequencer.new_layer),
            ram.addr.eq(addresses.address),
            self.step.eq(sequencer.step),
            self.steps.eq(sequencer.steps),
        ]
        term = self._fetch(m)
        self._mark(m, term)
        self._address(m, term, ram)
        return m

    def _mark(self, m: Module, term: Any) -> None:
        """Tell the MAC array and the write pointer where groups and cells end."""
        sequencer, macs, to_term = self._sequencer, self._macs, _TO_ADDRESSES - 1
        running = delayed(m, sequencer.running, to_term, "running", reset=True)
        ends_group = term.ends_group & running & (sequencer.late ^ to_term % 2)
        ends_cell = delayed(m, sequencer.ends_cell & sequencer.late, to_term, "ends_cell")
        ahead = self._reads + _TO_INPUTS - macs.lead - to_term
        m.d.comb += [
            macs.running.eq(delayed(m, running, ahead, "running")),
            macs.ends_group.eq(delayed(m, ends_group, ahead, "ends_group")),
            macs.ends_cell.eq(delayed(m, ends_cell, ahead, "ends_cell")),
            self._pointer.group.eq(delayed(m, ends_group, self._writes - self._reads - 1, "group")),
        ]

    def _address(self, m: Module, term: Any, ram: SinglePortRam) -> None:
        """A write takes the second clock of a term's address, which the read does not need."""
        layer, addresses, pointer = self._sequencer.layer, self._addresses, self._pointer
        own_level = per_layer(m, layer, "level", self._plan.network.levels[1:])
        slot = delayed(m, Mux(pointer.valid, pointer.slot, term.slot), 1, "slot")
        level = delayed(m, Mux(pointer.valid, own_level, term.level), 1, "level")
        m.d.comb += [addresses.slot.eq(slot), addresses.level.eq(level)]

        column, outside = self._column(m, term, level)
        m.d.comb += addresses.column.eq(delayed(m, column, addresses.column_latency - 2, "column"))
        column = delayed(m, column, addresses.latency - 2, "column")
        m.d.comb += [self._pool.r_column.eq(column), self.column.eq(column)]
        m.d.comb += self._pool.r_word.eq(delayed(m, slot[0], addresses.latency, "word"))
        self._feed(m, ram, delayed(m, outside, addresses.latency - 2, "outside"))

        writes = delayed(m, pointer.valid, addresses.latency, "writes")
        is_inner = delayed(m, layer[:-1].any(), 1, "is_inner", reset=True)
        m.d.sync += [ram.w_en.eq(writes & is_inner), self.writes.eq(writes & layer[-1])]
        word = delayed(m, self._macs.word, self._word_waits, "word")
        m.d.comb += [ram.w_data.eq(word), self.ends.eq(word)]

    def _fetch(self, m: Module) -> Any:
        terms = self._program.terms
        layout = data.StructLayout({k: shape_for([each[k] for each in terms]) for k in terms[0]})
        m.submodules.terms = rom = Ram(layout, len(terms), terms, writable=False)
        m.d.comb += rom.r_addr.eq(self._sequencer.term)
        return delayed(m, rom.r_data, 1, "term")

    def _column(self, m: Module, term: Any, level: Value) -> tuple[Value, Value]:
        """The column to read, 2 clocks after its slot, and whether it is outside the frame."""
        sequencer, pointer, levels = self._sequencer, self._pointer, range(self._plan.top_level + 1)
        corner = delayed(m, sequencer.column, _TO_ADDRESSES - 1, "corner")
        own = by_level(term.level, [corner >> each for each in levels])
        column = delayed(m, Mux(pointer.valid, pointer.column, own), 1, "own")
        offset = delayed(m, Mux(pointer.valid, 0, term.column), 1, "offset")
        column = delayed(m, column + offset, 1, "column")
        lasts = [sequencer.last_column >> each for each in levels]
        last = delayed(m, by_level(level, lasts), 1, "last")
        above = delayed(m, sequencer.steps < term.from_step, 2, "above")
        beyond = delayed(m, column > last, 1, "beyond")
        beside = delayed(m, (column < 0) | above, 1, "beside")
        return delayed(m, column[: len(last)], 1, "column"), beyond | beside

    def _feed(self, m: Module, ram: SinglePortRam, outside: Value) -> None:
        """Give the MAC array a word of means or of activations, half of it in each clock."""
        word = Mux(self._sequencer.layer[0], self._pool.r_data, ram.r_data)
        word = delayed(m, word, 1, "read")
        inside = delayed(m, ~outside, SinglePortRam.latency + 1, "inside")
        loads = self._sequencer.late ^ (self._reads + _TO_INPUTS) % 2
        halves = Signal.like(word, reset_less=True)
        m.d.sync += halves.eq(Mux(loads, word & inside.as_signed(), halves[len(word) // 2 :]))
        m.d.comb += Cat(self._macs.inputs).eq(halves)
