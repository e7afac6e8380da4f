"""The simulators side by side, and the compiled one against a bare loop around Verilator."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs
import numpy as np
from tables import against, table

from skingate import load_model
from skingate.sim import Bench
from skingate.sim.compilers.driver import ports_header
from skingate.sim.simulator import Columns
from skingate.support.tools import run_tool

_VERILATOR = (
    "--cc --exe --build -j 0 -O3 --x-assign fast --x-initial fast -Wno-fatal -Wno-lint "
    "--prefix Vtop -CFLAGS -I.. -MAKEFLAGS OPT_FAST=-O3 design.v bare_loop.cpp"
)
_RUNS = 5


class _Recorder(Bench):
    """Keeps the inputs of every clock."""

    rows: list[np.ndarray]

    def _play(self, pins: Columns, beats: Columns | None = None) -> Columns:
        seen = super()._play(pins, beats)
        driven = self._driven(beats or {}, seen) | seen
        self.rows.append(np.column_stack([driven[name] for name in self.design.inputs]))
        return seen


def simulators() -> str:
    rates = {}
    for simulator, side in (("amaranth", 150), ("compiled", 4096)):
        frame = np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8)
        with Bench(load_model("box"), simulator=simulator) as bench:
            bench.send(frame)
        assert not bench.result.mismatches
        rates[simulator] = bench.result.cycles / bench.result.sim_seconds
    times = against(rates["compiled"] / rates["amaranth"], 1000)
    row = (*(f"{rate:,.0f}" for rate in rates.values()), times)
    return table(("`amaranth`, cycles/s", "`compiled`, cycles/s", "Ratio"), [row])


def verilator() -> str:
    rows = [_in_turn(*words.split()) for words in ("box open:3 regions", "context")]
    return table(("Circuit", "Bare Verilator, cycles/s", "`compiled`, cycles/s", "Ratio"), rows)


def _in_turn(model: str, *stages: str) -> tuple[str, ...]:
    """The same Verilog and the same VGA photo, and each side's best run."""
    with _Recorder(load_model(model, stages=stages)) as bench, TemporaryDirectory() as name:
        folder, result, rates = Path(name), bench.result, []
        (folder / "design.v").write_text(bench.design.verilog())
        (folder / "ports.h").write_text(ports_header(bench.design, str))
        shutil.copy(Path(__file__).with_name("bare_loop.cpp"), folder)
        run_tool("verilator", _VERILATOR.split(), folder)
        for _ in range(_RUNS):
            bench.rows, before = [], result.sim_seconds
            bench.send(inputs.picture(inputs.VGA))
            words = np.concatenate(bench.rows).astype(np.uint32)
            said = subprocess.check_output(folder / "obj_dir/Vtop", input=words.tobytes())
            rates.append(
                len(words) / np.array([float(said.split()[0]), result.sim_seconds - before])
            )
    assert not result.mismatches
    bare, ours = np.max(rates, axis=0).tolist()
    title = f"`{' '.join([model, *stages])}`"
    return title, f"{bare:,.0f}", f"{ours:,.0f}", against(ours / bare, 1, ".2f")
