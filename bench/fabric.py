"""Clock rate and area of an exported core, by the method of docs/speed.md."""

import json
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from skingate.hdl import Design
from skingate.support.cache import cached
from skingate.support.errors import ToolError
from skingate.support.families import FAMILIES
from skingate.support.tools import run_tool, tool_identity

SEEDS = (1, 2, 3)


@dataclass(frozen=True)
class Part:
    family: str
    arguments: str
    pins: int


PARTS = {
    "hx8k": Part("ice40", "--hx8k --package ct256", 206),
    "up5k": Part("ice40", "--up5k --package sg48", 39),
    "ecp5": Part("ecp5", "--25k --package CABGA381 --speed 6", 197),
    "ecp5-45f": Part("ecp5", "--45k --package CABGA381 --speed 6", 203),
    "ecp5-85f": Part("ecp5", "--85k --package CABGA381 --speed 6", 205),
}


@dataclass(frozen=True)
class Figures:
    mhz: float
    cells: int
    rams: int
    multipliers: int
    single_port_rams: int


def measure(design: Design, part_name: str) -> Figures:
    part = PARTS[part_name]
    family = FAMILIES[part.family]
    # A DSP that a design instantiates is kept anyway, but an UltraPlus's must be inferred.
    dsps = family.with_dsps if part_name == "up5k" and design.family else family.without_dsps
    synthesis = f"synth_{family.name} {dsps}".strip()
    netlist = _synthesise(design.verilog() + _wrapper(design, part.pins), synthesis)
    reports = [report for seed in SEEDS if (report := _place(netlist, part, seed))]
    rates = [min(clock["achieved"] for clock in each["fmax"].values()) for each in reports]
    rates += [0] * (len(SEEDS) - len(reports))
    counts = reports[0]["utilization"]
    used = {name: counts[cell]["used"] for cell, name in family.resources.items() if cell in counts}
    others = (used.get(name, 0) for name in ("block_rams", "multipliers", "single_port_rams"))
    return Figures(median(rates), used.get("logic_cells") or used["luts"], *others)


def _wrapper(design: Design, pins: int) -> str:
    """One register on every port. Where pins run out, outputs fold by XOR and inputs shift in."""
    inputs, outputs = (sum(map(len, each.values())) for each in (design.inputs, design.outputs))
    fed = inputs if inputs < pins - 1 else pins - 2
    folded = min(outputs, pins - fed - 1)
    connections = [f".{design.clock.name}(clk)"]
    for bus, ports in (("taken", design.inputs), ("given", design.outputs)):
        at = 0
        for name, signal in ports.items():
            connections.append(f".{name}({bus}[{at} +: {len(signal)}])")
            at += len(signal)
    slices = (f"held[{min(at + folded, outputs) - 1}:{at}]" for at in range(0, outputs, folded))
    return f"""
module top(input clk, input [{fed - 1}:0] i, output [{folded - 1}:0] o);
  reg [{inputs - 1}:0] taken;
  wire [{outputs - 1}:0] given;
  reg [{outputs - 1}:0] held;
  always @(posedge clk) begin taken <= {"i" if fed == inputs else "{taken, i}"}; held <= given; end
  assign o = {" ^ ".join(slices)};
  {design.name} core({", ".join(connections)});
endmodule
"""


def _synthesise(verilog: str, synthesis: str) -> str:
    script = f"read_verilog top.v; {synthesis} -top top -json top.json"

    def make(folder: Path) -> None:
        (folder / "top.v").write_text(verilog)
        run_tool("yosys", ["-l", "log", "-p", script], folder)

    folder = cached("bench", [verilog, script, tool_identity("yosys")], make)
    return (folder / "top.json").read_text()


def _place(netlist: str, part: Part, seed: int) -> dict | None:
    """None if this seed finds no room for a nearly full chip's last cells."""
    tool = FAMILIES[part.family].placer
    arguments = f"{part.arguments} --freq 200 --timing-allow-fail --seed {seed}"

    def make(folder: Path) -> None:
        (folder / "top.json").write_text(netlist)
        files = ["--json", "top.json", "--report", "report.json", "--log", "log"]
        run_tool(tool, arguments.split() + files, folder)
        (folder / "top.json").unlink()

    try:
        folder = cached("bench", [netlist, arguments, tool_identity(tool)], make)
    except ToolError as error:
        if "legal placement" in str(error):
            return None
        raise
    return json.loads((folder / "report.json").read_text())
