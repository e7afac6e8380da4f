"""The exported Verilog, compiled to machine code through Yosys's CXXRTL."""

import ctypes
import platform
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..hdl import Design
from ..support.cache import cached
from ..support.errors import InputError
from ..support.tools import run_tool, tool_identity
from .primitives import with_models
from .simulator import Columns, Simulator, port_type

_DRIVER = Path(__file__).with_name("driver.cpp")
_FLAGS = ["-std=c++17", "-shared", "-fPIC", "-fno-semantic-interposition", "-DNDEBUG", "-w"]
if platform.system() == "Windows":  # ctypes ignores PATH, so it would not find MinGW's own DLLs
    _FLAGS.append("-static")
_SCRIPT = """
rename -top top
proc
memory_collect
flatten
opt -keepdc
wreduce
opt -keepdc
# CXXRTL takes a wire with several drivers for a loop, and would evaluate it twice.
splitnets -driver
opt_clean -purge
write_cxxrtl -g0 design.cc
write_file cxxrtl/cxxrtl.h +/include/backends/cxxrtl/runtime/cxxrtl/cxxrtl.h
write_file cxxrtl/capi/cxxrtl_capi.h +/include/backends/cxxrtl/runtime/cxxrtl/capi/cxxrtl_capi.h
"""


class Ports(Protocol):
    """A top level's signals beside `clk`, by name. Each has a length, and maybe an `init`."""

    @property
    def inputs(self) -> Mapping[str, Any]: ...
    @property
    def outputs(self) -> Mapping[str, Any]: ...


class Compiled(Simulator):
    batch = 1 << 17
    optimisation = "-O2"

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        library = compile_model(design, *self.source(), self.optimisation)
        self._library, self._model = load_model(library, self.cleanup)

    def source(self) -> tuple[dict[str, str], str]:
        """The files to simulate, by name, and the Yosys commands that read their design.v."""
        return exported_source(self.design)

    def run(self, pins: Columns, beats: Columns | None = None) -> Columns:
        return run_model(self._library, self._model, self.design, pins, beats)


def run_model(
    library: ctypes.CDLL, model: ctypes.c_void_p, ports: Ports, pins: Columns, beats: Columns | None
) -> Columns:
    """`Simulator.run` on a compiled model."""
    pins, beats = _typed(pins, ports), _typed(beats or {}, ports)
    (clocks,) = set(map(len, pins.values()))
    recording = {
        name: np.empty(clocks, port_type(len(signal))) for name, signal in ports.outputs.items()
    }
    if beats:
        recording["i_valid"] = pins["i_valid"] = pins["i_valid"].copy()
    library.run.restype = ctypes.c_bool
    has_settled = library.run(
        model,
        ctypes.c_size_t(clocks),
        addresses(pins, ports.inputs),
        ctypes.c_size_t(min(map(len, beats.values()), default=0)),
        addresses(beats, ports.inputs),
        recording["i_valid"].ctypes if beats else None,
        addresses(recording, ports.outputs),
    )
    if not has_settled:
        raise InputError("the module hangs: a combinational loop in it never settles")
    return recording


def _typed(columns: Columns, ports: Ports) -> Columns:
    return {
        name: np.ascontiguousarray(column, port_type(len(ports.inputs[name])))
        for name, column in columns.items()
    }


def exported_source(design: Design) -> tuple[dict[str, str], str]:
    read = f"read_verilog -defer design.v; hierarchy -check -top {design.name}"
    _, files, primitives = design.printed()
    return files | {"design.v": with_models(files["design.v"], primitives)}, read


def load_model(path: Path, cleanup: ExitStack) -> tuple[ctypes.CDLL, ctypes.c_void_p]:
    """The library at `path` and a new circuit from it, which lasts until `cleanup` closes."""
    library = ctypes.CDLL(str(path))
    library.create.restype = ctypes.c_void_p
    model = ctypes.c_void_p(library.create())
    cleanup.callback(library.destroy, model)
    return library, model


def addresses(columns: Columns, ports: Iterable[str]) -> ctypes.Array:
    found = [columns[name].ctypes.data if name in columns else None for name in ports]
    return (ctypes.c_void_p * len(found))(*found)


def compile_model(
    design: Ports,
    files: dict[str, str],
    read: str,
    optimisation: str,
    clocks: Sequence[str] = (),
    rising_only: bool = True,
) -> Path:
    """A library with the driver's `run` or, given the ports that are `clocks`, its `play`.

    A design that has latches or uses the falling edge is not `rising_only`, and runs slower.
    """
    files = files | {"driver.cpp": _DRIVER.read_text(), "model.ys": read + _SCRIPT}
    ports, flags = _ports_header(design), [*_FLAGS, optimisation]

    def make(folder: Path) -> None:
        (folder / "cxxrtl/capi").mkdir(parents=True)
        for name, text in files.items():
            (folder / name).write_text(text)
        run_tool("yosys", ["-q", "model.ys"], folder, label="translating the circuit")
        model = (folder / "design.cc").read_text()
        at_once = rising_only and " prev_p_" in model and "bool converged = false" not in model
        header = f"{ports}#define SETTLES_AT_ONCE {int(at_once)}\n"
        if clocks:  # CXXRTL keeps an earlier level only for a clock that something uses
            used = [clock for clock in clocks if f" prev_{_member(clock)};" in model]
            header += f"#define CLOCKS(X) {_each(clocks, only=used)}\n"
        (folder / "ports.h").write_text(header)
        arguments = [*flags, "-I.", "driver.cpp", "-o", "model.so"]
        run_tool("c++", arguments, folder, label="compiling the circuit")

    tools = [tool_identity("yosys"), tool_identity("c++"), platform.machine(), *flags]
    made_from = [*chain(*files.items()), ports, *tools, *clocks]
    return cached("compiled", made_from, make) / "model.so"


def _member(port: str) -> str:
    return "p_" + port.replace("_", "__")


def _each(ports: Iterable[str], only: Container[str] | None = None) -> str:
    kept = (each for each in enumerate(ports) if only is None or each[1] in only)
    return " ".join(f"X({index}, {_member(port)})" for index, port in kept)


def _ports_header(design: Ports) -> str:
    levels = (
        f"top->{_member(name)}.set<uint64_t>({signal.init});"
        for name, signal in design.inputs.items()
        if getattr(signal, "init", 0)
    )
    ready = f"now(top->{_member('i_ready')})" if "i_ready" in design.outputs else "true"
    return (
        "using Top = cxxrtl_design::p_top;\n"
        f"#define INPUTS(X) {_each(design.inputs)}\n"
        f"#define OUTPUTS(X) {_each(design.outputs)}\n"
        f"#define INITIAL_LEVELS {' '.join(levels)}\n"
        f"#define READY {ready}\n"
    )
