# amaranth: UnusedElaboratable=no
"""The table engine: channels become an address, and a RAM holds the scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from amaranth import Cat, Const, Module, Value
from amaranth.utils import ceil_log2

from ...golden import Axis, Table
from ...support.families import ICE40
from ..datapath import Node, Sum, clamp
from ..datapath.node import narrowed
from ..ram import Ram
from ..tuning.table_loader import TableLoader
from .colour import Colour


class _RamRead(Node):
    def build(self, m: Module, *inputs: Value) -> Value:
        words, loader = self.meaning
        parts, low = [], 0
        # Yosys 0.71 loses the contents of an iCE40 block that is not full. So each RAM's width is
        # a power of two, and a small one repeats itself, under copies of its own address bits.
        for width in (bits for bits in (8, 4, 2, 1) if self.width & bits):
            depth = max(1 << len(inputs[0]), ICE40.block_kbits * 1024 // width)
            init = np.resize(words >> low & (1 << width) - 1, depth).tolist()
            ram = Ram(width, depth, init, writable=loader is not None)
            m.submodules += ram
            m.d.comb += ram.r_addr.eq(_repeated(inputs[0], len(ram.r_addr)))
            if loader is not None:
                address = _repeated(loader.w_addr, len(ram.w_addr))
                m.d.comb += [ram.w_en.eq(loader.w_en), ram.w_addr.eq(address)]
                m.d.comb += ram.w_data.eq(loader.w_data[low:])
            parts.append(ram.r_data)
            low += width
        return Cat(parts)


def _repeated(value: Value, bits: int) -> Value:
    return value.replicate(-(-bits // len(value)))[:bits]


def table_mask(table: Table, colour: Colour, threshold: int) -> Node:
    """With a fixed threshold, the RAM needs only one bit a cell."""
    return _read(_address(table.axes, colour), (table.scores >= threshold).view(np.uint8), 1, None)


def table_level(table: Table, colour: Colour) -> Node:
    """An entry as it is stored. A width that is a power of two keeps it in one RAM."""
    bits = 1 << ceil_log2(table.score_bits)
    entry = _read(_address(table.axes, colour), table.levels, bits, None)
    return narrowed(entry, 0, (1 << table.score_bits) - 1)


def table_score(
    table: Table, colour: Colour, loader: TableLoader | None, bank: Node | None
) -> Node:
    """With a `loader`, the RAM holds two tables, of which `bank` picks one."""
    level = _read(_address(table.axes, colour, bank), table.levels, table.score_bits, loader)
    return Node("score", lambda bits: bits.replicate(8)[-8:], (level,), 0, 255, clocks=0)


def _read(address: Node, words: np.ndarray, bits: int, loader: Any) -> Node:
    """A table's entry, after the RAM's latency and a register behind its blocks' multiplexer."""
    top = (1 << bits) - 1
    return _RamRead("entry", Cat, (address,), 0, top, Ram.latency + 1, meaning=(words, loader))


def _address(axes: Sequence[Axis], colour: Colour, bank: Node | None = None) -> Node:
    parts = [axis_bin(axis, colour[axis.channel]) for axis in reversed(axes)] + [bank] * bool(bank)
    widths = [axis.bits for axis in reversed(axes)] + [1] * bool(bank)

    def join(*values: Value) -> Value:
        padded = (Cat(value, Const(0, 8)) for value in values)
        return Cat(value[:width] for value, width in zip(padded, widths, strict=True))

    return Node("address", join, tuple(filter(None, parts)), 0, (1 << sum(widths)) - 1)


def axis_bin(axis: Axis, channel: Sum) -> Node:
    offset = Sum.of((channel - axis.start).node())
    return clamp((offset / axis.step).floor(), 0, axis.bins - 1).node()
