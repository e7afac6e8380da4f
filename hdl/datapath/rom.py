# amaranth: UnusedElaboratable=no
"""Small tables, in pipelined logic."""

from collections.abc import Sequence
from functools import reduce
from operator import and_, or_

from amaranth import Const, Module, Mux, Value
from amaranth.lib.memory import Memory

from .node import Node, constant, low_bits, shared, shift_right

_LEAF_BITS = 4  # one LUT a bit
_LONE_LEAF_BITS = 5  # two levels of LUTs, which is worth it where it saves a clock
_CHOICE_BITS = 2


class _Leaf(Node):
    """A ROM of one or two levels of LUTs.

    Yosys turns a multiplexer in front of a flip-flop into a set or reset, which is slow and packs
    badly. So the words are stored XORed with an address bit, and an XOR comes last.
    """

    def build(self, m: Module, *inputs: Value) -> Value:
        (index,) = inputs
        varying = reduce(or_, self.meaning) & ~self.ones & (1 << self.width) - 1
        varying *= len(self.meaning) >= 1 << _LEAF_BITS  # a smaller one gains nothing
        words = [
            word % (1 << self.width) ^ varying * (at >> len(index) - 1)
            for at, word in enumerate(self.meaning)
        ]
        table = Memory(shape=self.width, depth=len(words), init=words, attrs={"rom_style": "logic"})
        m.submodules += table
        port = table.read_port(domain="comb")
        m.d.comb += port.addr.eq(index)
        return port.data ^ Mux(index[-1], varying, 0)


def roms(address: Node, *tables: Sequence[int]) -> list[Node]:
    """A `rom` of each table."""
    return [rom(address, tuple(each)) for each in tables]


@shared
def rom(address: Node, words: tuple[int, ...]) -> Node:
    """words[address - address.lo]."""
    bits = (len(words) - 1).bit_length()
    # So many low bits tell all addresses apart, which saves subtracting the first.
    slots: list[int | None] = [None] * (1 << bits)
    for value, word in zip(address.values, words, strict=True):
        slots[value % len(slots)] = word
    leaf_bits = bits if bits <= _LONE_LEAF_BITS else _LEAF_BITS
    size = 1 << leaf_bits
    index = low_bits(address, leaf_bits)
    level = [_leaf(index, slots[at : at + size]) for at in range(0, len(slots), size)]
    for at in range(leaf_bits, bits, _CHOICE_BITS):
        choice = low_bits(shift_right(address, at), _CHOICE_BITS)
        size = 1 << _CHOICE_BITS
        level = [
            _choose(choice, level[start : start + size]) for start in range(0, len(level), size)
        ]
    assert level[0] is not None
    return level[0]


def _leaf(index: Node, slots: Sequence[int | None]) -> Node | None:
    used = [word for word in slots if word is not None]
    if len(set(used)) <= 1:
        return constant(used[0]) if used else None
    # A free slot copies its twin in the other half, which lets that address bit drop out.
    twins = (slots[at ^ len(slots) >> 1] if word is None else word for at, word in enumerate(slots))
    words = [used[0] if word is None else word for word in twins]
    ones = reduce(and_, used)
    return _Leaf("table", Value.cast, (index,), min(used), max(used), ones=ones, meaning=words)


def _choose(choice: Node, options: Sequence[Node | None]) -> Node | None:
    used = list(dict.fromkeys(option for option in options if option))
    if len(used) <= 1:
        return used[0] if used else None

    def logic(select: Value, *values: Value) -> Value:
        level = [option and values[used.index(option)] for option in options]
        for at in range(len(options).bit_length() - 1):
            bit = select[at] if at < len(select) else Const(0)
            pairs = zip(level[::2], level[1::2], strict=True)
            level = [b if a is None else a if b is None else _gate_mux(bit, b, a) for a, b in pairs]
        return level[0]

    lo, hi = min(each.lo for each in used), max(each.hi for each in used)
    ones = reduce(and_, (each.ones for each in used))
    return Node("table", logic, (choice, *used), lo, hi, ones=ones)


def _gate_mux(bit: Value, ones: Value, zeros: Value) -> Value:
    """A multiplexer as gates, for the reason that _Leaf gives."""
    return zeros ^ (zeros ^ ones) & bit.as_signed()
