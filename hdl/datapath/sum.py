"""Exact linear combinations of nodes. They become adders only when their value is needed."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import ceil, floor, gcd, lcm

from .adder_graph import Terms, floored, total
from .adders import add
from .node import Node, constant, narrowed

Number = int | Fraction


def common_unit(numbers: Iterable[Fraction]) -> Fraction:
    """The largest number of which all are whole multiples."""
    tops, bottoms = zip(*(each.as_integer_ratio() for each in numbers), strict=True)
    return Fraction(gcd(*tops) or 1, lcm(*bottoms))


@dataclass(frozen=True)
class Sum:
    """`offset` plus weight * node over `terms`, with rational weights."""

    terms: tuple[tuple[Node, Fraction], ...] = ()
    offset: Fraction = Fraction(0)

    @classmethod
    def of(cls, value: Sum | Node | Number) -> Sum:
        if isinstance(value, Sum):
            return value
        if not isinstance(value, Node):
            return cls((), Fraction(value))
        return cls((), Fraction(value.lo)) if value.is_constant else cls(((value, Fraction(1)),))

    def __add__(self, other: Sum | Number) -> Sum:
        other = Sum.of(other)
        weights = dict(self.terms)
        for node, weight in other.terms:
            weights[node] = weights.get(node, 0) + weight
        terms = sorted((each for each in weights.items() if each[1]), key=lambda t: t[0].serial)
        return Sum(tuple(terms), self.offset + other.offset)

    __radd__ = __add__

    def __mul__(self, factor: Number) -> Sum:
        terms = tuple((node, weight * factor) for node, weight in self.terms if factor)
        return Sum(terms, self.offset * factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Number) -> Sum:
        return self * (1 / Fraction(divisor))

    def __neg__(self) -> Sum:
        return self * -1

    def __sub__(self, other: Sum | Number) -> Sum:
        return self + -other

    def __rsub__(self, other: Number) -> Sum:
        return -self + other

    @property
    def lo(self) -> Fraction:
        return self.offset + sum(min(w * node.lo, w * node.hi) for node, w in self.terms)

    @property
    def hi(self) -> Fraction:
        return -(-self).lo

    @property
    def unit(self) -> Fraction:
        """Every value is a whole multiple of this."""
        return common_unit([self.offset, *(weight for _, weight in self.terms)])

    def affine(self) -> tuple[Node, Fraction, Fraction]:
        """Add the terms up. The value is then weight * node + offset."""
        if len(self.terms) <= 1:
            node, weight = self.terms[0] if self.terms else (constant(0), Fraction(1))
            return node, weight, self.offset
        unit = common_unit(weight for _, weight in self.terms)
        unit *= 1 if self.terms[0][1] > 0 else -1  # so that x - y and y - x share an adder
        node, shift, sign = total((self / unit)._whole_terms())
        return node, sign * unit * (1 << shift), self.offset

    def added_up(self) -> Sum:
        """The same value as one term, so that later formulas share its adders."""
        node, weight, offset = self.affine()
        return Sum.of(node) * weight + offset

    def within(self, lo: Number, hi: Number) -> Sum:
        """The same value with a tighter range than interval arithmetic gives. See `narrowed`."""
        node, weight, offset = self.affine()
        least, most = sorted((bound - offset) / weight for bound in (lo, hi))
        return Sum.of(narrowed(node, ceil(least), floor(most))) * weight + offset

    def floor(self) -> Sum:
        """Exactly rounded down, with the shortest binary weights that provably do that."""
        grid = lcm(*(weight.denominator for _, weight in self.terms))
        exact = Sum(self.terms, Fraction(floor(self.offset * grid), grid))
        if grid == 1:
            return exact
        for bits in count(1):
            scaled = exact * (1 << bits)
            near = sum((Sum.of(node) * round(weight) for node, weight in scaled.terms), Sum())
            near += ceil((scaled - near).hi)
            # Values are multiples of 1/grid, so an excess below that never reaches a whole number.
            if (near - scaled).hi * grid < 1 << bits:
                break
        if near.terms and (near / (1 << bits))._has_fractions():
            node, sign, whole = floored(near._whole_terms(), int(near.offset), bits)
            return Sum.of(node) * sign + whole
        return (near / (1 << bits)).floor()

    def node(self) -> Node:
        """The value as one node. The weights and the offset must be whole numbers."""
        assert self.unit.denominator == 1
        if not self.terms:
            return constant(int(self.offset))
        node, shift, sign = total(self._whole_terms(), int(self.offset))
        return node if (shift, sign) == (0, 1) else add(constant(0), node, shift, sign < 0)

    def _has_fractions(self) -> bool:
        return any(weight.denominator > 1 for _, weight in self.terms)

    def _whole_terms(self) -> Terms:
        return tuple((node, int(weight)) for node, weight in self.terms)
