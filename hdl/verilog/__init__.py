"""Readable Verilog-2005 from Amaranth's RTLIL.

Yosys flattens the design, but its own writer gives every operator a numbered wire and leaves
widths implicit, which linters refuse. So the netlist is printed here.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from ...support.cache import cached
from ...support.tools import run_tool, tool_identity
from .module import ModuleWriter, Verilog

_FLATTEN = """
read_rtlil design.il
proc -norom
flatten -noscopeinfo -separator _
opt_expr -keepdc
opt_merge -keepdc t:$dff %n
opt_clean -purge
memory_collect
memory_nordff
opt_clean -purge
write_json design.json
"""


def to_verilog(rtlil: str, name: str, ports: Sequence[str]) -> Verilog:
    """The module `name` and all that it holds, as one module with `ports` in that order."""

    def flatten(folder: Path) -> None:
        (folder / "design.il").write_text(rtlil)
        (folder / "flatten.ys").write_text(_FLATTEN)
        run_tool("yosys", ["-q", "flatten.ys"], folder, label="writing Verilog")

    folder = cached("verilog", [rtlil, _FLATTEN, tool_identity("yosys")], flatten)
    module = json.loads((folder / "design.json").read_text())["modules"][name]
    return ModuleWriter(name, ports, module).verilog()
