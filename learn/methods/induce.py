"""A rule of a few bounds on attributes built from normalised r, g, b and 1/3.

This reads Gomez and Morales in two steps. Terms are r, g, b, their differences, and each less 1/3.
Attributes are the terms, and the ratio or product of any two. From each of the best single tests,
the search adds the range that raises F1 most, and then replaces its tests in turn.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement

import numpy as np

from ...golden import Rule
from ...support.errors import InputError
from ..counts import ColourCounts
from ..method import Settings
from .common import components, with_background

# Divided by the sum, these are r, g, b, their differences, and three times each one less 1/3.
_TERMS = {
    "r": (1, 0, 0),
    "g": (0, 1, 0),
    "b": (0, 0, 1),
    "(r - g)": (1, -1, 0),
    "(r - b)": (1, 0, -1),
    "(g - b)": (0, 1, -1),
    "(2 * r - g - b)": (2, -1, -1),
    "(2 * g - r - b)": (-1, 2, -1),
    "(2 * b - r - g)": (-1, -1, 2),
}
_SUM = "(r + g + b)"
_COLOURS = 60_000
_STEPS = 1000  # a bound has three decimals
# The F1 that a bound must add to justify its logic. A product needs multipliers as well.
_RATIO_PRICE, _PRODUCT_PRICE = 0.0005, 0.003
_STARTS, _PASSES = 6, 3


@dataclass(frozen=True, eq=False)
class _Attribute:
    """A colour's level counts the `edges` at or below its value, plus 1. It is 0 for no value."""

    text: str
    price: float
    edges: np.ndarray
    levels: np.ndarray


@dataclass(frozen=True, eq=False)
class _Test:
    """The attribute's level is from `low` to `high`."""

    attribute: _Attribute
    low: int
    high: int

    @property
    def mask(self) -> np.ndarray:
        return (self.low <= self.attribute.levels) & (self.attribute.levels <= self.high)

    @property
    def sides(self) -> tuple[bool, bool]:
        return self.low > 1, self.high <= len(self.attribute.edges)

    def __str__(self) -> str:
        (below, above), edges = self.sides, self.attribute.edges
        low = f"{edges[self.low - 2]:.3f} <= " if below else ""
        high = f" < {edges[self.high - 1]:.3f}" if above else ""
        return low + self.attribute.text + high


def induce(counts: ColourCounts, settings: Settings) -> Rule:
    size = components(settings, 3, 6)
    random = np.random.default_rng(settings.seed)
    counts = with_background(counts.thinned(_COLOURS, random), random)
    pool = list(_attributes(counts))
    alone = (_best_test(counts, each, np.ones(len(counts.colours), bool)) for each in pool)
    starts = sorted(alone, key=lambda found: -found[0])[:_STARTS]
    rules = (_climb(counts, pool, [test], size) for _, test in starts)
    best = max(rules, key=lambda tests: _merit(counts, tests), default=[])
    if not (tests := [str(each) for each in best if any(each.sides)]):
        raise InputError("no bound on normalised r, g and b tells skin from the rest in this data")
    return Rule("\nand ".join(tests))


def _attributes(counts: ColourCounts) -> Iterator[_Attribute]:
    terms = {text: counts.colours @ np.array(row, float) for text, row in _TERMS.items()}
    total = counts.colours.sum(axis=1, dtype=float)
    ratios = [(f"{a} / {_SUM}", terms[a], total, _RATIO_PRICE) for a in terms]
    # The simpler term is the divisor, as a channel never changes sign.
    ratios += [(f"{a} / {b}", terms[a], terms[b], _RATIO_PRICE) for b, a in combinations(terms, 2)]
    products = (
        (f"{a} * {b} / ({_SUM} * {_SUM})", terms[a] * terms[b], total**2, _PRODUCT_PRICE)
        for a, b in combinations_with_replacement(terms, 2)
    )
    for text, top, bottom, price in (*ratios, *products):
        defined = bottom != 0  # elsewhere, a rule's comparison is false
        values, weights = top / np.where(defined, bottom, 1), counts.skin * defined
        if (skin := weights > 0).any():
            shares = np.linspace(0, 1, 101)
            marks = np.quantile(values[skin], shares, weights=weights[skin], method="inverted_cdf")
            steps = np.floor(marks * _STEPS).astype(np.int64)
            edges = np.union1d(steps, steps + 1) / _STEPS
            levels = (np.searchsorted(edges, values, side="right") + 1) * defined
            yield _Attribute(text, price, edges, levels.astype(np.uint8))


def _climb(
    counts: ColourCounts, pool: list[_Attribute], tests: list[_Test], size: int
) -> list[_Test]:
    """Adds the best test until the rule is full, then replaces the oldest by the best, in turn."""
    best = tests
    for _ in range(size * _PASSES):
        tests = tests[1:] if len(tests) == size else tests
        kept = _passing(counts, tests)
        found = (_best_test(counts, each, kept) for each in pool)
        tests = [*tests, max(found, key=lambda each: each[0])[1]]
        best = max(best, tests, key=lambda each: _merit(counts, each))
    return best


def _passing(counts: ColourCounts, tests: list[_Test]) -> np.ndarray:
    return np.logical_and.reduce(
        [np.ones(len(counts.colours), bool), *(each.mask for each in tests)]
    )


def _merit(counts: ColourCounts, tests: list[_Test]) -> float:
    price = sum(each.attribute.price * sum(each.sides) for each in tests)
    return counts.f1(_passing(counts, tests)) - price


def _best_test(
    counts: ColourCounts, attribute: _Attribute, kept: np.ndarray
) -> tuple[float, _Test]:
    """The best range of one attribute among the `kept` colours, and its F1 minus a cost."""
    top, levels = len(attribute.edges) + 1, attribute.levels[kept]
    ends = (
        np.bincount(levels, each[kept], top + 1).cumsum() for each in (counts.skin, counts.other)
    )
    found, false = (np.triu(each[1:] - each[:-1, None]) for each in ends)  # [low - 1, high - 1]
    merit = 2 * found / (found + false + counts.skin.sum())
    merit[1:] -= attribute.price
    merit[:, :-1] -= attribute.price
    low, high = divmod(int(merit.argmax()), top)
    return merit[low, high], _Test(attribute, low + 1, high + 1)
