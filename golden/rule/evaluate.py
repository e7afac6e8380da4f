"""Evaluates a rule's steps on an array of colours."""

import operator
from functools import reduce
from typing import Any

import numpy as np

from .exact import Integers, Rationals
from .syntax import Step

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_LOGIC = {"and": np.logical_and, "or": np.logical_or, "not": np.logical_not}
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


def evaluate(step: Step, earlier: list[Any], colour: dict[str, np.ndarray]) -> Any:
    """One step's value: Rationals for a number, booleans for a condition."""
    match step.op, [earlier[index] for index in step.operands]:
        case "number", []:
            return Rationals(*map(Integers.constant, step.number.as_integer_ratio()))
        case channel, []:
            return Rationals(Integers(colour[channel].astype(np.int32), 255))
        case "abs", [number]:
            return abs(number)
        case "min" | "max" as op, numbers:
            return reduce(lambda a, b: _extreme(op, a, b), numbers)
        case "if", [condition, then, otherwise] if step.is_condition:
            return np.where(condition, then, otherwise)
        case "if", [condition, then, otherwise]:
            return otherwise.unless(condition, then)
        case op, [left, right] if op in _ARITHMETIC:
            return _ARITHMETIC[op](left, right)
        case op, [left, right] if op in _COMPARE:
            return _compare(op, left, right)
        case op, conditions:
            return _LOGIC[op](*conditions)


def _compare(op: str, left: Rationals, right: Rationals) -> Any:
    """A comparison is false wherever one of its sides has divided by zero."""
    difference = left - right
    holds = _COMPARE[op](difference.numerator.values, 0)
    return holds if difference.defined is True else holds & difference.defined


def _extreme(op: str, a: Rationals, b: Rationals) -> Rationals:
    better = _compare("<" if op == "min" else ">", b, a)
    return a.unless(better, b).only(a.defined & b.defined)
