"""Verilator, for large designs. Its makefile refuses a path with spaces, so it is not used."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ...hdl import Design
from ...support.cache import cached
from ...support.errors import ToolError
from ...support.parallel import parallel_map
from ...support.tools import run_tool, tool_identity
from .driver import FLAGS, LIBRARY, clocks_header, library, ports_header

_OLDEST = 5
_FLAGS = [*FLAGS, "-DVL_TIME_CONTEXT"]  # or the runtime would need a function for the time
_OPTIONS = "--cc -O3 --x-assign 0 --x-initial 0 -Wno-fatal -Wno-lint --prefix Vtop --Mdir ."
_RUNTIME = '#include "verilated.cpp"\n#include "verilated_threads.cpp"\n'


def compile_model(design: Design, verilog: str, clocks: Sequence[str]) -> Path:
    installation = _installation()

    def build(folder: Path) -> None:
        arguments = [*_OPTIONS.split(), "--top-module", design.name, "design.v"]
        run_tool("verilator", arguments, folder, label="translating the circuit")
        made = sorted(path.name for path in folder.glob("Vtop*.cpp"))
        once = [name for name in made if "Slow" in name]  # these only set the circuit up
        often = [*(name for name in made if name not in once), "driver.cpp"]
        for name, sources in (("once", once), ("often", often)):
            (folder / f"{name}.cpp").write_text("".join(f'#include "{n}"\n' for n in sources))
        jobs = ("often", "-O2"), ("once", "-O0")
        objects = parallel_map(lambda job: _compile(folder, installation, *job), jobs)
        linked = [*objects, str(installation / "runtime.o"), *LIBRARY]
        run_tool("c++", linked, folder, label="compiling the circuit")

    header = ports_header(design, str) + clocks_header(clocks, clocks)
    settings = [_OPTIONS, installation.name]
    return library("verilator", {"design.v": verilog, "ports.h": header}, settings, build)


def _installation() -> Path:
    """A folder with Verilator's runtime, compiled, and the path of its headers."""

    def make(folder: Path) -> None:
        version = re.search(r"Verilator (\d+)", run_tool("verilator", ["--version"], folder))
        if not version or int(version[1]) < _OLDEST:
            raise ToolError(f"Verilator {_OLDEST} or later is needed")
        root = run_tool("verilator", ["--getenv", "VERILATOR_ROOT"], folder).splitlines()[-1]
        (folder / "root").write_text(root)
        (folder / "runtime.cpp").write_text(_RUNTIME)
        _compile(folder, folder, "runtime", "-O1")

    tools = *map(tool_identity, ("verilator", "c++")), os.environ.get("VERILATOR_ROOT", "")
    return cached("compiled", [*tools, _RUNTIME, *_FLAGS], make)


def _compile(folder: Path, installation: Path, name: str, effort: str) -> str:
    headers = (installation / "root").read_text() + "/include"
    arguments = [*_FLAGS, f"-I{headers}", f"-I{headers}/vltstd", effort, "-c", f"{name}.cpp"]
    run_tool("c++", arguments, folder, label="compiling the circuit")
    return f"{name}.o"
