"""Tests on H and S that need neither of them, and so no division.

Each is a quotient. For each divisor, a table has the least dividend that reaches a bound.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ...golden.colour import HUE_STEPS, quotient
from ..datapath import Node, Sum, all_of, any_of, at_least, block_roms, constant, differ, negate
from .colour import Colour

_SIXTH = HUE_STEPS // 6
_DIVISORS = np.arange(256)[:, None]
_DIVIDENDS = np.arange(-255, 256)


def saturations_among(colour: Colour, sets: Sequence[np.ndarray]) -> list[Node]:
    """For each of the sets, whether `set[s]`."""
    bounds = _bounds(*sets)
    tables = (_least(quotient(_DIVIDENDS, _DIVISORS, 255) >= bound) for bound in bounds)
    return _among(sets, _reached(colour.spread, colour.v, *tables))


def hues_among(colour: Colour, sets: Sequence[np.ndarray]) -> list[Node]:
    """Likewise. Here hue runs from the start of red's sector, which is below zero."""
    sets = [each[np.arange(-_SIXTH, 5 * _SIXTH + 1) % HUE_STEPS] for each in sets]
    bounds = [each - _SIXTH for each in _bounds(*sets)]
    sectors = [(each + _SIXTH - 1) // (2 * _SIXTH) for each in bounds]
    tables = map(_hue_table, bounds, sectors, strict=True)
    tests = _reached(colour.off_centre, colour.spread, *tables)
    not_red, green = negate(colour.is_red), colour.is_green

    def beyond(sector: int, test: Node) -> Node:
        if sector == 0:
            return any_of(not_red, test)
        if sector == 1:
            return all_of(not_red, negate(all_of(green, test)))
        return all_of(not_red, negate(green), test)

    return _among(sets, list(map(beyond, sectors, tests, strict=True)))


def _bounds(*sets: np.ndarray) -> list[int]:
    """The levels that any set treats otherwise than the level below."""
    return sorted({1 + int(at) for each in sets for at in np.flatnonzero(np.diff(each))})


def _among(sets: Sequence[np.ndarray], reached: list[Node]) -> list[Node]:
    """A set's answer changes at each of its bounds that is reached."""
    tests = dict(zip(_bounds(*sets), reached, strict=True))
    return [
        reduce(differ, (tests[at] for at in _bounds(each)), constant(int(each[0]))) for each in sets
    ]


def _hue_table(bound: int, sector: int) -> np.ndarray:
    """In green's sector hue falls as the difference rises, so there the test is for less."""
    turn = (-_DIVIDENDS if sector == 1 else _DIVIDENDS) + 2 * sector * _DIVISORS
    least = _least((quotient(turn, _DIVISORS, _SIXTH) >= bound) ^ (sector == 1))
    least[0] = least[1 if sector else 0]  # grey is in red's sector; this saves the others a bit
    return least


def _least(holds: np.ndarray) -> np.ndarray:
    """For each divisor, the least dividend that holds. No dividend is larger than its divisor."""
    return _DIVISORS[:, 0] + 1 - (holds & (abs(_DIVIDENDS) <= _DIVISORS)).sum(1)


def _reached(dividend: Sum, divisor: Sum, *tables: np.ndarray) -> list[Node]:
    """The tables are stored negated, so that each test is a plain addition."""
    address = divisor.node()
    words = block_roms(address, *((-each[address.values]).tolist() for each in tables))
    return [at_least(dividend + Sum.of(each), 0) for each in words]
