"""Tests on H and S that need neither of them, and so no division.

Each is a quotient. For each divisor, a table has the least dividend that reaches a bound.
"""

from functools import reduce

import numpy as np

from ...golden.colour import HUE_STEPS, quotient
from ..datapath import Node, Sum, all_of, any_of, at_least, constant, differ, negate, roms
from .colour import Colour

_SIXTH = HUE_STEPS // 6
_DIVISORS = np.arange(256)[:, None]
_DIVIDENDS = np.arange(-255, 256)


def saturation_among(colour: Colour, allowed: np.ndarray) -> Node:
    """Whether `allowed[s]`."""
    tables = (_least(quotient(_DIVIDENDS, _DIVISORS, 255) >= bound) for bound in _changes(allowed))
    return reduce(differ, _reached(colour.spread, colour.v, *tables), constant(int(allowed[0])))


def hue_among(colour: Colour, allowed: np.ndarray) -> Node:
    """Whether `allowed[h]`. Here hue runs from the start of red's sector, which is below zero."""
    allowed = allowed[np.arange(-_SIXTH, 5 * _SIXTH + 1) % HUE_STEPS]
    bounds = [each - _SIXTH for each in _changes(allowed)]
    sectors = [(each + _SIXTH - 1) // (2 * _SIXTH) for each in bounds]
    tables = map(_hue_table, bounds, sectors, strict=True)
    reached = _reached(colour.off_centre, colour.spread, *tables)
    red, green = colour.is_red, colour.is_green
    beyond = (
        (any_of(negate(red), test), all_of(negate(red), negate(all_of(green, test))))[sector]
        if sector < 2
        else all_of(negate(red), negate(green), test)
        for sector, test in zip(sectors, reached, strict=True)
    )
    return reduce(differ, beyond, constant(int(allowed[0])))


def _changes(allowed: np.ndarray) -> list[int]:
    return (1 + np.flatnonzero(allowed[1:] != allowed[:-1])).tolist()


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
    words = roms(address, *((-each[address.values]).tolist() for each in tables))
    return [at_least(dividend + Sum.of(each), 0) for each in words]
