"""One registered adder, shaped for a carry chain."""

from amaranth import Cat, Const, Value, signed

from .node import Node, low_bits, shared, shift_right

_LONGEST_CHAIN = 32  # keeps 48 MHz on the slowest part, the UP5K


@shared
def add(x: Node, y: Node, shift: int = 0, subtract: bool = False) -> Node:
    """x + (y << shift), or x - (y << shift). The bits of x below the shift bypass the adder."""
    least, most = (-y.hi, -y.lo) if subtract else (y.lo, y.hi)
    lo, hi = x.lo + (least << shift), x.hi + (most << shift)
    top = shift_right(x, shift)
    if x is y and x.lo < 0 < shift and not subtract:
        upper = _shared_sign_sum(top, y, lo >> shift, hi >> shift)
    else:
        upper = _carry_chain(top, y, subtract, lo >> shift, hi >> shift)
    return _concatenated(low_bits(x, shift), upper, shift, lo, hi) if shift else upper


def _carry_chain(x: Node, y: Node, subtract: bool, lo: int, hi: int) -> Node:
    width = max(x.width, y.width)
    if not subtract and x.lo == x.hi == 0:
        return y
    if width > _LONGEST_CHAIN:
        half = width // 2
        low = add(low_bits(x, half), low_bits(y, half), 0, subtract)
        high = add(
            add(shift_right(x, half), shift_right(y, half), 0, subtract), shift_right(low, half)
        )
        return _concatenated(low_bits(low, half), high, half, lo, hi)
    if not subtract:
        return Node("sum", lambda a, b: a + b, (x, y), lo, hi)
    if y.is_constant:
        return Node("difference", lambda a, b: a - b, (x, y), lo, hi)
    return Node("difference", lambda a, b: a + b + 1, (x, inverted(y, x.time)), lo, hi)


def _shared_sign_sum(x: Node, y: Node, lo: int, hi: int) -> Node:
    """x + y, which share a sign bit. nextpnr hangs on an iCE40 adder with one net on both sides."""
    bits = y.width - 1

    def logic(a: Value, b: Value) -> Value:
        return Cat((a | Const(0, y.shape))[:bits] + b[:bits], b[-1]).as_signed()

    return Node("sum", logic, (x, y), lo, hi)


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
