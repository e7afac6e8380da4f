"""The project's own Verilog models of the vendors' primitives."""

import re
from pathlib import Path

_PRIMITIVES = ("DP16KD", "MULT18X18D", "SB_RAM40_4K", "SB_SPRAM256KA")


def with_models(verilog: str, primitives: tuple[str, ...] = _PRIMITIVES) -> str:
    """`verilog`, followed by the model of each of `primitives` that it holds."""
    used = (name for name in primitives if re.search(rf"^\s*{name}\s", verilog, re.MULTILINE))
    return verilog + "".join(Path(__file__).with_name(f"{n.lower()}.v").read_text() for n in used)
