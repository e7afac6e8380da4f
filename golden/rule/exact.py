"""Exact rational arithmetic on arrays, in the narrowest integers that cannot overflow."""

from collections.abc import Callable
from dataclasses import dataclass
from math import gcd
from typing import Any

import numpy as np

MAX_BITS = 192


@dataclass(frozen=True)
class Integers:
    """An array, or one Python int for a constant, and a bound on its magnitude for any colour."""

    values: Any
    bound: int

    def __post_init__(self) -> None:
        if self.bound.bit_length() > MAX_BITS:
            raise OverflowError(f"exact arithmetic needs more than {MAX_BITS} bits here")

    @classmethod
    def constant(cls, value: int) -> Integers:
        return cls(value, abs(value))

    @property
    def is_constant(self) -> bool:
        return isinstance(self.values, int)

    def widened_for(self, bound: int) -> Any:
        """The values, in a type that holds `bound`."""
        dtype = np.int32 if bound < 1 << 31 else np.int64 if bound < 1 << 63 else object
        return np.asarray(self.values, dtype)

    def _combine(self, other: Integers, op: Callable[[Any, Any], Any], bound: int) -> Integers:
        if self.is_constant and other.is_constant:
            return Integers.constant(op(self.values, other.values))
        widest = max(bound, self.bound, other.bound)
        return Integers(op(self.widened_for(widest), other.widened_for(widest)), bound)

    def __add__(self, other: Integers) -> Integers:
        return self._combine(other, lambda a, b: a + b, self.bound + other.bound)

    def __mul__(self, other: Integers) -> Integers:
        if other.is_constant and other.values == 1:
            return self
        return self._combine(other, lambda a, b: a * b, self.bound * other.bound)

    def __neg__(self) -> Integers:
        return Integers(-self.values, self.bound)

    def sign(self) -> Integers:
        if self.is_constant:
            return Integers.constant((self.values > 0) - (self.values < 0))
        return Integers(np.sign(self.values), 1)

    def unless(self, condition: Any, other: Integers) -> Integers:
        """`other` where the condition holds, and these values elsewhere."""
        if self.is_constant and other.is_constant and self.values == other.values:
            return self
        if np.ndim(condition) == 0:
            return other if condition else self
        bound = max(self.bound, other.bound)
        return Integers(
            np.where(condition, other.widened_for(bound), self.widened_for(bound)), bound
        )


ZERO, ONE = Integers.constant(0), Integers.constant(1)


@dataclass(frozen=True)
class Rationals:
    """Numerators over denominators. No denominator is negative, and zero means undefined."""

    numerator: Integers
    denominator: Integers = ONE

    @property
    def defined(self) -> Any:
        return self.denominator.values != 0

    def __add__(self, other: Rationals) -> Rationals:
        mine, theirs = self.denominator, other.denominator
        if mine.is_constant and theirs.is_constant and (common := gcd(mine.values, theirs.values)):
            mine, theirs = (Integers.constant(each.values // common) for each in (mine, theirs))
        return Rationals(
            self.numerator * theirs + other.numerator * mine, self.denominator * theirs
        )

    def __neg__(self) -> Rationals:
        return Rationals(-self.numerator, self.denominator)

    def __sub__(self, other: Rationals) -> Rationals:
        return self + -other

    def __mul__(self, other: Rationals) -> Rationals:
        return Rationals(self.numerator * other.numerator, self.denominator * other.denominator)

    def __truediv__(self, other: Rationals) -> Rationals:
        if other.numerator.is_constant and other.numerator.values == 0:
            raise ZeroDivisionError("this divides by zero")
        sign = other.numerator.sign()
        return (self * Rationals(other.denominator * sign, other.numerator * sign)).only(
            other.defined
        )

    def __abs__(self) -> Rationals:
        return Rationals(self.numerator * self.numerator.sign(), self.denominator)

    def only(self, defined: Any) -> Rationals:
        return Rationals(self.numerator, ZERO.unless(defined, self.denominator))

    def unless(self, condition: Any, other: Rationals) -> Rationals:
        return Rationals(
            self.numerator.unless(condition, other.numerator),
            self.denominator.unless(condition, other.denominator),
        )
