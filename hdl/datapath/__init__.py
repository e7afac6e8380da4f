"""Pipelined arithmetic that times and sizes itself.

Stages write formulas on `Sum`s and conditions. That builds a graph of `Node`s, each of which knows
its range and the clock at which it is ready. `Schedule` then emits only the nodes that an output
needs, with the delays that line them up.
"""

from .adders import add, add_with_carry, inverted
from .block_rom import block_roms, ram_read
from .conditions import all_of, any_of, at_least, differ, negate, settled
from .node import Node, Setting, constant, low_bits, shift_right
from .operations import clamp, maximum, minimum, multiply, multiply_in_dsps, select
from .rom import roms
from .schedule import Schedule
from .sum import Sum
from .tables import lookup, nearly_linear, tabulate

__all__ = [
    "Node",
    "Schedule",
    "Setting",
    "Sum",
    "add",
    "add_with_carry",
    "all_of",
    "any_of",
    "at_least",
    "block_roms",
    "clamp",
    "constant",
    "differ",
    "inverted",
    "lookup",
    "low_bits",
    "maximum",
    "minimum",
    "multiply",
    "multiply_in_dsps",
    "nearly_linear",
    "negate",
    "ram_read",
    "roms",
    "select",
    "settled",
    "shift_right",
    "tabulate",
]
