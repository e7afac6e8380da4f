"""A table's part of a model file. The entries are deflated, and written in base64."""

from dataclasses import asdict
from typing import Any

from ..golden import Axis, Table
from ..golden.colour import CHANNELS
from ..golden.table import MAX_ADDRESS_BITS
from .section import Section, packed


def read_table(table: Section) -> Table:
    table.allow("score_bits", "axes", "entries")
    axes = tuple(read_axis(each) for each in table.sections("axes", len(CHANNELS)))
    entries = table.unpacked("entries", 1 << MAX_ADDRESS_BITS)
    return Table(axes, table.value("score_bits", int), entries)


def table_keys(table: Table) -> dict[str, Any]:
    return {
        "score_bits": table.score_bits,
        "axes": [asdict(axis) for axis in table.axes],
        "entries": packed(table.entries),
    }


def read_axis(axis: Section) -> Axis:
    axis.allow("channel", "bins", "step", "start")
    sizes = axis.value("bins", int), axis.value("step", int), axis.value("start", int, 0)
    return Axis(axis.value("channel", str), *sizes)
