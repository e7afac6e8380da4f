# amaranth: UnusedElaboratable=no
"""Operations that are not linear: multiplexers, minimum, maximum and multiplication."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product
from operator import mul

from amaranth import Module, Mux, Value

from ..multiplier import ECP5_BITS, Multiplier
from .conditions import at_least
from .node import Node, constant, digits, shared
from .rom import rom
from .sum import Number, Sum, common_unit

_WIDEST_SQUARE_TABLE = 9


def select(condition: Node, then: Sum | Number, otherwise: Sum | Number) -> Sum:
    then, otherwise = Sum.of(then), Sum.of(otherwise)
    if condition.is_constant:
        return then if condition.lo else otherwise
    if not (then - otherwise).terms:
        return otherwise + Sum.of(condition) * (then.offset - otherwise.offset)
    unit = common_unit(each.unit for each in (then, otherwise) if each != Sum())
    return Sum.of(_mux(condition, (then / unit).node(), (otherwise / unit).node())) * unit


@shared
def _mux(condition: Node, a: Node, b: Node) -> Node:
    return Node("choice", Mux, (condition, a, b), min(a.lo, b.lo), max(a.hi, b.hi))


def maximum(*values: Sum) -> Sum:
    def larger(a: Sum, b: Sum) -> Sum:
        return select(at_least(a, b), a, b).within(max(a.lo, b.lo), max(a.hi, b.hi))

    return _reduce_tree(larger, values)


def minimum(*values: Sum) -> Sum:
    def smaller(a: Sum, b: Sum) -> Sum:
        return select(at_least(a, b), b, a).within(min(a.lo, b.lo), min(a.hi, b.hi))

    return _reduce_tree(smaller, values)


def clamp(x: Sum, lo: int, hi: int) -> Sum:
    return minimum(maximum(x, Sum.of(lo)), Sum.of(hi))


def _reduce_tree(combine: Callable[[Sum, Sum], Sum], values: Sequence[Sum]) -> Sum:
    while len(values) > 1:
        values = [reduce(combine, values[at : at + 2]) for at in range(0, len(values), 2)]
    return values[0]


class _Product(Node):
    def build(self, m: Module, *inputs: Value) -> Value:
        dsp = Multiplier()
        m.submodules += dsp
        m.d.comb += [dsp.a.eq(inputs[0]), dsp.b.eq(inputs[1])]
        return dsp.p


def multiply_in_dsps(a: Sum, b: Sum) -> Sum:
    """a * b, with a DSP for each pair of digits. A register follows it, as it lies far away."""
    bits, total = ECP5_BITS - 1, Sum()
    factors = (enumerate(digits((each / each.unit).node(), bits)) for each in (a, b))
    for (i, x), (j, y) in product(*factors):
        clocks = Multiplier.latency + 1
        part = _Product("product", mul, (x, y), *_product_range(x, y), clocks, follows_dsp=True)
        total += Sum.of(part) * (1 << bits * (i + j))
    return total * (a.unit * b.unit)


def multiply(a: Sum, b: Sum) -> Sum:
    """a * b, in logic: one partial product for each bit of the narrower factor."""
    if not a.terms or not b.terms:
        return a * b.offset if a.terms else b * a.offset
    factors = (a / a.unit).node(), (b / b.unit).node()
    x, y = sorted(factors, key=lambda each: (each.width, each.serial))
    if x is y and x.width <= _WIDEST_SQUARE_TABLE:
        return Sum.of(rom(x, tuple(each * each for each in x.values))) * (a.unit * b.unit)
    rows = Sum()
    for at, bit in enumerate(digits(x, 1)):
        weight = -1 << at if bit.lo < 0 else 1 << at  # a sign bit is 0 or -1
        row = (y if bit.lo else constant(0)) if bit.is_constant else _mux(bit, y, constant(0))
        rows += Sum.of(row) * weight
    return rows.within(*_product_range(x, y)) * (a.unit * b.unit)


def _product_range(x: Node, y: Node) -> tuple[int, int]:
    corners = [p * q for p in (x.lo, x.hi) for q in (y.lo, y.hi)]
    return min(corners), max(corners)
