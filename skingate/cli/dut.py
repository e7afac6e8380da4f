"""The options and the verdict of `compare` and `verify` on someone else's hardware."""

import argparse
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from ..hardware.unused import warn_for_dut
from ..support.errors import InputError
from ..support.text import counted
from . import options, simulation, values
from .outcome import Outcome, columns

if TYPE_CHECKING:
    from pathlib import Path

    from ..hardware.diagnosed import Verdict
    from ..hardware.dut import DutTarget

_WITH_DUT = ("top", "param", "map", "tie", "include")


def add_dut(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("your own module")
    many = {"action": "append", "default": []}
    for option, form, kind, about in (
        ("--dut", "FILE", values.path, "check this Verilog or SystemVerilog; once for each file"),
        ("--param", "NAME=N", values.pair, "set a parameter of the top module"),
        ("--map", "ROLE=PORT", values.pair, "such as i_valid=in_en, or i_r=data[23:16]"),
        ("--tie", "PORT=N", values.pair, "hold an input at a value"),
        ("--include", "DIR", values.path, "look for included files here as well"),
    ):
        group.add_argument(option, type=kind, metavar=form, help=about, **many)  # type: ignore[arg-type]
    group.add_argument(
        "--top", metavar="NAME", help="the top module (default: the one that no other uses)"
    )
    group.add_argument(
        "--tolerance",
        type=int,
        metavar="N",
        help="a channel within N of golden's is right (default: 0)",
    )
    return group


def refuse_strays(args: argparse.Namespace) -> None:
    against = getattr(args, "against", None)
    if args.dut and against:
        raise InputError("give --dut or --against, not both")
    if not args.dut and (strays := [name for name in _WITH_DUT if getattr(args, name)]):
        raise InputError(f"--{strays[0]} is for --dut")
    if args.tolerance is not None and not (args.dut or against):
        raise InputError("--tolerance is for --dut or --against: our own circuits are exact")


def target(args: argparse.Namespace, trace: Path | None = None) -> DutTarget:
    from ..hardware.dut import Dut, DutTarget

    warn_for_dut(vars(args))
    maps, params, ties = (_once(name, getattr(args, name)) for name in ("map", "param", "tie"))
    dut = Dut(
        args.dut, args.top, _numbers("param", params), maps, _numbers("tie", ties), args.include
    )
    args.interface = None
    pipeline, circuit = options.detector_and_circuit(args)
    return DutTarget(dut, pipeline, circuit, args.sim, args.stalls, args.tolerance or 0, trace)


def _once(option: str, pairs: list[tuple[str, str]]) -> dict[str, str]:
    names = [name for name, _ in pairs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"--{option} gives {twice[0]} twice")
    return dict(pairs)


def _numbers(option: str, texts: dict[str, str]) -> dict[str, int]:
    from ..sim.dut.sources import number

    found = {}
    for name, text in texts.items():
        if (value := number(text)) is None:
            raise InputError(
                f"--{option} {name} takes a whole number, such as 640 or 8'h4d: {text!r}"
            )
        found[name] = value
    return found


def verdict(checked: DutTarget) -> Outcome:
    from ..report.setup import module_latency, port_roles

    totals, module, mapping = checked.totals, checked.module, checked.mapping
    top = module.sources.top
    ran = (
        f"Simulated {top} against {checked.pipeline.name} for {totals.cycles:,} clock cycles "
        f"in {totals.sim_seconds:.2f} s ({module.simulator})."
    )
    figures = {"model": checked.pipeline.name, "simulator": module.simulator, "top": top}
    outcome = explained(
        simulation.tally(totals, figures | simulation.simulated_time(totals), ran), totals
    )
    ports = [f"Ports of {top}:", *columns(port_roles(mapping).items(), "  ")]
    if checked.lead_in:
        ports.append(f"Not checked: it drops {counted(checked.lead_in, 'frame')} after a reset.")
    hints = []
    if totals.mismatches and not (totals.findings or checked.size or checked.pipeline.is_per_pixel):
        hints = ["If the module is built for one size of frame, give --size WxH."]
    return replace(
        outcome,
        figures=outcome.figures | {"mapping": mapping.described(), "unchecked": mapping.unchecked},
        lines=[*ports, f"Latency: {module_latency(totals)}", *outcome.lines, *hints],
    )


def explained(outcome: Outcome, totals: Verdict) -> Outcome:
    figures = {
        "latency": totals.latency,
        "latency_lines": totals.latency_lines,
        "max_error": totals.max_error,
        "channels": {name: asdict(each) for name, each in totals.channels},
        "diagnosis": totals.diagnosis,
        "faults": [each.fault for each in totals.findings],
    }
    lines = []
    if totals.mismatches or totals.max_error:
        rows = (
            (
                name,
                counted(each.mismatches, "mismatch", "mismatches"),
                f"largest error {each.max_error}",
            )
            for name, each in totals.channels
        )
        lines += columns(rows, "  ")
    if totals.mismatches:
        lines += [
            f"Diagnosis: {each}" for each in totals.diagnosis or ["no known fault explains it."]
        ]
    return replace(outcome, figures=outcome.figures | figures, lines=[*outcome.lines, *lines])
