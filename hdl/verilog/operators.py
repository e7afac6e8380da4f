"""Yosys's combinational cells as Verilog expressions.

Each operand is extended or cut to its operator's width. Verilog's rules for widths then change
nothing, however the expressions are nested.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Bits = list[int | str]  # net numbers, or "0", "1" and "x"; the lowest first

_UNARY = {"$not": "~", "$neg": "-"}
_BINARY = {"$add": "+", "$sub": "-", "$mul": "*", "$and": "&", "$or": "|", "$xor": "^"}
_REDUCING = {"$reduce_and": "&", "$reduce_or": "|", "$reduce_bool": "|", "$reduce_xor": "^"}
_COMPARING = {"$eq": "==", "$ne": "!=", "$lt": "<", "$le": "<=", "$gt": ">", "$ge": ">="}
_SHIFTING = {"$shl": "<<", "$shr": ">>", "$shift": ">>", "$sshr": ">>>"}
# The low bits of these depend only on their operands' low bits.
NARROWABLE = {*_UNARY, *_BINARY, "$mux", "$pmux", "$shl"}


class Name(str):
    """Text that names a net, or part of one. As an operand it needs no parentheses."""


class InvertedName(str):
    """`~` and a `Name`. It needs parentheses only behind another unary operator."""


@dataclass(frozen=True)
class Cell:
    type: str
    ports: dict[str, Bits]
    parameters: dict[str, str]
    attributes: dict[str, str]

    @classmethod
    def of(cls, cell: dict[str, Any]) -> Cell:
        kind = cell["type"].removeprefix("\\")  # an Instance of one of Yosys's own cells has it
        return cls(kind, cell["connections"], cell["parameters"], cell["attributes"])

    def number(self, parameter: str) -> int:
        return int(self.parameters.get(parameter, "0"), 2)

    def sized(self, port: str, width: int) -> Bits:
        bits = self.ports[port]
        fill = bits[-1] if bits and self.number(f"{port}_SIGNED") else "0"
        return (bits + [fill] * width)[:width]


def natural_width(cell: Cell) -> int:
    """How wide the cell's whole expression is. Bits of Y beyond that are zero."""
    if cell.type in NARROWABLE:
        return len(cell.ports["Y"])
    return max(len(cell.ports["A"]), len(cell.ports["Y"])) if cell.type in _SHIFTING else 1


def expression(cell: Cell, width: int, operand: Callable[[Bits], str]) -> str:
    """The low `width` bits of the cell's output. `operand` gives the text for some bits."""
    kind, ports = cell.type, cell.ports

    def side(port: str, width: int, signed: bool = False) -> str:
        text = operand(cell.sized(port, width))
        return f"$signed({text})" if signed and cell.number(f"{port}_SIGNED") else text

    def prefixed(sign: str, text: str) -> str:
        if isinstance(text, InvertedName):
            return f"{sign}({text})"
        return InvertedName(sign + text) if sign == "~" and isinstance(text, Name) else sign + text

    if kind in _UNARY:
        return prefixed(_UNARY[kind], side("A", width))
    if kind in _BINARY:
        # The sign changes no bit here, but it lets synthesis drop the extension again.
        extended = min(len(ports["A"]), len(ports["B"])) < width
        return f"{side('A', width, extended)} {_BINARY[kind]} {side('B', width, extended)}"
    if kind in _REDUCING:
        return prefixed(_REDUCING[kind], operand(ports["A"]))
    if kind == "$logic_not":
        return prefixed("~|" if len(ports["A"]) > 1 else "~", operand(ports["A"]))
    if kind in _COMPARING:
        common = max(len(ports["A"]), len(ports["B"]))
        return f"{side('A', common, True)} {_COMPARING[kind]} {side('B', common, True)}"
    if kind in _SHIFTING:
        # The braces keep an unsigned neighbour from taking the sign away.
        return f"{{{side('A', width, True)} {_SHIFTING[kind]} {operand(ports['B'])}}}"
    if kind in ("$mux", "$pmux"):
        step = len(ports["A"])
        choices = (
            f"{operand([select])} ? {operand(ports['B'][at * step :][:width])} : "
            for at, select in enumerate(ports["S"])
        )
        return "".join(choices) + side("A", width)
    raise NotImplementedError(f"no Verilog is written for Yosys's cell {kind}")
