# amaranth: UnusedElaboratable=no
"""Large tables, in block RAM."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from amaranth import Cat, Const, Module, Value

from ..ram import Ram
from .node import Node, constant, low_bits
from .rom import roms

_FEWEST_WORDS = 200  # smaller tables are logic


class _Read(Node):
    def build(self, m: Module, *inputs: Value) -> Value:
        words, writer = self.meaning
        ram = Ram(self.width, len(words), words, writable=writer is not None)
        m.submodules += ram
        m.d.comb += ram.r_addr.eq(inputs[0])
        if writer is not None:
            m.d.comb += [ram.w_en.eq(writer.w_en), ram.w_addr.eq(writer.w_addr)]
            m.d.comb += ram.w_data.eq(writer.w_data)
        return ram.r_data


def ram_read(address: Node, words: list[int], bits: int, writer: Any = None) -> Node:
    """words[address], after a `Ram`'s latency and a register behind its blocks' multiplexer.

    A `writer` drives the RAM's write port, with signals of the same names.
    """
    top, clocks = (1 << bits) - 1, Ram.latency + 1
    return _Read("entry", Cat, (address,), 0, top, clocks, meaning=(words, writer))


def block_roms(address: Node, *tables: Sequence[int]) -> list[Node]:
    """As `roms`, side by side in one RAM."""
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
    words = sum(column << at for at, column in enumerate(columns))
    word = ram_read(low_bits(address, bits), [*map(int, np.asarray(words))], len(columns))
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
