"""The beats that travel between components."""

from collections.abc import Mapping

from amaranth.lib import data, stream

Fields = Mapping[str, int]  # one pixel's fields and their bits


def beat(fields: Fields, lanes: int = 1) -> data.StructLayout:
    """`first` marks a frame's first pixel and `last` each line's last; `fields` follow."""
    widths = {name: bits * lanes for name, bits in fields.items()}
    return data.StructLayout({"first": 1, "last": 1, **widths})


def free_running(layout: data.Layout) -> stream.Signature:
    """A stream that cannot be stalled."""
    return stream.Signature(layout, always_ready=True)


def fields_of(port: stream.Interface) -> dict[str, int]:
    """The name and width of everything in a stream's payload."""
    return {name: field.width for name, field in port.payload.shape()}


PIXEL = beat({"r": 8, "g": 8, "b": 8})
