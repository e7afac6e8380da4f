"""A user's module in Icarus Verilog, which reads more than Yosys does and shows X."""

import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer

import jinja2
import numpy as np

from ...support.cache import cached
from ...support.errors import InputError, ToolError
from ...support.tools import require_tool, run_tool, tool_identity
from ..simulator import Columns
from .harness import WORD, Harness
from .module import Module, Port, Unreadable, refuse_unknown_modules
from .sources import Sources

PATIENCE = 20  # seconds for a batch of clocks


class IcarusModule(Module):
    """Beside each word `outN`, a run gives `unknownN`, with ones where a bit is X or Z."""

    simulator, batch = "icarus", 1 << 9

    def __init__(self, sources: Sources) -> None:
        super().__init__(sources)
        overrides = [f"-P{sources.top}.{name}={value}" for name, value in sources.params.items()]
        # In its SystemVerilog mode, some old Verilog does not parse.
        for self._standard in ("-g2005", "-g2012")[sources.is_systemverilog :]:
            try:
                program = self._build({}, "-s", sources.top, *overrides).read_text()
                break
            except Unreadable:
                if self._standard == "-g2012":
                    raise
        scope = re.search(r'\.scope module, "(\w+)" "\1" \d+ \d+;\n((?: +\..*\n)*)', program)
        ports = re.findall(r'\.port_info \d+ /(\w+) (\d+) "(.*)";', scope[2] if scope else "")
        self.ports = [Port(name, side.lower(), range(int(width))) for side, width, name in ports]

    def _build(self, more: dict[str, str], *options: str) -> Path:
        sources = self.sources
        arguments = [
            self._standard,
            "-DSYNTHESIS",
            *options,
            "-o",
            "program",
            *more,
            *sources.units,
        ]

        def make(folder: Path) -> None:
            sources.write(folder)
            for name, text in more.items():
                (folder / name).write_text(text)
            try:
                run_tool("iverilog", arguments, folder, label="reading the module")
            except ToolError as error:
                refuse_unknown_modules(error.log)
                cause = next(iter(error.log.strip().splitlines()), str(error))
                raise Unreadable(sources.in_own_names(cause)) from None

        made_from = [*chain(*(sources.files | more).items()), *arguments, tool_identity("iverilog")]
        return cached("modules", made_from, make) / "program"

    @contextmanager
    def start(self, harness: Harness) -> Iterator[Callable[[Columns, Columns], Columns]]:
        template = Path(__file__).with_name("icarus.v.jinja").read_text()
        bench = jinja2.Template(template, trim_blocks=True).render(
            harness=harness, bits=len(harness.pins) * WORD, batch=self.batch
        )
        params = ", ".join(f".{name}({value})" for name, value in self.sources.params.items())
        module = self.sources.top + f" #({params})" * bool(params)
        program = self._build(
            {"bench.v": f"{bench}\n{harness.verilog(module)}"}, "-sskingate_bench"
        )
        # The module may read its data files, and write others.
        with TemporaryDirectory() as folder:
            self.sources.write(Path(folder))
            with subprocess.Popen(
                [require_tool("vvp"), "-n", program],
                cwd=folder,
                bufsize=-1,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            ) as process:
                try:
                    yield partial(_run, process, harness)
                finally:
                    process.kill()
                    with suppress(OSError):  # rows that it never read
                        process.communicate()


def _run(process: subprocess.Popen, harness: Harness, pins: Columns, beats: Columns) -> Columns:
    assert process.stdin and process.stderr
    pin_rows = _hex_rows([*(pins[name] for name in harness.pins), pins["i_valid"]])
    beat_rows = _hex_rows([beats[name] for name in harness.beats])
    clocks, length = len(pin_rows), 2 + len(harness.words) * WORD
    asked = "\n".join([f"{clocks} {len(beat_rows)}", *pin_rows, *beat_rows, ""])
    watchdog, rows = Timer(PATIENCE, process.kill), list[bytes]()
    watchdog.start()
    try:
        with suppress(OSError):
            process.stdin.write(asked.encode())
            process.stdin.flush()
        while len(rows) < clocks and (line := process.stderr.readline()):
            if len(row := line.strip()) == length and not row.strip(b"01xz"):  # not the module's
                rows.append(row)
    finally:
        has_hung = watchdog.finished.is_set() or (len(rows) < clocks and not watchdog.is_alive())
        watchdog.cancel()
    if len(rows) < clocks:
        raise InputError(
            f"the module hangs: Icarus spent {PATIENCE} s on one batch of {clocks} clocks, as in a "
            "loop that never ends"
            if has_hung or process.wait()
            else "the module ended the simulation, as with $finish"
        )
    bits = np.frombuffer(b"".join(rows), np.uint8).reshape(clocks, length)
    ones = bits == ord("1")
    seen = {"i_valid": ones[:, 0].astype(np.uint8), "i_ready": ones[:, 1].astype(np.uint8)}
    for name, flags in (("out", ones), ("unknown", bits > ord("1"))):
        words = np.packbits(flags[:, 2:], axis=1).view(">u4")[:, ::-1].astype(np.uint32)
        seen |= {f"{name}{at}": column for at, column in enumerate(words.T)}
    return seen


def _hex_rows(words: list[np.ndarray]) -> list[str]:
    rows = np.stack(words[::-1], axis=1).astype(">u4")
    return rows.tobytes().hex(" ", 4 * len(words)).split()
