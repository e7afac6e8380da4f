"""Functions of one small number."""

from collections.abc import Callable

import numpy as np

from .adders import add
from .conditions import Curve
from .node import Node, low_bits, shift_right
from .rom import rom
from .sum import Sum

Function = Callable[[np.ndarray], np.ndarray]

_MOST_FRACTION_BITS = 10


def tabulate(x: Sum, function: Function) -> tuple[Node, tuple[int, ...]]:
    """The node behind a whole number x, and function(x) for each value of that node."""
    node, weight, offset = x.affine()
    return node, tuple(function(np.array(node.values) * int(weight) + int(offset)).tolist())


def lookup(x: Sum, function: Function) -> Sum:
    """Any function of x, from a table."""
    return Sum.of(rom(*tabulate(x, function)))


def nearly_linear(x: Sum, function: Function) -> Sum:
    """A monotonic function of x that is close to a line, such as a rounded product.

    It is an exact bipartite table: one ROM for x's high bits, one for its low bits, and an adder.
    The result is marked as a `Curve`, so that comparing it with a constant compares x instead.
    """
    node, table = tabulate(x, function)
    options = (
        _two_tables(node, table, split, fraction_bits)
        for fraction_bits in range(_MOST_FRACTION_BITS)
        for split in (5, 4)
    )
    result = next(filter(None, options), None) or rom(node, table)
    return Sum.of(Curve(node, table).marking(result))


def _two_tables(x: Node, table: tuple[int, ...], split: int, fraction_bits: int) -> Node | None:
    """Solve (coarse[high bits] + fine[low bits]) >> fraction_bits == table, if that can be done.

    Each entry bounds coarse - (-fine) from both sides. Such bounds on differences are a shortest
    path problem, which Bellman and Ford's relaxation solves or, by not settling, shows unsolvable.
    """
    high, low = shift_right(x, split), low_bits(x, split)
    row, column = np.divmod(np.array(x.values) - (high.lo << split), 1 << split)
    least = np.array(table) << fraction_bits
    most = least + (1 << fraction_bits) - 1
    coarse, fine = np.full(len(high.values), most.max()), np.zeros(1 << split, int)
    for _ in range(len(coarse) + len(fine)):
        np.minimum.at(coarse, row, most - fine[column])
        np.maximum.at(fine, column, least - coarse[row])
        if (coarse[row] + fine[column] <= most).all():
            coarse, fine = coarse + fine.min(), fine[low.lo : low.hi + 1] - fine.min()
            both = add(rom(high, tuple(coarse.tolist())), rom(low, tuple(fine.tolist())))
            return shift_right(both, fraction_bits)
    return None
