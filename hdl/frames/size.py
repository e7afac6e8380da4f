"""A frame's size, in the form in which counters use it."""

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
    flags = dict.fromkeys(("two_beats", "two_lines"), 1)
    return {
        "span": span_shape(options),
        "depth": depth_shape(options),
        "spare": options.lanes,
        **flags,
    }


def span_shape(options: Options) -> Shape:
    return signed(max(options.line_beats - 2, 1).bit_length() + 1)


def depth_shape(options: Options) -> Shape:
    return signed(max(options.frame[1] - 2, 1).bit_length() + 1)


def decode_size(width: Value, height: Value, lanes: int) -> dict[str, Value]:
    """`span` is a line's beats less 2, and `depth` a frame's lines less 2.

    So a sign bit tells of a single one, as `two_beats` and `two_lines` tell of two. `spare` has a
    bit for each lane that a line's last beat leaves unused.
    """
    less, bits = width - (1 + lanes), exact_log2(lanes)
    spare = Cat(0, *(less[:bits] < lane for lane in range(1, lanes)))
    is_two = width == 2 if lanes == 1 else (width - 1)[bits:] == 1
    sides = {"span": less.shift_right(bits), "depth": height - 2, "spare": spare}
    return sides | {"two_beats": is_two, "two_lines": height == 2}


def fixed_size(options: Options) -> dict[str, Value]:
    """The same for a fixed size."""
    (width, height), lanes = options.frame, options.lanes
    return {
        "span": Const(options.line_beats - 2, span_shape(options)),
        "depth": Const(height - 2, depth_shape(options)),
        "spare": Cat(Const(0 < width % lanes <= lane) for lane in range(lanes)),
        "two_beats": Const(options.line_beats == 2),
        "two_lines": Const(height == 2),
    }
