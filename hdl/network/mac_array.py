# amaranth: UnusedElaboratable=no
"""The multiply-accumulate array that all layers share, with its shift, bias and clamp."""

from collections.abc import Iterator, Sequence
from itertools import count, product
from typing import Any

import numpy as np
from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...support.families import ECP5, ICE40
from ..family import primitives_for
from ..flops import delayed
from ..multiplier import DualMultiplier
from ..ram import Ram
from .layer_sequencer import layer_index, per_layer, shape_for
from .plan import CLOCKS_PER_TERM
from .program import DRAIN_CLOCKS, Program

_TO_ACTIVATION = 4  # clocks from a sum to its activation


class MacArray(wiring.Component):
    """Computes a group of output channels, which is one or two words of activations.

    For each cell abreast, it takes half a word of `inputs` a clock, for `layer`.
    `running`, `ends_group` and `ends_cell` come `lead` clocks ahead of their inputs, and the two
    ends mark a term's second half. `latency` clocks after a group's last inputs, `words` holds each
    cell's first word, and 4 clocks later any second.

    Weights are stored with an offset that makes them unsigned, so that two products can share a DSP
    with no borrow between them. One more accumulator sums the inputs, to subtract the offset again.
    """

    def __init__(self, program: Program) -> None:
        self._program, network = program, program.plan.network
        self._bits, self._half = network.activation_bits, network.word // CLOCKS_PER_TERM
        # A large array's routes need more registers. An iCE40 has no room for them, nor has a 25F
        # with two cells abreast, which are for the slowest pixel clock.
        is_large = program.plan.group // 2 * self._half > ICE40.dsps and program.plan.abreast == 1
        self.lead, self._to_products = Ram.latency + is_large, 3 + is_large
        self._to_sums = self._to_products + exact_log2(self._half)
        to_word = DRAIN_CLOCKS * network.word // program.plan.group
        self.latency = self._to_sums + 1 + _TO_ACTIVATION + to_word
        super().__init__(
            {
                "layer": In(layer_index(program.plan)),
                "running": In(1),
                "ends_group": In(1),
                "ends_cell": In(1),
                "inputs": In(self._bits * self._half).array(program.plan.abreast),
                "words": Out(self._bits * network.word).array(program.plan.abreast),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, plan = Module(), self._program.plan
        # The sums leave and start again after each group, and before a layer's first.
        starts = self.running & ~delayed(m, self.running, 1, "was_running")
        restarts = delayed(m, self.ends_group, 1, "ended") | starts
        restarts = delayed(m, restarts, self.lead + self._to_sums - 2, "restarts")
        weights, shifts, biases = self._weights(m), self._shifts(m), self._biases(m)
        dsps = min(plan.network.dsps, (primitives_for(platform) or ECP5).dsps)
        in_logic = (number >= dsps for number in count())
        for half, given in zip(self.inputs, self.words, strict=True):
            inputs = [half.word_select(at, self._bits) for at in range(self._half)]
            products = self._products(m, inputs, weights, in_logic)
            sums = self._sums(m, inputs, products, restarts)
            leaving = (self._activation(m, s, shifts, b) for s, b in zip(sums, biases, strict=True))
            word = Signal.like(given, reset_less=True)
            m.d.sync += word.eq(Cat(word[len(sums) * self._bits :], *leaving))
            m.d.comb += given.eq(word)
        return m

    def _sums(
        self, m: Module, taken: list[Value], products: list[list[Value]], soon: Value
    ) -> list[Value]:
        """Those that leave in a clock, as a group drains. They restart a clock after `soon`."""
        network, bits = self._program.plan.network, Shape.cast(self._program.sum_range).width

        def accumulate(name: str, terms: Sequence[Value]) -> tuple[Value, Value]:
            """The sum so far, this clock's terms included, and whether that is whole."""
            # One register could not reach every sum. Its feedback keeps synthesis from sharing it.
            restarts = Signal(name=f"{name}_restarts", reset_less=True)
            total = Signal(bits, name=name, reset_less=True)
            grown = (total + _tree(m, terms, name))[:bits]
            m.d.sync += [restarts.eq(soon & ~restarts), total.eq(Mux(restarts, 0, grown))]
            return grown, restarts

        sums = [accumulate(f"sum{at}", terms) for at, terms in enumerate(products)]
        waited = [delayed(m, each, self._to_products, "input") for each in taken]
        offset = Signal(bits, reset_less=True)
        inputs, is_whole = accumulate("inputs", waited)
        with m.If(is_whole):
            m.d.sync += offset.eq(~(inputs << network.weight_bits - 1))

        at_once = len(sums) // DRAIN_CLOCKS
        queue = [Signal(bits, name=f"queued{at}", reset_less=True) for at in range(len(sums))]
        for at, (place, (total, is_whole)) in enumerate(zip(queue, sums, strict=True)):
            behind = queue[at + at_once : at + at_once + 1]
            m.d.sync += place.eq(Mux(is_whole, total, behind[0]) if behind else total)
        return [(total + offset + 1)[:bits].as_signed() for total in queue[:at_once]]

    def _weights(self, m: Module) -> Value:
        program, bits = self._program, self._program.plan.network.weight_bits
        rows, lanes, _ = program.weights.shape
        words = _packed(program.weights.reshape(rows, -1) + (1 << bits - 1), bits)
        m.submodules.weights = rom = Ram(lanes * self._half * bits, rows, words, writable=False)
        first = [CLOCKS_PER_TERM * each for each in program.first_terms[:-1]]
        row = Signal.like(rom.r_addr, reset_less=True)
        restarts = self.ends_cell | ~self.running
        m.d.sync += row.eq(Mux(restarts, per_layer(m, self.layer, "first_row", first), row + 1))
        m.d.comb += rom.r_addr.eq(row)
        return delayed(m, rom.r_data, self.lead - Ram.latency, "weights")

    def _products(
        self, m: Module, inputs: list[Value], weights: Value, in_logic: Iterator[bool]
    ) -> list[list[Value]]:
        """Indexed by the group's channel, and then by input."""
        plan, bits = self._program.plan, self._program.plan.network.weight_bits
        found: list[list[Value]] = [[] for _ in range(plan.group)]
        for pair, at in product(range(plan.group // 2), range(self._half)):
            multiplier = DualMultiplier(self._bits, bits, next(in_logic), self._to_products)
            m.submodules += multiplier
            m.d.comb += multiplier.a.eq(inputs[at])
            for side, lane in enumerate((2 * pair, 2 * pair + 1)):
                m.d.comb += multiplier.w[side].eq(weights.word_select(lane * self._half + at, bits))
                found[lane].append(multiplier.p[side])
        return found

    def _shifts(self, m: Module) -> dict[int, Value]:
        """For each shift that a layer uses, a bit that is high during those layers."""
        shifts = [layer.shift for layer in self._program.plan.network.layers]
        return {
            shift: per_layer(m, self.layer, f"shift{shift}", [each == shift for each in shifts])
            for shift in sorted(set(shifts))
        }

    def _biases(self, m: Module) -> list[Value]:
        """The biases of the channels that are draining, timed to meet their shifted sums."""
        biases = self._program.biases
        shape = shape_for([int(biases.min()), int(biases.max())])
        words = _packed(biases, shape.width)
        m.submodules.biases = rom = Ram(
            shape.width * biases.shape[1], len(words), words, writable=False
        )
        clocks = self.lead + self._to_sums
        starts = delayed(m, self.ends_group, clocks, "ends_group")
        ends_cell = delayed(m, self.ends_cell | ~self.running, clocks, "ends_cell")
        first = per_layer(m, self.layer, "first_group", self._program.first_groups[:-1])
        coming, group = (Signal(range(len(words) // DRAIN_CLOCKS), reset_less=True) for _ in "ab")
        clock = Signal(range(DRAIN_CLOCKS), reset_less=True)
        m.d.sync += coming.eq(Mux(ends_cell, first, coming + starts))
        m.d.sync += [clock.eq(Mux(starts, 0, clock + 1)), group.eq(Mux(starts, coming, group))]
        m.d.comb += rom.r_addr.eq(Cat(clock, group))
        found = [rom.r_data.word_select(at, shape.width) for at in range(biases.shape[1])]
        return [each.as_signed() if shape.signed else each for each in found]

    def _activation(self, m: Module, total: Value, shifts: dict[int, Value], bias: Value) -> Value:
        total = delayed(m, total, 1, "total")
        shifted = Value.cast(0)
        for shift, chosen in shifts.items():
            shifted |= total.shift_right(shift) & chosen.as_signed()
        biased = delayed(m, delayed(m, shifted, 1, "shifted") + bias, 1, "biased")
        too_high = biased[self._bits : -1].any().as_signed()
        clamped = (biased | too_high) & ~biased[-1].as_signed()
        return delayed(m, (clamped | Const(0, self._bits))[: self._bits], 1, "activation")


def _tree(m: Module, terms: Sequence[Value], name: str) -> Value:
    while len(terms) > 1:
        pairs = zip(terms[::2], terms[1::2], strict=True)
        terms = [delayed(m, a + b, 1, f"{name}_part") for a, b in pairs]
    return terms[0]


def _packed(rows: np.ndarray, bits: int) -> list[int]:
    """Each row as one word, with its first number in the lowest bits."""
    digits = (rows[..., None] >> np.arange(bits) & 1).astype(np.uint8).reshape(len(rows), -1)
    return [int.from_bytes(each, "little") for each in np.packbits(digits, 1, bitorder="little")]
