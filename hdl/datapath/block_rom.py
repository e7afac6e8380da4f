# amaranth: UnusedElaboratable=no
"""Large tables, side by side in block RAM."""

from collections.abc import Sequence

import numpy as np
from amaranth import Cat, Const, Module, Value

from ...support.families import ICE40
from ..ram import Ram
from .node import Node, constant, low_bits
from .rom import roms

_FEWEST_WORDS = 200  # smaller tables are logic


class _Read(Node):
    def build(self, m: Module, *inputs: Value) -> Value:
        words = Ram(self.width, len(self.meaning), self.meaning, writable=False)
        m.submodules += words
        m.d.comb += words.r_addr.eq(inputs[0])
        return words.r_data


def block_roms(address: Node, *tables: Sequence[int]) -> list[Node]:
    """As `roms`."""
    if len(address.values) < _FEWEST_WORDS:
        return roms(address, *tables)
    bits = (len(address.values) - 1).bit_length()
    places = (np.arange(1 << bits) - address.lo) % (1 << bits)
    varying = [_varying_bits(each) for each in tables]
    columns = [
        np.array(table, object).take(places, mode="clip") >> bit & 1
        for table, own in zip(tables, varying, strict=True)
        for bit in own
    ]
    if not columns:
        return [constant(each[0]) for each in tables]
    # Yosys 0.71 loses the contents of an iCE40 block that is not full, so a column repeats.
    columns += columns[:1] * (-len(columns) % max(2, ICE40.block_kbits * 1024 >> bits))
    words = sum(column << at for at, column in enumerate(columns))
    inputs, top = (low_bits(address, bits),), (1 << len(columns)) - 1
    word = _Read(
        "stored", Cat, inputs, 0, top, Ram.latency + 1, meaning=[*map(int, np.asarray(words))]
    )
    starts = np.cumsum([0, *map(len, varying)]).tolist()
    return [_field(word, *each) for each in zip(tables, varying, starts, strict=False)]


def _varying_bits(table: Sequence[int]) -> list[int]:
    width = max(max(table), ~min(table)).bit_length() + (min(table) < 0)
    return [bit for bit in range(width) if any((each ^ table[0]) >> bit & 1 for each in table)]


def _field(word: Node, table: Sequence[int], varying: list[int], start: int) -> Node:
    def unpack(stored: Value) -> Value:
        found = dict(zip(varying, stored[start:], strict=False))
        return Cat(found.get(bit, Const(table[0] >> bit & 1, 1)) for bit in range(node.width))

    node = Node("entry", unpack, (word,), min(table), max(table), clocks=0)
    return node
