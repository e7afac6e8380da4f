"""The project's own Verilog models of the vendors' primitives."""

from collections.abc import Container
from pathlib import Path

PRIMITIVES = ("DP16KD", "MULT18X18D", "SB_RAM40_4K", "SB_SPRAM256KA")


def with_models(verilog: str, primitives: Container[str] = PRIMITIVES) -> str:
    """`verilog`, followed by the model of each of `primitives` that has one."""
    used = (name for name in PRIMITIVES if name in primitives)
    return verilog + "".join(Path(__file__).with_name(f"{n.lower()}.v").read_text() for n in used)
