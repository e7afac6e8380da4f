"""The exported Verilog after synthesis: a family's cells, compiled through CXXRTL."""

import json
import re
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from ..hdl import Design
from ..support.cache import cached
from ..support.errors import ToolError
from ..support.families import FAMILIES, ICE40
from ..support.tools import run_tool, tool_identity
from .compiled import Compiled
from .compilers.cxxrtl import compile_model
from .primitives import with_models

# Elsewhere Yosys's models are a second opinion. It has none of the first two, and takes minutes
# to read its own of the third.
_OUR_MODELS = {"DP16KD", "MULT18X18D", "SB_SPRAM256KA"}
# The modes that a pin chooses, which a model cannot refuse by itself.
_TIED_LOW = {
    "DP16KD": "WEB|RST[AB]|CS[AB][0-2]",
    "MULT18X18D": "SOURCE[AB]|RST0",
    "SB_SPRAM256KA": "STANDBY|SLEEP",
}
_SYNTHESIS = """
read_verilog design.v
synth_{family.name} {family.with_dsps} -top {top}
check -assert
delete =A:blackbox =A:whitebox
splitnets
opt_clean -purge
rename -hide c:* w:*
write_json netlist.json
write_verilog -noattr netlist.v
"""


@dataclass(frozen=True)
class Synthesised:
    """A netlist as Verilog, and as a module of Yosys's JSON."""

    verilog: str
    module: dict[str, Any]


class Netlist(Compiled):
    """Synthesises the design for its family, and runs the cells. There are no delays."""

    batch = 1 << 14

    def __init__(self, design: Design) -> None:
        self.family = design.family or ICE40.name
        super().__init__(replace(design, family=self.family))

    def compile(self) -> Path:
        family = self.family
        netlist = synthesise(self.design, family)
        _refuse_unmodelled(netlist.module, family)
        read = (
            f"read_verilog -defer -nowb +/{family}/cells_sim.v; "
            "read_verilog -defer -overwrite design.v; "
            f"hierarchy -check -top {self.design.name}"
        )
        cells = {cell["type"] for cell in netlist.module["cells"].values()}
        files = {"design.v": with_models(netlist.verilog, cells & _OUR_MODELS)}
        return compile_model(self.design, files, read, is_large=True)


def synthesise(design: Design, family: str) -> Synthesised:
    script = _SYNTHESIS.format(family=FAMILIES[family], top=design.name)
    files = design.printed().for_yosys | {"synthesis.ys": script}

    def make(folder: Path) -> None:
        for name, text in files.items():
            (folder / name).write_text(text)
        run_tool("yosys", ["-q", "synthesis.ys"], folder, label=f"synthesising for {family}")

    folder = cached("netlists", [*chain(*files.items()), tool_identity("yosys")], make)
    modules = json.loads((folder / "netlist.json").read_text())["modules"]
    return Synthesised((folder / "netlist.v").read_text(), modules[design.name])


def _refuse_unmodelled(module: dict[str, Any], family: str) -> None:
    clock = module["ports"]["clk"]["bits"]
    for cell in module["cells"].values():
        kind, pins = cell["type"], cell["connections"]
        if not re.fullmatch(FAMILIES[family].modelled_cells, kind):
            raise ToolError(f"the {family} netlist holds a {kind}, which has no model")
        for pin, bits in pins.items():
            if re.fullmatch(_TIED_LOW.get(kind, ""), pin) and bits != ["0"]:
                raise ToolError(f"the netlist drives {pin} of a {kind}, a mode that has no model")
        if kind == "DP16KD":
            sides = (side for side in "AB" if pins.get(f"CE{side}") != ["0"])
            if any(pins.get(f"CLK{side}") != clock for side in {"A", *sides}):
                raise ToolError("the netlist has a DP16KD on another clock, which has no model")
