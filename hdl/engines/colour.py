"""The colour channels of a pixel. Each becomes logic only if something uses it."""

from fractions import Fraction
from functools import cached_property

from ...golden import colour as golden
from ..datapath import (
    Node,
    Sum,
    add,
    all_of,
    at_least,
    clamp,
    constant,
    inverted,
    lookup,
    maximum,
    minimum,
    multiply,
    nearly_linear,
    select,
    shift_right,
)

_HALF = Fraction(1, 2)


class Colour:
    """Channels by their names in the rule language, derived from the `known` RGB or YCbCr."""

    def __init__(self, known: dict[str, Sum], standard: str) -> None:
        self.standard = standard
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
        return (Sum.of(blue) + self._luma_over_blue).within(0, 255)

    @cached_property
    def cb(self) -> Sum:
        if not self._is_opencv:
            return self._studio(1)
        return _chroma(-self._luma_over_blue, 226, golden.CB_GAIN)

    @cached_property
    def cr(self) -> Sum:
        if not self._is_opencv:
            return self._studio(2)
        return _chroma(Sum.of(self._red_over_blue) - self._luma_over_blue, 179, golden.CR_GAIN)

    @cached_property
    def v(self) -> Sum:
        return maximum(self.r, self.g, self.b)

    @cached_property
    def s(self) -> Sum:
        return _quotient(self._spread, self.v, 255).within(0, 255)

    @cached_property
    def h(self) -> Sum:
        r, g, b, spread = self.r, self.g, self.b, self._spread
        not_red = select(at_least(g, b), b - r + 2 * spread, r - g + 4 * spread)
        turn = select(all_of(at_least(r, g), at_least(r, b)), g - b, not_red)
        sixth = golden.HUE_STEPS // 6
        signed = _quotient(turn.within(-255, 5 * 255), spread, sixth).within(-sixth, 5 * sixth)
        hue = select(at_least(signed, 0), signed, signed + golden.HUE_STEPS)
        return hue.within(0, golden.HUE_STEPS - 1)

    @property
    def _is_opencv(self) -> bool:
        return self.standard == "opencv"

    @cached_property
    def _spread(self) -> Sum:
        return (self.v - minimum(self.r, self.g, self.b)).within(0, 255)

    @cached_property
    def _red_over_blue(self) -> Node:
        return add(self.r.node(), self.b.node(), 0, True)

    @cached_property
    def _luma_over_blue(self) -> Sum:
        """Y - B = (9617 e + 4899 f + 8192) >> 14, with e = G - B and f = R - B.

        A search found this graph: the fewest cells with no carry chain above 13 bits.
        """
        e, f = add(self.g.node(), self.b.node(), 0, True), self._red_over_blue
        p = add(e, f, 1)  # e + 2 f
        low = add(add(p, f), p, 4)  # 17 p + f
        middle = add(add(p, constant(1), 6), p, 1)  # 3 p + 64
        high = add(add(p, e, 3), f, 1)  # p + 8 e + 2 f
        return Sum.of(shift_right(add(add(low, middle, 7), high, 10), golden.YCBCR_SHIFT))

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
