# amaranth: UnusedElaboratable=no
"""The table engine: channels become an address, and a RAM holds the scores."""

from collections.abc import Sequence

import numpy as np
from amaranth import Cat, Const, Value

from ...golden import Axis, Table
from ..datapath import Node, Sum, clamp, ram_read
from ..tuning.table_loader import TableLoader
from .colour import Colour


def table_mask(table: Table, colour: Colour, threshold: int) -> Node:
    """With a fixed threshold, the RAM needs only one bit a cell."""
    is_skin = (table.scores >= threshold).view(np.uint8)
    return ram_read(_address(table.axes, colour), is_skin.tolist(), 1)


def table_level(table: Table, colour: Colour) -> Node:
    """An entry as it is stored."""
    return ram_read(_address(table.axes, colour), table.levels.tolist(), table.score_bits)


def table_score(
    table: Table, colour: Colour, loader: TableLoader | None, bank: Node | None
) -> Node:
    """With a `loader`, the RAM holds two tables, of which `bank` picks one."""
    levels = table.levels.tolist() * (2 if bank else 1)
    level = ram_read(_address(table.axes, colour, bank), levels, table.score_bits, loader)
    return Node("score", lambda bits: bits.replicate(8)[-8:], (level,), 0, 255, clocks=0)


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
