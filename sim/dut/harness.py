"""The Verilog around a user's module, which gives every simulator the same ports."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..simulator import Columns
from .mapping import Bits, Mapping
from .module import Port

WORD = 32


class Harness:
    """The module's inputs, and its outputs, lie side by side in words of 32 bits.

    An input comes from the words `beatN`, which move on with each pixel, or from `pinN`, which do
    with each clock. Only `clk`, `i_valid` and `i_ready` are wired by role, so that another
    packing or polarity needs no new build.
    """

    def __init__(self, ports: Sequence[Port], mapping: Mapping) -> None:
        self._roles = mapping.roles
        self._clock = mapping.roles["clk"][0].port if "clk" in mapping.roles else None
        self._ports = [p for p in ports if p.direction != "inout" and p != self._clock]
        self._starts, self._ends = {}, {"input": 0, "output": 0}
        for port in self._ports:
            self._starts[port] = self._ends[port.direction]
            self._ends[port.direction] += port.width
        self._beat_bits = sum(
            (1 << bits.width) - 1 << self._at(bits)
            for role in mapping.beat_roles
            for bits in mapping.roles[role]
        )
        self.pins, self.beats, self.words = (
            [f"{name}{at}" for at in range(-(-self._ends[side] // WORD))]
            for name, side in (("pin", "input"), ("beat", "input"), ("out", "output"))
        )
        word = range(WORD)
        self.inputs = {"i_valid": range(1)} | dict.fromkeys(self.pins + self.beats, word)
        self.outputs = {"i_ready": range(1)} | dict.fromkeys(self.words, word)

    def verilog(self, module: str) -> str:
        """`module` is the instance's type, with any parameters."""
        ports = [
            f"{side} wire [{len(bits) - 1}:0] {name}"
            for side, named in (("input", self.inputs), ("output", self.outputs))
            for name, bits in named.items()
        ]
        pins, beats, words = (
            "{" + ", ".join(each[::-1]) + "}" for each in (self.pins, self.beats, self.words)
        )
        width, outputs = len(self.pins) * WORD, self._ends["output"]
        valid = "".join(f" | i_valid << {self._at(b)}" for b in self._roles.get("i_valid", ()))
        ready = "".join(f"outputs[{self._at(b)}]" for b in self._roles.get("i_ready", ()))
        wires = [
            f".\\{port.name} ({port.direction}s[{self._starts[port]} +: {port.width}])"
            for port in self._ports
        ]
        clock = [f".\\{self._clock.name} (clk)"] if self._clock else []
        return (
            f"module skingate_harness (input wire clk, {', '.join(ports)});\n"
            f"  wire [{width - 1}:0] inputs =\n"
            f"    {pins} | {beats} & {width}'h{self._beat_bits:x}{valid};\n"
            f"  wire [{outputs - 1}:0] outputs;\n"
            f"  assign {words} = outputs;\n"
            f"  assign i_ready = {ready or 1};\n"
            f"  {module} dut ({', '.join(clock + wires)});\n"
            "endmodule\n"
        )

    def pack(
        self, names: Sequence[str], count: int, values: Iterable[tuple[Bits, np.ndarray | int]]
    ) -> Columns:
        """The words `names`, `count` rows long, with each value in its bits."""
        words = {name: np.zeros(count, np.uint32) for name in names}
        for bits, value in values:
            value = value ^ 1 if bits.inverted else value
            for word, shift in self._places(bits):
                if isinstance(value, int):
                    part = (value << WORD + shift >> WORD) % 2**WORD
                    words[names[word]] |= np.uint32(part)
                else:
                    wide = value.astype(np.uint32)
                    words[names[word]] |= wide << shift if shift >= 0 else wide >> -shift
        return words

    def unpack(self, words: Sequence[np.ndarray], bits: Bits) -> np.ndarray:
        """The value of at most 32 bits, in each row."""
        first, *rest = (
            words[word] >> shift if shift >= 0 else words[word] << -shift
            for word, shift in self._places(bits)
        )
        return (first | rest[0] if rest else first) & np.uint32((1 << bits.width) - 1)

    def driven(self, pins: Columns, beats: Columns, valid: np.ndarray) -> list[np.ndarray]:
        """The words that the module saw, given the beat on offer at each clock."""
        inverse = (1 - valid) * np.uint32(2**WORD - 1)
        words = self.pack(
            self.pins, len(valid), ((b, valid) for b in self._roles.get("i_valid", ()))
        )
        return [
            words[pin]
            | pins[pin]
            | (beats[beat] ^ inverse) & (self._beat_bits >> at * WORD) % 2**WORD
            for at, (pin, beat) in enumerate(zip(self.pins, self.beats, strict=True))
        ]

    def _at(self, bits: Bits) -> int:
        return self._starts[bits.port] + bits.low

    def _places(self, bits: Bits) -> list[tuple[int, int]]:
        """Each word that holds some of the bits, and where in it the lowest would lie."""
        at = self._at(bits)
        words = range(at // WORD, (at + bits.width - 1) // WORD + 1)
        return [(word, at - word * WORD) for word in words]
