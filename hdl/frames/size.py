"""A frame's size, in the form in which counters use it."""

from typing import Any

from amaranth import Cat, Const, Shape, signed
from amaranth.utils import exact_log2

from ..options import Options


def size_ports(options: Options) -> dict[str, int]:
    """The fields beside a frame's first beat that give its size, unless that is fixed."""
    sides = zip(("width", "height"), options.max_size or (), strict=False)
    return {side: most.bit_length() for side, most in sides}


def size_fields(options: Options) -> dict[str, Shape | int]:
    """What `decode_size` makes of those."""
    return _shapes(options) if options.max_size else {}


def _shapes(options: Options) -> dict[str, Shape | int]:
    limits = {"x_limit": x_limit_shape(options), "y_limit": y_limit_shape(options)}
    return {**limits, "padding": options.lanes, "two_beats": 1, "two_lines": 1}


def x_limit_shape(options: Options) -> Shape:
    return _limit_shape(options.line_beats)


def y_limit_shape(options: Options) -> Shape:
    return _limit_shape(options.frame[1])


def _limit_shape(count: int) -> Shape:
    return signed(max(count - 2, 1).bit_length() + 1)


def decode_size(width: Any, height: Any, lanes: int) -> dict[str, Any]:
    """`x_limit` is a line's beats less 2, and `y_limit` a frame's lines less 2.

    So a sign bit tells of a single one, as `two_beats` and `two_lines` tell of two. `padding` has a
    bit for each lane that a line's last beat leaves unused. It takes signals or plain numbers.
    """
    less, bits = width - (1 + lanes), exact_log2(lanes)
    padding = Cat(Const(0), *((less & lanes - 1) < lane for lane in range(1, lanes)))
    is_two = width == 2 if lanes == 1 else width - 1 >> bits == 1
    limits = {"x_limit": less >> bits, "y_limit": height - 2, "padding": padding}
    return limits | {"two_beats": is_two, "two_lines": height == 2}


def fixed_size(options: Options) -> dict[str, Any]:
    """The same for a fixed size, as constants."""
    size, shapes = decode_size(*options.frame, options.lanes), _shapes(options)
    return {name: Const(Const.cast(size[name]).value, shape) for name, shape in shapes.items()}
