"""AXI4-Stream Video, packed as AMD's UG934 says."""

from collections.abc import Iterator
from typing import Any

from amaranth import Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..streams import Fields


def pixel_layout(fields: Fields) -> dict[str, int]:
    """The bits that each field takes in `tdata`, the lowest first. The mask fills a byte."""
    order = [*"gbr", *fields] if "r" in fields else fields
    return {name: 8 if name == "skin" else fields[name] for name in order}


def axis_bus(fields: Fields, lanes: int) -> wiring.Signature:
    bits = lanes * sum(pixel_layout(fields).values())
    marks = {"tvalid": Out(1), "tready": In(1), "tuser": Out(1), "tlast": Out(1)}
    return wiring.Signature({"tdata": Out(bits), **marks})


def _places(bus: Any, plain: Any, fields: Fields, lanes: int) -> Iterator[tuple[Value, Value]]:
    """Each part of a bus that travels with the data, beside its part of a plain stream."""
    yield from [(bus.tvalid, plain.valid), (bus.tuser, plain.p.first), (bus.tlast, plain.p.last)]
    at = 0
    for lane in range(lanes):
        for name, bits in pixel_layout(fields).items():
            yield bus.tdata[at : at + bits], plain.p[name].word_select(lane, fields[name])
            at += bits


def pack(m: Module, plain: Any, bus: Any, fields: Fields, lanes: int) -> None:
    """Drive `bus` from the stream `plain`, with wires only."""
    for packed, field in _places(bus, plain, fields, lanes):
        m.d.comb += packed.eq(field.replicate(len(packed) // len(field)))
    m.d.comb += plain.ready.eq(bus.tready)


def unpack(m: Module, bus: Any, plain: Any, fields: Fields, lanes: int) -> None:
    """Drive the stream `plain` from `bus`, with wires only."""
    m.d.comb += [field.eq(packed) for packed, field in _places(bus, plain, fields, lanes)]
    m.d.comb += bus.tready.eq(plain.ready)
