"""The beats that travel between components. A beat is what a stream carries in one clock."""

from collections.abc import Iterable, Mapping
from typing import Any

from amaranth import Module
from amaranth.lib import data, stream, wiring

Fields = Mapping[str, int]  # names and their bits

MARKS: Fields = {"first": 1, "last": 1}  # on a frame's first beat, and on each line's last


def frame_marks(lanes: int) -> Fields:
    """The marks that stages need.

    Their beats come in whole lines of at least 4 clocks, and those in whole frames. Flush lines may
    follow a frame, to push its last lines out of the line buffers.

    - `real`: the line belongs to a frame. A flush line's pixels mean nothing.
    - `top`: the line is a frame's first, or a flush line.
    - `end`: a frame's last beat.
    - `padding`: a bit for each lane that lies beyond the line's end; zero unless `last`.
    """
    return {**MARKS, "real": 1, "top": 1, "end": 1, "padding": lanes}


def beat(fields: Fields, lanes: int = 1, marks: Fields = MARKS) -> data.StructLayout:
    """The marks, and then each of a pixel's `fields`, with the leftmost lane lowest."""
    return data.StructLayout({**marks, **{name: bits * lanes for name, bits in fields.items()}})


def free_running(layout: data.Layout) -> stream.Signature:
    """A stream that cannot be stalled."""
    return stream.Signature(layout, always_ready=True)


def fields_of(port: stream.Interface) -> dict[str, int]:
    """The name and width of everything in a stream's payload."""
    return {name: field.width for name, field in port.payload.shape()}


def copy_fields(source: stream.Interface, sink: stream.Interface) -> list[object]:
    """Assignments of `valid`, and of every field that both payloads have."""
    shared = [name for name in fields_of(sink) if name in fields_of(source)]
    return [sink.valid.eq(source.valid), *(sink.p[name].eq(source.p[name]) for name in shared)]


def forward(m: Module, outer: Any, inner: Any, names: Iterable[str]) -> None:
    """Connects these ports of a component to those of the same names inside it. A plain
    signal must be an output.
    """
    for name in names:
        if outer.signature.members[name].is_signature:
            wiring.connect(m, wiring.flipped(getattr(outer, name)), getattr(inner, name))
        else:
            m.d.comb += getattr(outer, name).eq(getattr(inner, name))
