"""One registered adder, shaped for a carry chain."""

from math import ceil

from amaranth import Cat, Const, Value, signed

from .node import Node, constant, low_bits, shared, shift_right

_LONGEST_CHAIN = 32
_LONGEST_CHAIN_AFTER_DSP = 16  # DSPs spread their adders over the chip, so routes are long


@shared
def add(x: Node, y: Node, shift: int = 0, subtract: bool = False) -> Node:
    """x + (y << shift), or x - (y << shift). The bits of x below the shift bypass the adder."""
    addend = (constant(~y.lo) if y.is_constant else inverted(y, x.time)) if subtract else y
    lo, hi = x.lo + (addend.lo + subtract << shift), x.hi + (addend.hi + subtract << shift)
    top = shift_right(x, shift)
    if x is addend and x.lo < 0 < shift:
        upper = _shared_sign_sum(top, y, lo >> shift, hi >> shift)
    else:
        upper = add_with_carry(top, addend, constant(int(subtract)))
    return _concatenated(low_bits(x, shift), upper, shift, lo, hi) if shift else upper


def add_with_carry(x: Node, y: Node, carry: Node) -> Node:
    """A long chain is cut up, into pieces that work one after another."""
    lo, hi, width = x.lo + y.lo + carry.lo, x.hi + y.hi + carry.hi, max(x.width, y.width)
    if x.lo == x.hi == carry.hi == 0:
        return y
    is_spread = x.follows_dsp or y.follows_dsp
    if width > (longest := _LONGEST_CHAIN_AFTER_DSP if is_spread else _LONGEST_CHAIN):
        bits = ceil(width / ceil(width / longest))
        low = add_with_carry(low_bits(x, bits), low_bits(y, bits), carry)
        crossing = shift_right(low, bits)
        if is_spread:  # the carry has a clock to cross in
            crossing = Node("carry", lambda v: v, (crossing,), crossing.lo, crossing.hi)
        high = add_with_carry(shift_right(x, bits), shift_right(y, bits), crossing)
        return _concatenated(low_bits(low, bits), high, bits, lo, hi)
    return Node("sum", lambda a, b, c: a + b + c if carry.hi else a + b, (x, y, carry), lo, hi)


def _shared_sign_sum(x: Node, y: Node, lo: int, hi: int) -> Node:
    """x + y, which share a sign bit. nextpnr hangs on an iCE40 adder with one net on both sides."""
    bits = y.width - 1

    def logic(a: Value, b: Value) -> Value:
        low = (a | Const(0, y.shape))[:bits] + b[:bits]
        return Cat(low[: total.width - 1], b[-1]).as_signed()

    total = Node("sum", logic, (x, y), lo, hi)
    return total


@shared
def inverted(y: Node, due: int) -> Node:
    """~y, inverted in the last register of y's delay, to save an iCE40 a LUT before the carry."""
    clock = Node("clock", lambda: Const(0), (), 0, 0, clocks=max(0, due - 1))
    return Node("inverse", lambda v, _: ~(v | Const(0, signed(1))), (y, clock), ~y.hi, ~y.lo)


def _concatenated(low: Node, high: Node, bits: int, lo: int, hi: int) -> Node:
    def join(a: Value, b: Value) -> Value:
        both = Cat(a, Const(0, bits - len(a)), b)
        return both.as_signed() if b.shape().signed else both

    return Node("total", join, (low, high), lo, hi, clocks=0)
