"""The rule compiler: a rule's steps become a datapath with no divider and no rounding."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ...golden import Rule
from ...golden.rule.levels import Levels, channels_read, gathered, single_channel_conditions
from ...golden.rule.syntax import COMPARISONS, Step
from ..datapath import (
    Node,
    Sum,
    all_of,
    any_of,
    at_least,
    constant,
    maximum,
    minimum,
    multiply,
    negate,
    select,
)
from .colour import Colour
from .hsv_bounds import hues_among, saturations_among

_ONE = Sum.of(1)
_GATES = "and", "or"
_AMONG = {"h": hues_among, "s": saturations_among}
_MOST_BOUNDS = 6  # on a channel; every two take a block RAM


@dataclass(frozen=True)
class _Quotient:
    """top / bottom. Wherever it is `defined`, the bottom is above zero."""

    top: Sum
    bottom: Sum
    defined: Node

    def __neg__(self) -> _Quotient:
        return _Quotient(-self.top, self.bottom, self.defined)

    def __add__(self, other: _Quotient) -> _Quotient:
        defined = all_of(self.defined, other.defined)
        if self.bottom == other.bottom:
            return _Quotient(self.top + other.top, self.bottom, defined)
        top = multiply(self.top, other.bottom) + multiply(other.top, self.bottom)
        return _Quotient(top, multiply(self.bottom, other.bottom), defined)

    def __mul__(self, other: _Quotient) -> _Quotient:
        top, bottom = multiply(self.top, other.top), multiply(self.bottom, other.bottom)
        return _Quotient(top, bottom, all_of(self.defined, other.defined))

    def reciprocal(self) -> _Quotient:
        if self.top.offset and not self.top.terms:
            return _Quotient(self.bottom / self.top.offset, _ONE, self.defined)
        top = select(at_least(self.top, 0), self.bottom, -self.bottom)
        defined = all_of(self.defined, negate(_is_zero(self.top)))
        return _Quotient(top, _magnitude(self.top), defined)


def rule_holds(rule: Rule, colour: Colour, tests: dict[int, Node]) -> Node:
    """A bit that is high where the rule holds. `tests` replace some of its steps, by index."""
    steps, bounded = rule.steps, _bounded(rule, tests)
    # From the result back: what each step joins, be it other steps or sets of H and S.
    operands: dict[int, Sequence[int]] = {len(steps) - 1: ()}
    sets: dict[str, dict[int, np.ndarray]] = defaultdict(dict)
    for at, step in reversed(list(enumerate(steps))):
        if at in operands and at not in tests:
            operands[at] = step.operands
            if at in bounded or step.op in _GATES:
                allowed, operands[at] = gathered(steps, at, step.op, bounded)
                for channel, levels in allowed.items():
                    sets[channel][at] = levels
            operands |= dict.fromkeys(operands[at], ())
    among: dict[int, list[Node]] = defaultdict(list)
    for channel, by_step in sets.items():
        for at, node in zip(by_step, _AMONG[channel](colour, [*by_step.values()]), strict=True):
            among[at].append(node)

    values: dict[int, Any] = dict(tests)
    for at in sorted(operands.keys() - tests.keys()):
        found = [*among[at], *(values[each] for each in operands[at])]
        values[at] = found[0] if at in bounded else _compile(steps[at], found, colour)
    return values[len(steps) - 1]


def _bounded(rule: Rule, tests: dict[int, Node]) -> dict[int, Levels]:
    """The conditions on H or S, if the rule does no more than hold it against a few bounds."""
    steps = rule.steps
    known, read = single_channel_conditions(steps), channels_read(steps)
    found: dict[int, Levels] = {}
    for channel in _AMONG:
        uses = [
            at for at, step in enumerate(steps) if step.op in COMPARISONS and channel in read[at]
        ]
        if all(at in known and at not in tests for at in uses):
            bounds = sum(np.count_nonzero(np.diff(known[at].allowed)) for at in uses)
            if bounds <= _MOST_BOUNDS:
                found |= {at: each for at, each in known.items() if each.channel == channel}
    return found


def _compile(step: Step, operands: list[Any], colour: Colour) -> _Quotient | Node:
    match step.op, operands:
        case "number", []:
            return _Quotient(Sum.of(step.number), _ONE, constant(1))
        case channel, []:
            return _Quotient(colour[channel], _ONE, constant(1))
        case "+", [a, b]:
            return a + b
        case "-", [a, b]:
            return a + -b
        case "*", [a, b]:
            return a * b
        case "/", [a, b]:
            return a * b.reciprocal()
        case "abs", [a]:
            return _Quotient(_magnitude(a.top), a.bottom, a.defined)
        case "min" | "max" as op, numbers:
            return _extreme(op, numbers)
        case "if", [condition, then, otherwise] if step.is_condition:
            return _either(condition, then, otherwise)
        case "if", [condition, then, otherwise]:
            return _choose(condition, then, otherwise)
        case "and", conditions:
            return all_of(*conditions)
        case "or", conditions:
            return any_of(*conditions)
        case "not", [condition]:
            return negate(condition)
        case _:
            difference = operands[0] + -operands[1]
            return all_of(difference.defined, _sign_test(step.op, difference.top))


def _sign_test(op: str, x: Sum) -> Node:
    if op in ("==", "!="):
        return _is_zero(x) if op == "==" else negate(_is_zero(x))
    return at_least(x if op.startswith(">") else -x, 0, strictly=not op.endswith("="))


def _is_zero(x: Sum) -> Node:
    return all_of(at_least(x, 0), at_least(0, x))


def _magnitude(x: Sum) -> Sum:
    if x.lo >= 0 or x.hi <= 0:
        return x if x.lo >= 0 else -x
    return select(at_least(x, 0), x, -x).within(0, max(x.hi, -x.lo))


def _either(condition: Node, then: Node, otherwise: Node) -> Node:
    if then is otherwise:
        return then
    return any_of(all_of(condition, then), all_of(negate(condition), otherwise))


def _choose(condition: Node, a: _Quotient, b: _Quotient) -> _Quotient:
    top, bottom = select(condition, a.top, b.top), select(condition, a.bottom, b.bottom)
    return _Quotient(top, bottom, _either(condition, a.defined, b.defined))


def _extreme(op: str, numbers: list[_Quotient]) -> _Quotient:
    defined = all_of(*(each.defined for each in numbers))
    if all(each.bottom == numbers[0].bottom for each in numbers):
        top = (minimum if op == "min" else maximum)(*(each.top for each in numbers))
        return _Quotient(top, numbers[0].bottom, defined)
    keeps = "<=" if op == "min" else ">="
    best = reduce(lambda a, b: _choose(_sign_test(keeps, (a + -b).top), a, b), numbers)
    return _Quotient(best.top, best.bottom, defined)
