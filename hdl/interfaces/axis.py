"""AXI4-Stream Video, packed as AMD's UG934 says."""

from collections.abc import Iterator
from typing import Any

from amaranth import Module, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..streams import Fields, fields_of


def pixel_layout(fields: Fields) -> dict[str, int]:
    """The bits that each field takes in `tdata`, the lowest first. The mask fills a byte."""
    order = [*"gbr", *fields] if "r" in fields else fields
    return {name: 8 if name == "skin" else fields[name] for name in order}


def _signature(fields: Fields, lanes: int) -> wiring.Signature:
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


def _pack(m: Module, plain: Any, bus: Any, fields: Fields, lanes: int) -> None:
    for packed, field in _places(bus, plain, fields, lanes):
        m.d.comb += packed.eq(field.replicate(len(packed) // len(field)))
    m.d.comb += plain.ready.eq(bus.tready)


def _unpack(m: Module, bus: Any, plain: Any, fields: Fields, lanes: int) -> None:
    m.d.comb += [field.eq(packed) for packed, field in _places(bus, plain, fields, lanes)]
    m.d.comb += bus.tready.eq(plain.ready)


class AxisVideo(wiring.Component):
    """The streams of `inner` as `s_axis` and `m_axis`. It is only wires: the timing is `inner`'s.

    If `inner` takes a frame's size, that comes on `i_width` and `i_height`, beside `tuser`.
    """

    def __init__(self, inner: wiring.Component, taken: Fields, given: Fields, lanes: int) -> None:
        self.inner, self.taken, self.given, self.lanes = inner, taken, given, lanes
        self.latency, self.window = inner.latency, inner.window
        self.sides = {k: n for k, n in fields_of(inner.i).items() if k in ("width", "height")}
        buses = {"s_axis": In(_signature(taken, lanes)), "m_axis": Out(_signature(given, lanes))}
        if hasattr(inner, "r"):
            buses["r"] = inner.signature.members["r"]
        super().__init__(buses | {f"i_{side}": In(bits) for side, bits in self.sides.items()})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.u = inner = self.inner
        _unpack(m, self.s_axis, inner.i, self.taken, self.lanes)
        _pack(m, inner.o, self.m_axis, self.given, self.lanes)
        if hasattr(inner, "r"):
            wiring.connect(m, inner.r, wiring.flipped(self.r))
        m.d.comb += [inner.i.p[side].eq(getattr(self, f"i_{side}")) for side in self.sides]
        return m


class PlainStreams(wiring.Component):
    """An `AxisVideo` behind the streams `i` and `o` again, for the harness. It is only wires."""

    def __init__(self, axis: AxisVideo) -> None:
        self._axis, self.latency, self.window = axis, axis.latency, axis.window
        self.inner = axis.inner
        super().__init__(axis.inner.signature)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.u = axis = self._axis
        _pack(m, self.i, axis.s_axis, axis.taken, axis.lanes)
        _unpack(m, axis.m_axis, self.o, axis.given, axis.lanes)
        if hasattr(axis, "r"):
            wiring.connect(m, axis.r, wiring.flipped(self.r))
        m.d.comb += [getattr(axis, f"i_{side}").eq(self.i.p[side]) for side in axis.sides]
        return m
