"""The exported Verilog, compiled to machine code."""

import ctypes
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ..hdl import Design
from ..support.errors import InputError
from .compilers import compile_design
from .compilers.driver import Ports
from .simulator import Columns, Simulator, port_type


class Compiled(Simulator):
    batch = 1 << 17

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self._library, self._model = load_model(self.compile(), self.cleanup)

    def compile(self) -> Path:
        return compile_design(self.design)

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
