"""Whichever ellipse the registers hold. Its distance is a polynomial, which takes multipliers."""

from amaranth import Cat, Value

from ...golden import Ellipse
from ...golden.ellipse import CENTRE_BITS, LIMIT
from ..datapath import Node, Sum, all_of, at_least, negate, select
from .colour import Colour
from .ellipse import chroma_seen, curve_of

_PERIOD = 7  # of the binary digits of n / 127, which are those of n, over and over


def tunable_mask(ellipse: Ellipse, colour: Colour, settings: dict[str, Node]) -> Node:
    """score >= threshold is distance <= (255 - threshold) / 127, which needs no score."""
    threshold = Sum.of(settings["threshold"])
    # Each whole 127 counts as 128, so that it lands above the digits that repeat.
    # They are inverted, to give -1 - limit with no subtraction.
    wholes = Sum.of(at_least(threshold, 129)) + Sum.of(at_least(threshold, 2))
    digits = (threshold + wholes - 258).node()

    def repeated(bits: Value) -> Value:
        point = LIMIT.bit_length() - 1
        return Cat(bits[:_PERIOD].replicate(point)[-point:], bits[_PERIOD:]).as_signed()

    less_limit = Sum.of(Node("limit", repeated, (digits,), -4 * LIMIT, -1, clocks=0))
    varying, f = _varying(ellipse, colour, settings), Sum.of(settings["f"])
    if colour.has_blocks:  # the fewest LUTs, though that sum then waits in registers
        excess = varying + (f + less_limit).added_up()
    else:
        excess = (varying + f).added_up() + less_limit
    return negate(all_of(at_least(excess, 0), at_least(threshold, 1)))


def tunable_score(ellipse: Ellipse, colour: Colour, settings: dict[str, Node]) -> Sum:
    distance = Sum.of((_varying(ellipse, colour, settings) + Sum.of(settings["f"])).node())
    near = 4 * LIMIT
    score = (255 - 127 * distance.within(0, near - 1) / LIMIT).floor()
    return select(all_of(at_least(near - 1, distance), at_least(score, 0)), score.within(0, 255), 0)


def _varying(ellipse: Ellipse, colour: Colour, settings: dict[str, Node]) -> Sum:
    """The distance without its constant term, by Horner's rule."""
    x, y, fraction_bits = chroma_seen(ellipse, colour)
    if colour.has_blocks and not ellipse.luma:  # OpenCV's chroma is then one look-up
        x, y = (
            Sum.of(*colour.roms(*curve_of(each))) if each.terms[0][0].meaning else each
            for each in (x, y)
        )
    a, b, c, d, e = (Sum.of(settings[name]) for name in "abcde")
    step, multiply = 1 << CENTRE_BITS - fraction_bits, colour.multiply
    # The products are added up first, as they are narrower than what joins them.
    by_x = step * (multiply(a, x) + 2 * multiply(b, y)).added_up() + 2 * d
    by_y = step * multiply(c, y).added_up() + 2 * e
    return step * (multiply(by_x, x) + multiply(by_y, y)).added_up()
