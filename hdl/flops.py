"""Two ways to write a register, for control logic. Arithmetic uses `datapath`."""

from typing import Any

from amaranth import Module, Signal, Value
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
    """Load a register that has a reset. An `If` would put that reset in a slow clock enable."""
    old = Value.cast(register)
    return old.eq(old ^ (old ^ Value.cast(value)) & enable.as_signed())


def at_line_start(m: Module, valid: Value, last: Value, name: str = "starts_line") -> Signal:
    """High from a reset, or a line's last tick, up to and during the next line's first."""
    flag = Signal(init=1, name=name)
    m.d.sync += load_enable(valid, flag, last)
    return flag
