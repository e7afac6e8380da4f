"""Verilog as a shared library, with the functions of driver.cpp."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...hdl import Design
from ...support.errors import ToolError
from ..primitives import with_models
from . import cxxrtl, verilator

_LARGE = 100_000  # characters of logic; from here on, Verilator compiles and runs faster


def compile_design(design: Design, clocks: Sequence[str] = ()) -> Path:
    """The library has `run` or, given the ports that are `clocks`, `play`."""
    text, files, primitives = design.printed()
    is_large = len(files["design.v"]) > _LARGE
    if is_large:
        with suppress(ToolError):  # Verilator may be missing, old or broken; CXXRTL is only slower
            return verilator.compile_model(design, with_models(text, primitives), clocks)
    files = files | {"design.v": with_models(files["design.v"], primitives)}
    read = f"read_verilog -defer design.v; hierarchy -check -top {design.name}"
    return cxxrtl.compile_model(design, files, read, is_large, clocks)
