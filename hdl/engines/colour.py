"""The colour channels of a pixel. Each becomes logic only if something uses it."""

from fractions import Fraction
from functools import cached_property

from ...golden import colour as golden
from ..datapath import (
    Node,
    Sum,
    add,
    add_with_carry,
    all_of,
    at_least,
    block_roms,
    clamp,
    constant,
    inverted,
    lookup,
    multiply,
    multiply_in_dsps,
    nearly_linear,
    roms,
    select,
)
from .luma import luma_differences

_HALF = Fraction(1, 2)


class Colour:
    """Channels by their names in the rule language, derived from the `known` RGB or YCbCr.

    `multiply` and `roms` are for ellipses. They take DSPs and block RAM if the lane `has_blocks`.
    """

    def __init__(self, known: dict[str, Sum], standard: str, has_blocks: bool = False) -> None:
        self.standard, self.has_blocks = standard, has_blocks
        self.multiply = multiply_in_dsps if has_blocks else multiply
        self.roms = block_roms if has_blocks else roms
        vars(self).update(known)  # which takes the place of those channels' properties

    def __getitem__(self, channel: str) -> Sum:
        return getattr(self, channel)

    @cached_property
    def r(self) -> Sum:
        return self._primary(0)

    @cached_property
    def g(self) -> Sum:
        return self._primary(1)

    @cached_property
    def b(self) -> Sum:
        return self._primary(2)

    @cached_property
    def y(self) -> Sum:
        if not self._is_opencv:
            return self._studio(0)
        blue = inverted(inverted(self.b.node(), 0), 0)  # goes on from the differences' register
        difference, _, carry = self._luma_over[0].affine()
        return Sum.of(add_with_carry(blue, difference, constant(int(carry)))).within(0, 255)

    @cached_property
    def cb(self) -> Sum:
        if not self._is_opencv:
            return self._studio(1)
        return _chroma(-self._luma_over[0], 226, golden.CB_GAIN)

    @cached_property
    def cr(self) -> Sum:
        if not self._is_opencv:
            return self._studio(2)
        return _chroma(-self._luma_over[1], 179, golden.CR_GAIN)

    @cached_property
    def v(self) -> Sum:
        return select(self.is_red, self.r, select(self.is_green, self.g, self.b))

    @cached_property
    def s(self) -> Sum:
        return _quotient(self.spread, self.v, 255).within(0, 255)

    @cached_property
    def h(self) -> Sum:
        (green_blue, red_blue, red_green), spread = self._differences, self.spread
        not_red = select(self.is_green, 2 * spread - red_blue, 4 * spread + red_green)
        turn = select(self.is_red, green_blue, not_red)
        sixth = golden.HUE_STEPS // 6
        signed = _quotient(turn.within(-255, 5 * 255), spread, sixth).within(-sixth, 5 * sixth)
        hue = select(at_least(signed, 0), signed, signed + golden.HUE_STEPS)
        return hue.within(0, golden.HUE_STEPS - 1)

    @cached_property
    def is_red(self) -> Node:
        """Whether R is the largest, which puts the hue in red's sector."""
        return all_of(*(at_least(each, 0) for each in self._differences[1:]))

    @cached_property
    def is_green(self) -> Node:
        """Unless it `is_red`: whether the sector is green's, and not blue's."""
        return at_least(self._differences[0], 0)

    @cached_property
    def off_centre(self) -> Sum:
        """The difference of the two lesser channels, which places the hue in its sector."""
        green_blue, red_blue, red_green = self._differences
        return select(self.is_red, green_blue, select(self.is_green, red_blue, red_green))

    @cached_property
    def spread(self) -> Sum:
        red_is_least = all_of(*(at_least(-1, each) for each in self._differences[1:]))
        least = select(red_is_least, self.r, select(self.is_green, self.b, self.g))
        return (self.v - least).within(0, 255)

    @property
    def _is_opencv(self) -> bool:
        return self.standard == "opencv"

    @cached_property
    def _differences(self) -> list[Sum]:
        """G - B, R - B and R - G."""
        r, g, b = self.r.node(), self.g.node(), self.b.node()
        return [Sum.of(add(x, y, subtract=True)) for x, y in ((g, b), (r, b), (r, g))]

    @cached_property
    def _luma_over(self) -> tuple[Sum, Sum]:
        """Y - B and Y - R."""
        return luma_differences(self.r.node(), self.g.node(), self.b.node())

    def _primary(self, row: int) -> Sum:
        rows, black = golden.inverse_matrix(self.standard)
        y, cb, cr = rows[row]
        exact = y * (self.y - black) + cb * (self.cb - 128) + cr * (self.cr - 128)
        return clamp((exact + _HALF).floor(), 0, 255)

    def _studio(self, row: int) -> Sum:
        (red, green, blue), offset = golden.studio_matrix(self.standard)[row]
        exact = red * self.r + green * self.g + blue * self.b + offset
        return (exact + _HALF).floor().within(round(exact.lo), round(exact.hi))


def _chroma(difference: Sum, reach: int, gain: int) -> Sum:
    """OpenCV's chroma depends only on B - Y or R - Y, which is at most `reach` either way."""
    return nearly_linear(difference.within(-reach, reach), lambda x: golden.opencv_chroma(x, gain))


def _quotient(top: Sum, bottom: Sum, scale: int) -> Sum:
    """scale * top / bottom as OpenCV rounds it: by a table of reciprocals."""
    reciprocal = lookup(bottom, golden.reciprocals(scale).take)
    return (multiply(top, reciprocal) / (1 << golden.HSV_SHIFT) + _HALF).floor()
