"""OpenCV's luma, in few cells and with no carry chain above 12 bits.

With f = R - B and p = G + 2 R - 3 B, its sum 4899 R + 9617 G + 1868 B is
16384 (B - f) + 9617 p + 2049 f. The last two terms are (p + f) + 256 (p + 8 f) + 1040 (9 p).
"""

from ..datapath import Node, Sum, add, add_with_carry, constant, inverted, low_bits, shift_right
from ..datapath.node import narrowed

_MOST = 230  # of a difference from luma, either way


def luma_differences(r: Node, g: Node, b: Node) -> tuple[Sum, Sum]:
    """Y - B and Y - R."""
    f = add(r, b, subtract=True)
    p = add(add(g, b, subtract=True), f, 1)
    nine = add(p, p, 3)
    # The top of 9 p lies wholly above the binary point, so it can join later.
    bottom, top = low_bits(nine, 10), shift_right(nine, 10)
    ones, high = add(add(p, f), bottom, 4), add(add(p, f, 3), bottom, 2)  # `high` counts 256s
    fraction = add(shift_right(ones, 8), low_bits(high, 6))
    whole = add(shift_right(fraction, 6), add(add(top, top, 6), shift_right(high, 6)))

    # The half that rounds is the carry into each subtraction, whose own 1 is added outside.
    half, not_f = low_bits(shift_right(fraction, 5), 1), inverted(f, whole.time)
    over_blue, over_red = (
        narrowed(add_with_carry(narrowed(whole, -482, 481), each, half), -_MOST, _MOST)
        for each in (not_f, add(constant(0), not_f, 1))
    )
    return Sum.of(over_blue) + 1, Sum.of(over_red) + 2
