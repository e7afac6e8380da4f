"""Pipelined arithmetic that times and sizes itself.

Stages write formulas on `Sum`s and conditions. That builds a graph of `Node`s, each of which knows
its range and the clock at which it is ready. `Schedule` then emits only the nodes that an output
needs, with the delays that line them up.
"""

from .adders import add, inverted
from .conditions import all_of, any_of, at_least, negate, settled
from .node import Node, Setting, constant, shift_right
from .operations import clamp, maximum, minimum, multiply, select
from .schedule import Schedule
from .sum import Sum
from .tables import lookup, nearly_linear, tabulate

__all__ = [
    "Node",
    "Schedule",
    "Setting",
    "Sum",
    "add",
    "all_of",
    "any_of",
    "at_least",
    "clamp",
    "constant",
    "inverted",
    "lookup",
    "maximum",
    "minimum",
    "multiply",
    "nearly_linear",
    "negate",
    "select",
    "settled",
    "shift_right",
    "tabulate",
]
