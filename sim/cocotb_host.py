"""cocotb on the exported Verilog. The simulator is another process, which cocotb_bench serves."""

import importlib.util
import os
import re
import secrets
import sys
from contextlib import suppress
from multiprocessing.connection import Client, Listener
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

from ..hdl import Design
from ..support.cache import cached
from ..support.errors import ToolError
from ..support.progress import waiting
from ..support.tools import require_tool, run_tool, tool_identity
from .primitives import with_models
from .simulator import Columns, Simulator

_OLDEST_VERILATOR = 5.036


class Icarus(Simulator):
    runner, program, build_arguments = "icarus", "iverilog", ("-g2005",)

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        if not importlib.util.find_spec("cocotb"):
            raise ToolError("cocotb is not installed: install skingate with its [cocotb] extra")
        built = self._build()
        self._folder = Path(self.cleanup.enter_context(TemporaryDirectory()))
        key = secrets.token_bytes(16)
        with Listener(authkey=key) as listener:
            self._process = Thread(
                target=self._simulate, args=(built, listener.address, key), daemon=True
            )
            self._process.start()
            self._link = listener.accept()
        self.cleanup.callback(self._process.join)
        self.cleanup.enter_context(self._link)
        levels = {name: signal.init for name, signal in design.inputs.items()}
        self._ask(design.widths, levels)

    def run(self, pins: Columns, beats: Columns | None = None) -> Columns:
        return self._ask(pins, beats)

    def _ask(self, *question: object) -> Any:
        try:
            self._link.send(question)
            return self._link.recv()
        except EOFError, OSError:
            self._process.join()
            log = self._folder / "log"
            text = log.read_text(errors="replace") if log.exists() else ""
            raise ToolError(
                f"{self.runner} stopped before the end of the simulation", text
            ) from None

    def _new_runner(self) -> Any:
        from cocotb_tools.runner import get_runner

        runner = get_runner(self.runner)
        runner.log.disabled = True
        return runner

    def _build(self) -> Path:
        from importlib.metadata import version

        # cocotb looks only on PATH.
        folder = os.path.dirname(require_tool(self.program))
        if folder not in os.get_exec_path():
            os.environ["PATH"] = os.pathsep.join([folder, *os.get_exec_path()])
        printed = self.design.printed()
        verilog = with_models(printed.text, printed.primitives)

        def make(folder: Path) -> None:
            (folder / "design.v").write_text(verilog)
            try:
                with waiting(f"building for {self.runner}"):
                    self._new_runner().build(
                        sources=[folder / "design.v"],
                        hdl_toplevel=self.design.name,
                        build_args=list(self.build_arguments),
                        build_dir=folder,
                        log_file=folder / "log",
                    )
            except RuntimeError, CalledProcessError:
                log = (folder / "log").read_text(errors="replace")
                raise ToolError(f"{self.runner} could not build the circuit", log) from None

        tools = [tool_identity(self.program), version("cocotb"), sys.prefix, *self.build_arguments]
        return cached(self.runner, [verilog, *tools], make)

    def _simulate(self, built: Path, address: Any, key: bytes) -> None:
        try:
            with suppress(RuntimeError, CalledProcessError, SystemExit):  # _ask reports it
                self._new_runner().test(
                    test_module=f"{__package__}.cocotb_bench",
                    hdl_toplevel=self.design.name,
                    hdl_toplevel_lang="verilog",
                    build_dir=built,
                    test_dir=self._folder,
                    extra_env={"SKINGATE_BENCH": address, "SKINGATE_BENCH_KEY": key.hex()},
                    log_file=self._folder / "log",
                )
        finally:
            # If the simulator never connected, this ends the wait for it.
            with suppress(OSError, EOFError):
                Client(address, authkey=key).close()


class Verilator(Icarus):
    runner, program, build_arguments = "verilator", "verilator", ("-Wno-WIDTH",)

    def _build(self) -> Path:
        said = run_tool(self.program, ["--version"], Path(sys.prefix))
        if (found := re.search(r"\d+\.\d+", said)) and float(found[0]) < _OLDEST_VERILATOR:
            raise ToolError(f"cocotb needs Verilator {_OLDEST_VERILATOR} or later, not {found[0]}")
        return super()._build()
