# amaranth: UnusedElaboratable=no
"""The processor that computes every layer, one row at a time."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed
from ..ram import Ram
from ..ram.single_port import SinglePortRam
from .addresses import ActivationAddresses, by_level
from .layer_sequencer import LayerSequencer, per_layer, shape_for
from .mac_array import MacArray
from .plan import Plan
from .pooling import AveragePool
from .program import DRAIN_CLOCKS, Program
from .write_pointer import WritePointer

_TO_ADDRESSES = Ram.latency + 2  # clocks from the sequencer: the terms' ROM and two registers
_TO_INPUTS = SinglePortRam.latency + 2  # clocks from an address


class LayerProcessor(wiring.Component):
    """At each `step_starts`, reads the means in `pool` and computes a row of each due layer.

    It does one term in 2 clocks, and waits `pause` clocks after a layer. `frame_starts` comes
    before a frame's first step. While `writes` is high, `scores` is the last layer's cell at
    `column`. `step_ends` and `row_ends` are the `LayerSequencer`'s.
    """

    def __init__(self, plan: Plan, pool: AveragePool, columns: int) -> None:
        self._plan, self._pool, self._program = plan, pool, Program(plan)
        column_bits = len(pool.last_column)
        self._macs = MacArray(self._program)
        self._addresses, *self._write_addresses = (
            ActivationAddresses(plan, columns, column_bits, max(2, plan.top_level))
            for _ in range(plan.abreast)
        )
        self._pointer = WritePointer(plan, len(self._addresses.slot), column_bits)
        self._reads = _TO_ADDRESSES + self._addresses.latency
        self._inputs = self._reads + _TO_INPUTS + plan.abreast - 1
        # Counted from a term's first clock. One port reads on even clocks, and writes on odd ones.
        ready = self._inputs + 1 + self._macs.latency
        self._word_waits = 1 if self._write_addresses else (ready - self._reads + 1) % 2
        self._writes = ready + self._word_waits
        self.pause = self._writes + DRAIN_CLOCKS
        self._sequencer = LayerSequencer(self._program, column_bits, self.pause)
        taken = dict.fromkeys(("frame_starts", "step_starts"), In(1))
        given = dict.fromkeys(("step_ends", "row_ends", "writes"), Out(1))
        scores = plan.network.channels[-1] * plan.network.activation_bits
        super().__init__(taken | given | {"column": Out(column_bits), "scores": Out(scores)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.sequencer = sequencer = self._sequencer
        m.submodules.macs = macs = self._macs
        m.submodules.pointer = pointer = self._pointer
        for addresses in self._addresses, *self._write_addresses:
            m.submodules += addresses
            m.d.comb += [
                addresses.step_starts.eq(self.step_starts),
                addresses.step.eq(sequencer.step),
                addresses.layer.eq(sequencer.layer),
            ]
        with m.If(self.frame_starts):  # the pool may go on to a frame of another width
            m.d.sync += sequencer.last_column.eq(self._pool.last_column)
        m.d.comb += [
            sequencer.frame_starts.eq(self.frame_starts),
            sequencer.step_starts.eq(self.step_starts),
            macs.layer.eq(sequencer.layer),
            pointer.layer.eq(sequencer.layer),
            pointer.new_layer.eq(sequencer.new_layer),
            self.step_ends.eq(sequencer.step_ends),
            self.row_ends.eq(sequencer.row_ends),
        ]
        term = self._fetch(m)
        self._mark(m, term)
        own_level = per_layer(m, sequencer.layer, "level", self._plan.network.levels[1:])
        connect = self._two_ports if self._write_addresses else self._one_port
        connect(m, term, own_level)
        return m

    def _mark(self, m: Module, term: Any) -> None:
        """Tell the MAC array and the write pointer where groups and cells end."""
        sequencer, macs, to_term = self._sequencer, self._macs, _TO_ADDRESSES - 1
        running = delayed(m, sequencer.running, to_term, "running", reset=True)
        ends_group = term.ends_group & running & (sequencer.late ^ to_term % 2)
        ends_cell = delayed(m, sequencer.ends_cell & sequencer.late, to_term, "ends_cell")
        ahead = self._inputs - macs.lead - to_term
        m.d.comb += [
            macs.running.eq(delayed(m, running, ahead, "running")),
            macs.ends_group.eq(delayed(m, ends_group, ahead, "ends_group")),
            macs.ends_cell.eq(delayed(m, ends_cell, ahead, "ends_cell")),
            self._pointer.group.eq(delayed(m, ends_group, self._writes - self._reads - 1, "group")),
        ]

    def _one_port(self, m: Module, term: Any, level: Value) -> None:
        """A write takes the second clock of a term's address, which the read does not need."""
        pointer, word = self._pointer, self._macs.words[0]
        m.submodules.ram = ram = SinglePortRam(len(word), self._addresses.depth)
        m.d.comb += ram.addr.eq(self._addresses.address)
        m.d.comb += self.column.eq(self._read(m, term, ram, pointer.valid, level))
        self._write(m, ram, pointer.valid, word)

    def _two_ports(self, m: Module, term: Any, level: Value) -> None:
        """A term's second clock reads for the second cell, so writes have a port of their own."""
        pointer, (addresses,), (first, second) = (
            self._pointer,
            self._write_addresses,
            self._macs.words,
        )
        m.submodules.ram = ram = Ram(len(first), addresses.depth)
        is_second = delayed(m, pointer.valid, 1, "is_second")
        column = delayed(m, Cat(is_second, pointer.column), 1 + addresses.column_latency, "column")
        m.d.comb += [
            ram.r_addr.eq(self._addresses.address),
            ram.w_addr.eq(addresses.address),
            addresses.slot.eq(delayed(m, pointer.slot, 1, "slot")),
            addresses.level.eq(level),
            addresses.column.eq(column),
            self.column.eq(delayed(m, column, addresses.latency - addresses.column_latency, "x")),
        ]
        self._read(m, term, ram, Const(0), level)
        gives_second = delayed(m, is_second, addresses.latency, "gives_second")
        word = Mux(gives_second, delayed(m, second, 1, "second"), first)
        self._write(m, ram, pointer.valid | is_second, word)

    def _read(self, m: Module, term: Any, ram: Any, writes: Value, own_level: Value) -> Value:
        """Address the term's word, or the pointer's if it `writes`. Returns its column."""
        addresses, pool = self._addresses, self._pool
        slot = delayed(m, Mux(writes, self._pointer.slot, term.slot), 1, "slot")
        level = delayed(m, Mux(writes, own_level, term.level), 1, "level")
        m.d.comb += [addresses.slot.eq(slot), addresses.level.eq(level)]

        column, outside = self._column(m, term, level, writes)
        m.d.comb += addresses.column.eq(delayed(m, column, addresses.column_latency - 2, "column"))
        to_pool = addresses.latency + ram.latency - pool.latency
        column = delayed(m, column, to_pool - 2, "column")
        m.d.comb += [pool.r_column.eq(column), pool.r_word.eq(delayed(m, slot[0], to_pool, "word"))]
        self._feed(m, ram, delayed(m, outside, addresses.latency - 2, "outside"))
        return delayed(m, column, addresses.latency - to_pool, "column")

    def _write(self, m: Module, ram: Any, valid: Value, word: Value) -> None:
        """The last layer's words go out as `scores`, and all others into the RAM."""
        sequencer, inner = self._sequencer, len(self._plan.network.layers) - 1
        writes = delayed(m, valid, self._addresses.latency, "writes")
        is_inner = delayed(m, sequencer.layer < inner, 1, "is_inner", reset=True)
        m.d.sync += [ram.w_en.eq(writes & is_inner), self.writes.eq(writes & sequencer.is_last)]
        word = delayed(m, word, self._word_waits, "word")
        m.d.comb += [ram.w_data.eq(word), self.scores.eq(word)]

    def _fetch(self, m: Module) -> Any:
        terms = self._program.terms
        layout = data.StructLayout({k: shape_for([each[k] for each in terms]) for k in terms[0]})
        m.submodules.terms = rom = Ram(layout, len(terms), terms, writable=False)
        m.d.comb += rom.r_addr.eq(self._sequencer.term)
        return delayed(m, rom.r_data, 1, "term")

    def _column(self, m: Module, term: Any, level: Value, writes: Value) -> tuple[Value, Value]:
        """The column to read, 2 clocks after its slot, and whether it is outside the frame."""
        sequencer, pointer, levels = self._sequencer, self._pointer, range(self._plan.top_level + 1)
        corner = delayed(m, sequencer.column, _TO_ADDRESSES - 1, "corner")
        own = by_level(term.level, [corner >> each for each in levels])
        column = delayed(m, Mux(writes, pointer.column, own), 1, "own")
        offset = delayed(m, Mux(writes, 0, term.column), 1, "offset")
        column = delayed(m, column + offset, 1, "column")
        lasts = [sequencer.last_column >> each for each in levels]
        last = delayed(m, by_level(level, lasts), 1, "last")
        above = delayed(m, sequencer.steps < term.from_step, 2, "above")
        beyond = delayed(m, column > last, 1, "beyond")
        beside = delayed(m, (column < 0) | above, 1, "beside")
        return delayed(m, column[: len(last)], 1, "column"), beyond | beside

    def _feed(self, m: Module, ram: Any, outside: Value) -> None:
        """Give the MAC array a word of means or of activations, half of it in each clock."""
        is_first = per_layer(m, self._sequencer.layer, "is_first", [1])
        word = delayed(m, Mux(is_first, self._pool.r_data, ram.r_data), 1, "read")
        inside = delayed(m, ~outside, SinglePortRam.latency + 1, "inside")
        loads = self._sequencer.late ^ (self._reads + _TO_INPUTS) % 2
        for at, inputs in enumerate(self._macs.inputs):  # the cells' words come a clock apart
            halves = Signal.like(word, reset_less=True)
            m.d.sync += halves.eq(Mux(loads ^ at, word & inside.as_signed(), halves[len(inputs) :]))
            m.d.comb += inputs.eq(
                delayed(m, halves[: len(inputs)], self._plan.abreast - 1 - at, "half")
            )
