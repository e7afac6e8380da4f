"""A user's module on the compiled path: Yosys reads it, and CXXRTL runs it."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from ...support.cache import cached
from ...support.errors import InputError, ToolError
from ...support.tools import run_tool, tool_identity
from ..compiled import load_model, run_model
from ..compilers.cxxrtl import compile_model
from ..simulator import Columns
from .harness import Harness
from .module import Module, Port, Unreadable, no_model, refuse_unknown_modules
from .sources import Sources

_MOST_TURNS = 70_000  # of a loop that is unrolled
_SLANG = (
    "read_slang -j 1 --single-unit --compat vcs --allow-use-before-declare --ignore-timing "
    f"--ignore-assertions --empty-blackboxes --unroll-limit {_MOST_TURNS} --timescale 1ns/1ps"
)
# Slang takes an array that shifts for a memory with a port for each word, which is far too slow.
_FEW_PORTS = "select -assert-max 200 t:$memwr_v2"
_LOWER = """
proc
flatten
delete t:$print t:$check
opt_expr
opt_clean -purge
async2sync t:$adff t:$adffe t:$aldff t:$aldffe t:$dffsr t:$dffsre
rename -top dut
tee -o check.txt check
write_json dut.json
write_rtlil dut.il
"""
_LARGE = 2_000  # cells


class CompiledModule(Module):
    """Two-state: whatever is unknown is 0."""

    simulator, batch = "compiled", 1 << 16

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        scripts = [each + _LOWER for each in _readers(sources)]
        made_from = [*chain(*sources.files.items()), *scripts, tool_identity("yosys")]
        self._folder = cached("modules", made_from, partial(self._read, scripts))
        module = json.loads((self._folder / "dut.json").read_bytes())["modules"]["dut"]
        self.ports = [_port(name, port) for name, port in module["ports"].items()]
        self._cells = list(module["cells"].values())
        if boxes := [each["type"] for each in self._cells if not each["type"].startswith("$")]:
            raise no_model(boxes)
        problems = (self._folder / "check.txt").read_text()
        if driven := re.search(r"multiple conflicting drivers for dut\.\\?(\S+)", problems):
            raise Unreadable(f"{driven[1]} has several drivers")
        clocks = {bit for each in self._cells for bit in each["connections"].get("CLK", ())}
        if clocks := {bit for bit in clocks if isinstance(bit, int)}:
            named = (name for name, port in module["ports"].items() if {*port["bits"]} == clocks)
            inputs = {port.name for port in self.ports if port.direction == "input"}
            self.clock = next((name for name in named if name in inputs), None)
            if len(clocks) > 1 or not self.clock:
                raise Unreadable("it has registers on a second clock, or on one made by logic")
        self._libraries: dict[str, Path] = {}

    def _read(self, scripts: list[str], folder: Path) -> None:
        """Slang reads all of SystemVerilog, and Yosys's own reader forgives more in old Verilog."""
        self.sources.write(folder)
        causes = []
        for script in scripts:
            (folder / "read.ys").write_text(script)
            try:
                run_tool(
                    "yosys", ["-q", "-e", _STRICT, "read.ys"], folder, label="reading the module"
                )
            except ToolError as error:
                refuse_unknown_modules(error.log)
                cause = str(error).removeprefix("yosys failed: ").replace("ERROR: ", "")
                causes.append(self.sources.in_own_names(cause))
                if "unroll limit" in error.log:  # which the other reader would follow for ever
                    turns = f"does not end within {_MOST_TURNS:,} turns"
                    raise InputError(f"the module hangs: a loop {turns} ({causes[0]})") from None
            else:
                return
        raise Unreadable(causes[causes[0].startswith("Assertion failed")])

    @contextmanager
    def start(self, harness: Harness) -> Iterator[Callable[[Columns, Columns], Columns]]:
        verilog = harness.verilog("dut")
        if verilog not in self._libraries:
            self._libraries[verilog] = self._compile(harness, verilog)
        with ExitStack() as cleanup:
            yield partial(run_model, *load_model(self._libraries[verilog], cleanup), harness)

    def _compile(self, harness: Harness, verilog: str) -> Path:
        files = {"dut.il": (self._folder / "dut.il").read_text(), "harness.v": verilog}
        read = "read_rtlil dut.il; read_verilog harness.v; hierarchy -top skingate_harness"
        rising_only = all(map(_is_rising_only, self._cells))
        return compile_model(
            harness, files, read, len(self._cells) > _LARGE, rising_only=rising_only
        )


# Yosys's own reader takes a name such as `u.x` for a new wire, and only warns.
_STRICT = r"Identifier `\S*\.\S*' is implicitly declared"


def _readers(sources: Sources) -> tuple[str, str]:
    top, units, params = sources.top, " ".join(sources.units), sources.params.items()
    for_slang = "".join(f" -G {name}={value}" for name, value in params)
    for_yosys = "".join(f" -chparam {name} 32'sd{value % 2**32}" for name, value in params)
    return (
        f"{_SLANG} --top {top}{for_slang} {units}\n{_FEW_PORTS}",
        f"read_verilog -defer -nodisplay{' -sv' * sources.is_systemverilog} {units}\n"
        f"hierarchy -check -top {top}{for_yosys}",
    )


def _port(name: str, port: dict[str, Any]) -> Port:
    low = port.get("offset", 0)
    indices = range(low, low + len(port["bits"]))
    return Port(name, port["direction"], indices[::-1] if port.get("upto") else indices)


def _is_rising_only(cell: dict[str, Any]) -> bool:
    is_clocked = any(isinstance(bit, int) for bit in cell["connections"].get("CLK", ()))
    is_falling = is_clocked and not int(cell["parameters"]["CLK_POLARITY"], 2)
    return not (is_falling or "latch" in cell["type"])
