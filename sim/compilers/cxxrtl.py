"""Yosys's CXXRTL, which needs only a C++ compiler."""

from collections.abc import Sequence
from pathlib import Path

from ...support.tools import run_tool, tool_identity
from .driver import FLAGS, LIBRARY, Ports, clocks_header, library, ports_header

_FASTEST = ["-O2", "-fpeel-loops", "-fno-tree-vectorize"]
_SCRIPT = """
rename -top top
proc
memory_collect
flatten
# A multiplexer taken for a reset would be a branch, which a processor guesses badly.
opt -keepdc -nosdff
# CXXRTL takes a wire with several drivers for a loop, and would evaluate it twice.
splitnets -driver
opt_clean -purge
write_cxxrtl -g0 design.cc
write_file cxxrtl/cxxrtl.h +/include/backends/cxxrtl/runtime/cxxrtl/cxxrtl.h
write_file cxxrtl/capi/cxxrtl_capi.h +/include/backends/cxxrtl/runtime/cxxrtl/capi/cxxrtl_capi.h
"""


def compile_model(
    design: Ports,
    files: dict[str, str],
    read: str,
    is_large: bool,
    clocks: Sequence[str] = (),
    rising_only: bool = True,
) -> Path:
    """`read` has the Yosys commands that read `files`.

    A design that has latches or uses the falling edge is not `rising_only`, and runs slower.
    """
    effort = ["-O1"] if is_large else _FASTEST  # which would take a minute on a large design
    members, ports = [*map(_member, clocks)], ports_header(design, _member)

    def build(folder: Path) -> None:
        (folder / "cxxrtl/capi").mkdir(parents=True)
        run_tool("yosys", ["-q", "model.ys"], folder, label="translating the circuit")
        model = (folder / "design.cc").read_text()
        at_once = rising_only and " prev_p_" in model and "bool converged = false" not in model
        # CXXRTL keeps an earlier level only for a clock that something uses.
        used = [clock for clock in members if f" prev_{clock};" in model]
        header = f"{ports}{clocks_header(members, used)}#define SETTLES_AT_ONCE {int(at_once)}\n"
        (folder / "ports.h").write_text(header)
        arguments = [*FLAGS, *effort, "driver.cpp", *LIBRARY]
        run_tool("c++", arguments, folder, label="compiling the circuit")

    settings = [ports, tool_identity("yosys"), *effort, str(rising_only), *clocks]
    return library("cxxrtl", files | {"model.ys": read + _SCRIPT}, settings, build)


def _member(port: str) -> str:
    return "p_" + port.replace("_", "__")
