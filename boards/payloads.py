"""The gateware's side of `pixel_words` and `records`."""

from collections.abc import Mapping
from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import data

from ..golden.pixels import INPUTS
from . import records


def pixel_word(beat: Any, input: str) -> Value:
    """A beat's fields as one number, which can also be assigned."""
    return Cat(beat[name] for name in reversed(INPUTS[input]))


def record_fields(record: data.StructLayout) -> list[str]:
    return [name for name in record.members if name != "last"]


def region_item(m: Module, size: tuple[int, int], record: Any) -> Value:
    fields = {name: record[name] for name in record_fields(record.shape())}
    return _item(m, records.region_bits(size), tag=records.REGION_TAG, **fields)


def status_item(m: Module, **fields: Any) -> Value:
    return _item(m, records.STATUS, tag=records.STATUS_TAG, **fields)


def _item(m: Module, widths: Mapping[str, int], **fields: Any) -> Value:
    item = Signal(data.StructLayout(widths))
    m.d.comb += [item[name].eq(value) for name, value in fields.items()]
    return item.as_value()
