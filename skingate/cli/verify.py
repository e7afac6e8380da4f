"""Check our circuit, or your own module, against software: on all colours, or on random frames."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..support.errors import InputError
from . import dut, options, simulation
from .outcome import Outcome


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_detector(parser)
    options.add_out(dut.add_dut(parser), default=None)
    options.add_circuit(parser)
    simulation.add_simulation(parser)


def run(args: argparse.Namespace) -> Outcome:
    from ..hardware.verification import verify_circuit

    dut.refuse_strays(args)
    if args.dut:
        return _verify_module(args)
    if args.out or args.force:
        raise InputError(
            "verify writes a report only with --dut, so --out and --force are for that"
        )
    pipeline, circuit = options.detector_and_circuit(args)
    simulator = simulation.simulator(args)
    result = verify_circuit(pipeline, circuit, simulator, args.stalls)
    return simulation.verdict(result, pipeline.name, simulator)


def _verify_module(args: argparse.Namespace) -> Outcome:
    from ..report import Report
    from ..report.setup import module_setup
    from ..report.stale import discard
    from ..support.ownership import protect
    from .comparing import REPORT

    path = (args.out or Path("out")) / REPORT
    discard([path], args.dut)
    protect([path], args.force)
    target = dut.target(args)
    path.parent.mkdir(parents=True, exist_ok=True)  # fails now, and not after a long run
    totals, report = target.verify(), Report(target.pipeline)
    if (frame := target.first_wrong) and frame.rgb is not None:
        report.start("A random frame").add(frame.rgb, frame, None)
    report.write(path, "verify", module_setup(target), totals, [], target)
    outcome = dut.verdict(target)
    figures = outcome.figures | {"report": str(path)}
    return replace(outcome, figures=figures, lines=[*outcome.lines, f"Report: {path}"])
