"""Beats as values on an exported module's ports, with golden's answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..golden import Pipeline
from ..golden.pixels import INPUTS
from ..hdl import Options
from ..hdl.interfaces.axis import pixel_layout
from ..hdl.streams import Fields
from ..sim.traffic import Traffic

Row = dict[str, Any]  # by port, the marks first: one beat's ints, or arrays of them for many


@dataclass(frozen=True)
class Vector:
    """One beat. `ignored` has ones on the bits that may be anything.

    Stages need `pause` idle clocks after it.
    """

    sent: Row
    expected: Row
    ignored: Row
    pause: int = 0


def vectors(pipeline: Pipeline, options: Options, traffic: Traffic, count: int) -> list[Vector]:
    """Those of the first `count` beats."""
    if options.interface == "video":
        traffic.drop_marks()
    elif options.max_size:
        traffic.add_sizes()
    zeroes_spare_lanes = options.size or options.max_size
    ignored = {port: ~column for port, column in traffic.cares.items() if not zeroes_spare_lanes}

    def vector(at: int) -> Vector:
        sent, expected, loose = (
            {port: int(column[at]) for port, column in columns.items()}
            for columns in (traffic.beats, traffic.expects, ignored)
        )
        if options.interface == "axis":
            sent = _packed(sent, "i", "s_axis", INPUTS[pipeline.input], options.lanes)
        return Vector(sent, _given(expected, traffic, options), _given(loose, traffic, options))

    return list(map(vector, range(count)))


def answers(options: Options, traffic: Traffic, beats: slice) -> Row:
    """Golden's answers to many beats, as arrays of ints of any width."""
    columns = {port: column[beats].astype(object) for port, column in traffic.expects.items()}
    return _given(columns, traffic, options)


def concatenated(row: Row, widths: Mapping[str, int]) -> Any:
    """The ports in `widths` as one number, the first highest."""
    value = 0
    for port, bits in widths.items():
        value = value << bits | row.get(port, 0) & (1 << bits) - 1
    return value


def _given(row: Row, traffic: Traffic, options: Options) -> Row:
    if options.interface != "axis":
        return row
    return _packed(row, "o", "m_axis", traffic.fields, options.lanes)


def _packed(row: Row, stream: str, bus: str, fields: Fields, lanes: int) -> Row:
    rest, data = dict(row), 0
    values = {name: rest.pop(f"{stream}_{name}", 0) for name in fields}
    for lane in reversed(range(lanes)):
        for name, bits in reversed(pixel_layout(fields).items()):
            value = values[name] >> lane * fields[name] & (1 << fields[name]) - 1
            data = data << bits | (255 * value if name == "skin" else value)
    marks = {f"{stream}_first": f"{bus}_tuser", f"{stream}_last": f"{bus}_tlast"}
    return {marks.get(port, port): value for port, value in rest.items()} | {f"{bus}_tdata": data}
