"""Registers for control logic. Arithmetic uses `datapath`."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data


def delayed(m: Module, value: Any, clocks: int, name: str, *, reset: bool = False) -> Any:
    """A value or a view, so many clocks later. Only valid bits need a `reset`."""
    shape = value.shape() if isinstance(value, data.View) else Value.cast(value).shape()
    for clock in range(1, clocks + 1):
        later = Signal(shape, name=f"{name}_d{clock}", reset_less=not reset)
        m.d.sync += later.eq(value)
        value = later
    return value


def load_enable(enable: Value, register: Any, value: Any) -> Any:
    """Load a register through its LUT. An `If` would use a clock enable, which is slower."""
    old = Value.cast(register)
    return old.eq(old ^ (old ^ Value.cast(value)) & enable.as_signed())


def at_line_start(m: Module, valid: Value, last: Value, name: str = "starts_line") -> Signal:
    """High from a reset, or a line's last beat, up to and during the next line's first."""
    flag = Signal(init=1, name=name)
    m.d.sync += load_enable(valid, flag, last)
    return flag


def equal_parts(a: Value, b: Value | int) -> Value:
    """Bits that are all high if `a` equals `b`. Each takes one LUT."""
    b, step = Value.cast(b), 4 if isinstance(b, Const | int) else 2
    b = Cat(b, Const(0, len(a)))[: len(a)]
    return Cat(a[at : at + step] == b[at : at + step] for at in range(0, len(a), step))


def equal(m: Module, a: Value, b: Value | int, name: str) -> Value:
    """Whether `a` equalled `b` two clocks ago. There is one LUT in front of each register."""
    return delayed(m, delayed(m, equal_parts(a, b), 1, f"{name}_parts").all(), 1, name)


def plus_one(count: Value) -> Value:
    """Written as `count + 1`, its lowest bit would take a cell to enter an iCE40's carry chain."""
    return Cat(~count[0], count[1:] + count[0])[: len(count)] if len(count) else count


def position(m: Module, bits: int, step: Any, wrap: Any, name: str) -> Value:
    """A count of `step`s, which returns to zero on one that comes with `wrap`."""
    count = Signal(bits, name=name)
    with m.If(step):
        m.d.sync += count.eq(Mux(wrap, 0, plus_one(count)))
    return count


def late_position(m: Module, bits: int, step: Value, wrap: Value, name: str) -> Value:
    """A `position`, a clock late. It has no enable, and clears straight from a register."""
    count, steps = Signal(bits, name=name, reset_less=True), delayed(m, step, 1, f"{name}_steps")
    clears = Signal(init=1, name=f"{name}_clears")
    m.d.sync += [clears.eq(step & wrap), count.eq(Mux(clears, 0, count + steps))]
    return count


def toggles(count: Value, step: Value) -> Value:
    """The bits that change as a count rises. LUTs find a few sooner than a carry chain does."""
    return Cat(step & count[:at].all() for at in range(len(count)))
