"""A frame's size, in the form in which counters use it."""

from typing import Any

from amaranth import Cat, Const, Shape, Value, signed
from amaranth.utils import exact_log2

from ..options import Options


def size_ports(options: Options) -> dict[str, int]:
    """The fields beside a frame's first beat that give its size, unless that is fixed."""
    sides = zip(("width", "height"), options.max_size or (), strict=False)
    return {side: most.bit_length() for side, most in sides}


def size_fields(options: Options) -> dict[str, Shape | int]:
    """What `decode_size` makes of those."""
    if not options.max_size:
        return {}
    return {"span": span_shape(options), "depth": depth_shape(options), "spare": options.lanes}


def span_shape(options: Options) -> Shape:
    return signed(max(options.line_beats - 2, 1).bit_length() + 1)


def depth_shape(options: Options) -> Shape:
    return signed(max(options.frame[1] - 2, 1).bit_length() + 1)


def decode_size(width: Any, height: Any, lanes: int) -> dict[str, Value]:
    """`span` is a line's beats less 2, and `depth` a frame's lines less 2.

    A counter that starts from one of these is negative on the last beat or line, so its sign bit
    is the flag. `spare` has a bit for each lane that a line's last beat leaves unused.
    """
    less, bits = Value.cast(width) - (1 + lanes), exact_log2(lanes)
    if isinstance(width, int):
        spare = Cat(Const(0 < width % lanes <= lane) for lane in range(lanes))
        return {
            "span": Const(width - 1 - lanes >> bits),
            "depth": Const(height - 2),
            "spare": spare,
        }
    spare = Cat(0, *(less[:bits] < lane for lane in range(1, lanes)))
    return {"span": less.shift_right(bits), "depth": height - 2, "spare": spare}
