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


def region_items(m: Module, size: tuple[int, int], record: Any) -> list[Value]:
    """The region's item and, if the record has any, that of its details."""
    kinds = {records.REGION_TAG: records.region_bits, records.DETAILS_TAG: records.details_bits}
    return [
        _item(m, bits(size), tag=tag, **fields)
        for tag, bits in kinds.items()
        if (fields := {name: record[name] for name, _ in record.shape() if name in bits(size)})
    ]


def status_item(m: Module, **fields: Any) -> Value:
    return _item(m, records.STATUS, tag=records.STATUS_TAG, **fields)


def _item(m: Module, widths: Mapping[str, int], **fields: Any) -> Value:
    item = Signal(data.StructLayout(widths))
    m.d.comb += [item[name].eq(value) for name, value in fields.items()]
    return item.as_value()
