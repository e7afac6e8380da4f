"""Running a platform's synthesis, placement and packing, once for each distinct design."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..support.cache import cached
from ..support.errors import ToolError
from ..support.families import family_of
from ..support.tools import run_tool, tool_identity
from . import netlist
from .families import placer_command

_TOP = "top"
_REPORT = "report.json"
# Yosys heeds a RAM's no_rw_check only in read ports that it infers, so have it infer them again.
_AFTER_READ = "proc; memory_nordff"
# Luck moves Fmax by some percent, and decides if a nearly full chip is placed at all.
_SEEDS = (1, 2, 3, 4, 5, 6)
_UNLUCKY = "legal placement"
# This only labels a file with its USB device, and dfu-util loads one without the label too.
_NOT_NEEDED = "dfu-suffix"


@dataclass(frozen=True)
class Products:
    """What the tools made, in the cache. There is a bitstream only if timing is met."""

    bitstream: Path | None
    logs: dict[str, Path]
    resources: dict[str, dict[str, int]]
    fmax_mhz: dict[str, float]


def implement(platform: Any, top: Any, clocks_mhz: Mapping[str, float]) -> Products:
    """Build `top` with the scripts that its Amaranth platform writes.

    `clocks_mhz` gives the rate of each domain of `top`. The last stands for any other clock too,
    such as one from a pin.
    """
    family = family_of(platform)
    *named, other = clocks_mhz  # nextpnr works a PLL's rates out by itself
    keep = (f"setattr -set keep 1 {_TOP}/w:{_clock_net(domain)}" for domain in named)
    files = platform.prepare(
        top,
        _TOP,
        emit_src=False,
        script_after_read="; ".join([_AFTER_READ, *keep]),
        script_after_synth="; ".join([*family.build_steps, "check -assert"]),
        synth_opts=f"{family.build_options} {family.with_dsps}".strip(),
    ).files
    commands = json.loads(files[f"build_{_TOP}.json"])["commands"]
    synthesise, place, *packing = (each for each in commands if each[0] != _NOT_NEEDED)
    place = placer_command(platform, place)
    place += ["--freq", str(clocks_mhz[other]), "--timing-allow-fail", "--report", _REPORT]
    bitstream = _TOP + family.bitstream_suffix
    logs = {"synthesis": f"{_TOP}.rpt", "placement": f"{_TOP}.tim"}

    def make(folder: Path) -> None:
        for name, content in files.items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        _run(synthesise, folder, "synthesising")
        synthesised = folder / place[place.index("--json") + 1]
        design = json.loads(synthesised.read_bytes())
        netlist.buffer_doubled_inputs(design["modules"][_TOP])
        for domain in named:
            netlist.drop_aliases(design["modules"][_TOP], _clock_net(domain))
        synthesised.write_text(json.dumps(design))
        for seed in _SEEDS:
            try:
                _run([*place, "--seed", str(seed)], folder, "placing and routing")
            except ToolError as error:
                if _UNLUCKY in str(error) and (seed != _SEEDS[-1] or (folder / _REPORT).exists()):
                    continue
                log = folder / logs["placement"]  # which says more than nextpnr printed
                whole = log.read_text(errors="replace") if log.exists() else error.log
                raise ToolError(str(error), whole) from None
            if all(mhz >= clocks_mhz[name] for name, mhz in _fmax_mhz(folder, clocks_mhz).items()):
                for command in packing:
                    _run(command, folder, "packing")
                break
        for path in folder.iterdir():  # the netlists are megabytes, and nothing reads them again
            if path.name not in (bitstream, _REPORT, *logs.values()):
                path.unlink()

    tools = [tool_identity(command[0]) for command in (synthesise, place, *packing)]
    recipe = [Path(source).read_bytes() for source in (__file__, netlist.__file__)]
    settings = [*place, str(_SEEDS), str(clocks_mhz)]
    folder = cached("bitstreams", [*recipe, *tools, *settings, *files.values()], make)
    counts = json.loads((folder / _REPORT).read_text())["utilization"]
    return Products(
        bitstream=folder / bitstream if (folder / bitstream).exists() else None,
        logs={step: folder / name for step, name in logs.items()},
        resources={
            name: {"used": counts[cell]["used"], "available": counts[cell]["available"]}
            for cell, name in family.resources.items()
            if cell in counts
        },
        fmax_mhz=_fmax_mhz(folder, clocks_mhz),
    )


def _run(command: Sequence[str], folder: Path, label: str) -> None:
    run_tool(command[0], command[1:], folder, label=label)


def _clock_net(domain: str) -> str:
    return "clk" if domain == "sync" else f"{domain}_clk"


def _fmax_mhz(folder: Path, domains: Mapping[str, float]) -> dict[str, float]:
    """By domain. nextpnr names a clock by its net, with additions that `$` sets apart."""
    *_, other = domains
    nets = {_clock_net(name): name for name in domains}
    found: dict[str, list[float]] = {name: [] for name in domains}
    for net, clock in json.loads((folder / _REPORT).read_text())["fmax"].items():
        names = (nets.get(word.rstrip("_")) for word in net.split("$"))
        found[next(filter(None, names), other)].append(clock["achieved"])
    if missing := [name for name, rates in found.items() if not rates]:
        raise ToolError(f"nextpnr did not time the clock {missing[0]!r}")
    return {name: min(rates) for name, rates in found.items()}
