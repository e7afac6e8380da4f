"""Comparisons and the gates that combine them. A condition is a node of one bit."""

from collections.abc import Callable, Iterable
from functools import partial
from math import ceil
from operator import xor
from typing import NamedTuple

from amaranth import Cat, Const, Value

from .adders import add
from .node import Node, constant, shared, shift_right
from .sum import Number, Sum, common_unit

_GATE_INPUTS = 8
_WIDEST_FOR_GATES = 9  # bits that two levels of LUTs compare with a constant
_WIDEST_TO_LIST = 10  # bits of a node whose values are few enough to try one by one


class Curve(NamedTuple):
    """Marks a node as a monotonic function of `argument`. `table` has its result for each value."""

    argument: Node
    table: tuple[int, ...]

    def marking(self, result: Node) -> Node:
        ends = min(self.table), max(self.table)
        return Node("curve", lambda v: v, (result,), *ends, clocks=0, meaning=self)


class _Gate(NamedTuple):
    needs_all: bool
    parts: tuple[Node, ...]


class _Inverse(NamedTuple):
    of: Node


def at_least(left: Sum | Number, right: Sum | Number, *, strictly: bool = False) -> Node:
    """left >= right, or left > right."""
    margin = Sum.of(left) - right
    if strictly:
        return negate(at_least(0, margin))
    if margin.lo >= 0 or margin.hi < 0:
        return constant(int(margin.lo >= 0))
    if len(margin.terms) == 1:
        node, weight = margin.terms[0]
        if isinstance(node.meaning, Curve):
            argument, table = node.meaning
            return in_range(argument, (weight * each + margin.offset >= 0 for each in table))
        if node.width <= _WIDEST_TO_LIST:
            return in_range(node, (weight * each + margin.offset >= 0 for each in node.values))
    margin /= common_unit(weight for _, weight in margin.terms)
    # Shifted right by its whole width, the margin is 0 or -1: its sign bit.
    sign = (margin / (1 << ceil(max(margin.hi + 1, -margin.lo)).bit_length())).floor()
    return at_least(sign.within(-1, 0), 0)


def in_range(x: Node, holds: Iterable[bool]) -> Node:
    """A range check on x. `holds` is its result for each value, and is true on one interval."""
    run = [value for value, true in zip(x.values, holds, strict=True) if true]
    if not run:
        return constant(0)
    assert run[-1] - run[0] == len(run) - 1
    return all_of(_at_least_constant(x, run[0]), negate(_at_least_constant(x, run[-1] + 1)))


@shared
def _at_least_constant(x: Node, bound: int) -> Node:
    """x >= bound."""
    if not x.lo < bound <= x.hi:
        return constant(int(bound <= x.lo))
    if x.width > 1:
        zeros = (bound & -bound).bit_length() - 1 if bound else x.width - 1
        if zeros:
            return _at_least_constant(shift_right(x, zeros), bound >> zeros)
        if x.width <= _WIDEST_FOR_GATES:
            return Node("test", partial(_gates_for_at_least, bound), (x,), 0, 1)
        margin = add(x, constant(-bound))
        return _at_least_constant(shift_right(margin, margin.width - 1), 0)
    return Node("test", (lambda v: v) if bound else (lambda v: ~v), (x,), 0, 1, clocks=0)


def _gates_for_at_least(bound: int, x: Value) -> Value:
    """A third of the cells of a carry chain. A sign bit counts inverted."""
    sign = x.shape().signed << len(x) - 1
    holds: Value = Const(1)
    for at, bit in enumerate(x.as_unsigned() ^ sign):
        holds = bit & holds if (bound ^ sign) >> at & 1 else bit | holds
    return holds


@shared
def negate(condition: Node) -> Node:
    match condition.meaning:
        case _Inverse(of):
            return of
        case _Gate(needs_all, parts):
            return _gate(not needs_all, map(negate, parts))
    if condition.is_constant:
        return constant(1 - condition.lo)
    return Node("not", lambda v: ~v, (condition,), 0, 1, clocks=0, meaning=_Inverse(condition))


def all_of(*conditions: Node) -> Node:
    return _gate(True, conditions)


def any_of(*conditions: Node) -> Node:
    return _gate(False, conditions)


def differ(a: Node, b: Node) -> Node:
    if a.is_constant:
        return negate(b) if a.lo else b
    return Node("differ", xor, (a, b), 0, 1)


def settled(condition: Node) -> Node:
    """The condition with a register as its last step, as an output port needs."""
    if condition.clocks or condition.is_constant:
        return condition
    return Node("verdict", lambda v: v, (condition,), 0, 1)


def _gate(needs_all: bool, conditions: Iterable[Node]) -> Node:
    parts: set[Node] = set()
    for each in conditions:
        if each.is_constant:
            if each.lo != needs_all:
                return each
        elif isinstance(each.meaning, _Gate) and each.meaning.needs_all == needs_all:
            parts.update(each.meaning.parts)
        else:
            parts.add(each)
    if len(parts) <= 1:
        return parts.pop() if parts else constant(int(needs_all))
    return _gate_tree(_Gate(needs_all, tuple(sorted(parts, key=lambda each: each.serial))))


@shared
def _gate_tree(gate: _Gate) -> Node:
    reduce: Callable[[Value], Value] = Value.all if gate.needs_all else Value.any
    waiting = list(gate.parts)
    while len(waiting) > 1:
        # Early conditions merge first, so that one bit waits for the late ones.
        waiting.sort(key=lambda each: each.time)
        group = [each for each in waiting if each.time <= waiting[1].time][:_GATE_INPUTS]
        merged = Node("gate", lambda *bits: reduce(Cat(bits)), tuple(group), 0, 1)
        waiting = [*waiting[len(group) :], merged]
    waiting[0].meaning = gate
    return waiting[0]
