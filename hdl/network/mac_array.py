# amaranth: UnusedElaboratable=no
"""The multiply-accumulate array that all layers share, with its shift, bias and clamp."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from amaranth import Cat, Const, Module, Mux, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..family import primitives_for
from ..flops import delayed
from ..multiplier import DualMultiplier
from ..ram import Ram
from .layer_sequencer import per_layer, shape_for
from .plan import CLOCKS_PER_TERM
from .program import DRAIN_CLOCKS, Program

_TO_ACTIVATION = 4  # clocks from a sum to its activation


class MacArray(wiring.Component):
    """Computes a group of output channels, which is two words of activations.

    It takes half a word of `inputs` a clock, for the one-hot `layer`. `running`, `ends_group` and
    `ends_cell` come `lead` clocks ahead of their inputs, and the two ends mark a term's second
    half. `latency` clocks after a group's last inputs, `word` holds its first word, and 4 clocks
    later its second.

    Weights are stored with an offset that makes them unsigned, so that two products can share a DSP
    with no borrow between them. One more accumulator sums the inputs, to subtract the offset again.
    """

    lead = Ram.latency

    def __init__(self, program: Program) -> None:
        self._program, network = program, program.plan.network
        self._bits, self._half = network.activation_bits, network.word // CLOCKS_PER_TERM
        self._to_sums = DualMultiplier.latency + exact_log2(self._half)
        self.latency = self._to_sums + 1 + _TO_ACTIVATION + DRAIN_CLOCKS // 2
        super().__init__(
            {
                "layer": In(len(network.layers)),
                "running": In(1),
                "ends_group": In(1),
                "ends_cell": In(1),
                "inputs": In(self._bits).array(self._half),
                "word": Out(self._bits * network.word),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m, network = Module(), self._program.plan.network
        clocks = self.lead + self._to_sums
        ends = delayed(m, self.ends_group, clocks, "ends_group")
        clears = delayed(m, self.ends_group | ~self.running, clocks, "clears")
        shape = Shape.cast(self._program.sum_range)

        def accumulate(name: str, terms: Sequence[Value]) -> Value:
            """The sum so far, this clock's terms included."""
            total = Signal(shape.width, name=name, reset_less=True)
            grown = (total + _tree(m, terms, name))[: shape.width]
            m.d.sync += total.eq(Mux(clears, 0, grown))
            return grown

        lanes = self._products(m, platform)
        sums = [accumulate(f"sum{at}", terms) for at, terms in enumerate(lanes)]
        waited = [delayed(m, each, DualMultiplier.latency, "input") for each in self.inputs]
        offset = Signal(shape.width, reset_less=True)
        inputs = accumulate("inputs", waited)
        with m.If(ends):
            m.d.sync += offset.eq(~(inputs << network.weight_bits - 1))

        at_once = len(sums) // DRAIN_CLOCKS
        queue = [
            Signal(shape.width, name=f"queued{at}", reset_less=True) for at in range(len(sums))
        ]
        for at, (place, total) in enumerate(zip(queue, sums, strict=True)):
            behind = queue[at + at_once : at + at_once + 1]
            m.d.sync += place.eq(Mux(ends, total, behind[0]) if behind else total)
        shifts, biases = self._shifts(m), self._biases(m)
        leaving = (
            self._activation(m, (total + offset + 1)[: shape.width].as_signed(), shifts, bias)
            for total, bias in zip(queue, biases, strict=False)
        )
        word = Signal.like(self.word, reset_less=True)
        m.d.sync += word.eq(Cat(word[at_once * self._bits :], *leaving))
        m.d.comb += self.word.eq(word)
        return m

    def _products(self, m: Module, platform: Any) -> list[list[Value]]:
        """The products, indexed by the group's channel and then by input."""
        program, bits = self._program, self._program.plan.network.weight_bits
        rows, lanes, _ = program.weights.shape
        words = _packed(program.weights.reshape(rows, -1) + (1 << bits - 1), bits)
        m.submodules.weights = rom = Ram(lanes * self._half * bits, rows, words, writable=False)
        first = [CLOCKS_PER_TERM * each for each in program.first_terms[:-1]]
        row = Signal.like(rom.r_addr, reset_less=True)
        restarts = self.ends_cell | ~self.running
        m.d.sync += row.eq(Mux(restarts, per_layer(m, self.layer, "first_row", first), row + 1))
        m.d.comb += rom.r_addr.eq(row)

        found: list[list[Value]] = [[] for _ in range(lanes)]
        dsps = family.dsps if (family := primitives_for(platform)) else 0
        for number in range(lanes // 2 * self._half):
            pair, at = divmod(number, self._half)
            products = DualMultiplier(self._bits, bits, in_logic=number >= dsps)
            m.submodules[f"products{number}"] = products
            m.d.comb += products.a.eq(self.inputs[at])
            for side, lane in enumerate((2 * pair, 2 * pair + 1)):
                m.d.comb += products.w[side].eq(
                    rom.r_data.word_select(lane * self._half + at, bits)
                )
                found[lane].append(products.p[side])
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
