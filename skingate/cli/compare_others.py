"""The work of `compare --dut` and `compare --against`."""

import argparse
from functools import partial

from ..golden.pixels import check_width
from ..hardware.dumped import Dumped
from ..hardware.unused import refuse_for_dump
from ..report.setup import dump_setup, module_setup
from ..support.errors import InputError
from ..support.video_names import is_video
from . import dut, options, simulation
from .comparing import TRACE, batch_of, with_trace
from .inputs import any_size
from .outcome import Outcome


def run_module(args: argparse.Namespace) -> Outcome:
    trace = args.out / TRACE if args.trace else None
    target = dut.target(args, trace)
    batch = batch_of(
        args, target.pipeline, any_size if target.size else target.check_frame, target.size
    )
    if batch.is_empty:
        return batch.nothing()
    batch.run([target])
    return with_trace(
        batch.conclude(dut.verdict(target), "compare", module_setup(target), target), trace
    )


def run_dump(args: argparse.Namespace) -> Outcome:
    refuse_for_dump(vars(args))
    if len(args.inputs) > 1 or args.inputs[0].is_dir() or is_video(args.inputs[0]):
        raise InputError("--against holds the results of one picture, so give exactly one picture")
    pipeline, circuit = options.detector_and_circuit(args)
    target = Dumped(args.against, pipeline, circuit.output, args.tolerance or 0)
    check = any_size if circuit.size else partial(_check_width, pipeline.input)
    batch = batch_of(args, pipeline, check, circuit.size, kept=[args.against])
    if batch.is_empty:
        return batch.nothing()
    batch.run([target])
    figures = {"model": pipeline.name, "against": str(args.against), "form": target.form}
    verdict = simulation.tally(target.totals, figures, f"Read {args.against} as {target.form}.")
    return batch.conclude(
        dut.explained(verdict, target.totals), "compare", dump_setup(target), target
    )


def _check_width(input: str, width: int, height: int) -> None:
    check_width(input, width)
