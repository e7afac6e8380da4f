"""The graph's nodes: integers with a known range, ready at a known clock."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import Any

from amaranth import Const, Module, Shape, Signal, Value

# The same operation on the same nodes gives the same node, so common subexpressions are shared.
shared = lru_cache(maxsize=1 << 12)


@dataclass(eq=False, repr=False)
class Node:
    """An integer from `lo` to `hi`: `logic` applied to `inputs`, registered unless `clocks` is 0.

    It is valid `time` clocks after the graph's inputs. `ones` are bits that are always set.
    `meaning` describes the node to later operations, so that they can simplify.
    `follows_dsp` passes on to every node that depends on this one.
    """

    name: str
    logic: Callable[..., Value]
    inputs: tuple[Node, ...]
    lo: int
    hi: int
    clocks: int = 1
    ones: int = 0
    meaning: Any = None
    follows_dsp: bool = False
    serial: int = field(default_factory=count().__next__)

    def __post_init__(self) -> None:
        self.time: int = max((each.time for each in self.inputs), default=0) + self.clocks
        self.follows_dsp |= any(each.follows_dsp for each in self.inputs)
        if (self.lo < 0) == (self.hi < 0):
            varying = (self.lo ^ self.hi).bit_length()
            self.ones |= self.lo >> varying << varying
        if self.is_constant:  # constants outlive a graph, so their age must not order anything
            self.serial = -1

    @classmethod
    def source(cls, name: str, value: Value) -> Node:
        """An unsigned input of the graph."""
        return cls(name, lambda: value, (), 0, (1 << len(value)) - 1, clocks=0)

    @property
    def is_constant(self) -> bool:
        return self.lo == self.hi

    @property
    def values(self) -> range:
        return range(self.lo, self.hi + 1)

    @property
    def shape(self) -> Shape:
        signed = self.lo < 0
        return Shape(max(1, max(self.hi, ~self.lo).bit_length() + signed), signed)

    @property
    def width(self) -> int:
        return self.shape.width

    def build(self, m: Module, *inputs: Value) -> Value:
        return self.logic(*inputs)


class Setting(Node):
    """A value that is constant for a frame, so each pipeline stage needs a copy, not a delay.

    `meaning` is the register. `logic(time)` is the load enable of the copy for the stage at `time`.
    """

    @classmethod
    def of(cls, signal: Signal, load_for: Callable[[int], Value], earliest: int) -> Node:
        lo = -(signal.shape().signed << len(signal) - 1)
        hi = lo + (1 << len(signal)) - 1
        return cls(signal.name, load_for, (), lo, hi, clocks=earliest, meaning=signal)


@shared
def constant(value: int) -> Node:
    return Node("constant", lambda: Const(value), (), value, value, clocks=0)


@shared
def narrowed(x: Node, lo: int, hi: int) -> Node:
    """`x` with its range cut to `lo` to `hi`. The result is undefined if `x` is outside that."""
    lo, hi = max(lo, x.lo), min(hi, x.hi)
    if lo >= hi:
        return constant(lo)
    return x if (lo, hi) == (x.lo, x.hi) else Node(x.name, lambda v: v, (x,), lo, hi, clocks=0)


@shared
def shift_right(x: Node, bits: int) -> Node:
    """x >> bits."""
    lo, hi = x.lo >> bits, x.hi >> bits
    if lo == hi:
        return constant(lo)
    return Node("high", lambda v: v.shift_right(bits), (x,), lo, hi, clocks=0) if bits else x


@shared
def low_bits(x: Node, bits: int) -> Node:
    """The lowest `bits` bits of x, unsigned."""
    top = (1 << bits) - 1
    if x.is_constant:
        return constant(x.lo & top)
    return x if 0 <= x.lo <= x.hi <= top else Node("low", lambda v: v, (x,), 0, top, clocks=0)


def digits(x: Node, bits: int) -> list[Node]:
    """`x` in base 2^bits, lowest first. Only the highest digit can be negative."""
    *lower, highest = range(0, x.width, bits)
    return [*(low_bits(shift_right(x, at), bits) for at in lower), shift_right(x, highest)]
