"""Multiplication by constants: a sum of products as a small, shallow graph of adders."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from .adders import add
from .node import Node, constant, digits, shared, shift_right
from .rom import rom
from .schedule import needed

Terms = tuple[tuple[Node, int], ...]
Digits = Iterator[tuple[int, int]]

_CELLS_A_CLOCK = 30  # what one more clock costs in other signals' delays, roughly
_MOST_TO_FACTOR = 32  # the search for common pairs is cubic


class Addend(NamedTuple):
    """sign * (node << shift)."""

    node: Node
    shift: int
    sign: int


@shared
def total(terms: Terms, offset: int = 0) -> Addend:
    """The sum of weight * node over the terms, plus the offset."""
    plans = (_tree(_with_offset(addends, offset), None) for addends in _candidates(terms))
    return min(plans, key=lambda plan: _cost(plan.node))


@shared
def floored(terms: Terms, offset: int, bits: int) -> tuple[Node, int, int]:
    """(sum + offset) >> bits, as the node, sign and constant of sign * node + constant."""
    plans = []
    for addends in _candidates(terms):
        lowest = min(addends, key=lambda each: (each.shift, -each.sign))
        # The tree takes its lowest addend's sign, and x >> n is -((2^n - 1 - x) >> n).
        sign = lowest.sign
        whole, part = divmod(offset if sign > 0 else (1 << bits) - 1 - offset, 1 << bits)
        turned = [each._replace(sign=each.sign * sign) for each in addends]
        top = _tree(_with_offset(turned, part >> lowest.shift << lowest.shift), 1)
        plans.append((shift_right(top.node, bits - top.shift), sign, sign * whole))
    return min(plans, key=lambda plan: _cost(plan[0]))


def _binary(weight: int) -> Digits:
    sign = 1 if weight > 0 else -1
    return ((at, sign) for at in range(weight.bit_length()) if abs(weight) >> at & 1)


def _signed_digits(weight: int) -> Digits:
    """The canonical signed-digit form, which has the fewest digits of 1 and -1."""
    for at in range(weight.bit_length() + 1):
        if weight & 1:
            yield at, 2 - weight % 4
            weight -= 2 - weight % 4
        weight >>= 1


def _candidates(terms: Terms) -> Iterator[list[Addend]]:
    for recoding in (_binary, _signed_digits):
        addends = [each for term in terms for each in _addends(*term, recoding)]
        yield addends
        if len(addends) <= _MOST_TO_FACTOR:
            yield _factored(addends)


def _addends(node: Node, weight: int, recoding: Callable[[int], Digits]) -> list[Addend]:
    if len(list(_signed_digits(weight))) <= 2.5 * -(-node.width // 4):
        return [Addend(node, *digit) for digit in recoding(weight)]
    # A long constant is cheaper as a table of multiples for each 4-bit digit of the node.
    zeros = _trailing_zeros(weight)
    multiples = (
        rom(digit, tuple((weight >> zeros) * value for value in digit.values))
        for digit in digits(node, 4)
    )
    return [Addend(each, zeros + 4 * at, 1) for at, each in enumerate(multiples)]


def _trailing_zeros(number: int) -> int:
    return (number & -number).bit_length() - 1


def _with_offset(addends: list[Addend], offset: int) -> list[Addend]:
    if not offset:
        return addends
    zeros = _trailing_zeros(offset)
    return [*addends, Addend(constant(offset >> zeros), zeros, 1)]


def _order(each: Addend) -> tuple[int, int]:
    return each.shift, each.node.serial


def _factored(addends: list[Addend]) -> list[Addend]:
    """Give each pair that recurs at several shifts one adder (Hartley's method)."""
    while True:
        uses: dict[tuple, list[Addend]] = defaultdict(list)
        for a, b in combinations(sorted(addends, key=_order), 2):
            pairs = uses[a.node, b.node, b.shift - a.shift, a.sign != b.sign]
            if a.node.time == b.node.time and a not in pairs and b not in pairs:
                pairs += a, b
        best = max(uses, key=lambda pattern: (len(uses[pattern]), -pattern[2]), default=None)
        if best is None or len(uses[best]) < 4:
            return addends
        addends = list(addends)
        for each in uses[best]:
            addends.remove(each)
        addends += [lower._replace(node=add(*best)) for lower in uses[best][::2]]


def _tree(addends: Sequence[Addend], favoured: int | None) -> Addend:
    """Add what is ready first, and neighbours by shift, which overlap most and so cost least."""
    waiting = list(addends)
    while len(waiting) > 1:
        now = sorted(each.node.time for each in waiting)[1]
        ready = sorted((each for each in waiting if each.node.time <= now), key=_order)
        waiting = [each for each in waiting if each.node.time > now]
        waiting += ready[len(ready) // 2 * 2 :]
        waiting += [_pair(a, b, favoured) for a, b in zip(ready[::2], ready[1::2], strict=False)]
    return waiting[0]


def _pair(a: Addend, b: Addend, favoured: int | None) -> Addend:
    """At equal shifts either can be subtracted: the earlier one, unless a sign is favoured."""
    if a.shift == b.shift and (
        b.sign == favoured if favoured else (b.node.time, b.sign) > (a.node.time, a.sign)
    ):
        a, b = b, a
    return a._replace(node=add(a.node, b.node, b.shift - a.shift, a.sign != b.sign))


def _cost(output: Node) -> int:
    """An estimate of the logic cells behind `output`."""
    logic = sum(node.width for node in needed([output]) if node.clocks)
    return logic + _CELLS_A_CLOCK * output.time
