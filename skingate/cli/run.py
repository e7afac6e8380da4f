"""Run pictures through a board and check it against software, or watch or tune its camera."""

import argparse
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..support.errors import InputError
from . import camera, options, values
from .outcome import Outcome, Status
from .simulation import simulated_time, tally

if TYPE_CHECKING:
    from ..golden import Pipeline
    from ..hardware.attached import Attached


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", type=values.path, metavar="INPUT", help="picture or folder"
    )
    parser.add_argument(
        "--port", required=True, help="such as /dev/ttyUSB1 (ULX3S: /dev/ttyUSB0) or COM4, or sim"
    )
    parser.add_argument("--baud", type=int, metavar="N", help="default: each listed board's rate")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--self-test", action="store_true", help="instead of pictures, sweep all 2^24 colours"
    )
    mode.add_argument(
        "--watch", action="store_true", help="print a camera board's regions, as JSON Lines"
    )
    mode.add_argument(
        "--snapshot",
        nargs="?",
        const=(),
        type=values.corner,
        metavar="X,Y",
        help="fetch and check a camera board's 256x192 crop at this corner (default: centred)",
    )
    mode.add_argument(
        "--tune", action="store_true", help="only set a tunable camera board to the detector"
    )
    parser.add_argument(
        "--frames", type=values.frame_count, metavar="N", help="stop --watch after N frames"
    )
    options.add_out(parser)
    options.add_detector(parser)
    group = parser.add_argument_group("what --port sim holds, and a board must hold if given")
    group.add_argument("--output", choices=("mask", "score"), help="default for sim: mask")
    camera.add_input(group)
    group.add_argument("--tunable", action="store_true", help="a core with registers")


def run(args: argparse.Namespace) -> Outcome:
    if not (args.watch or args.self_test or args.tune):
        _discard_report(args)
    if args.frames and not args.watch:
        raise InputError("--frames is for --watch")
    if args.watch or args.tune or args.snapshot is not None:
        return _camera(args)
    if bool(args.inputs) == args.self_test:
        raise InputError("give either pictures or --self-test (see skingate run --help)")
    pipeline = options.detector(args)
    return (_self_test if args.self_test else _pictures)(args, pipeline)


def _discard_report(args: argparse.Namespace) -> None:
    from ..report.stale import discard
    from .comparing import REPORT

    discard([args.out / REPORT], args.inputs)


def _camera(args: argparse.Namespace) -> Outcome:
    from .snapshot import snapshot
    from .watching import watch

    if args.output == "score":
        raise InputError("a camera board returns no scores")
    if args.watch and args.json:
        raise InputError("--watch prints a JSON object for each frame, so leave --json out")
    return (watch if args.watch else _tune if args.tune else snapshot)(args)


def _tune(args: argparse.Namespace) -> Outcome:
    from ..hardware.live import tune

    if args.inputs:
        raise InputError("--tune takes no pictures: the board has a camera")
    tune(pipeline := options.detector(args), port=args.port, baud=args.baud)
    figures = {"model": pipeline.name, "port": args.port, "threshold": pipeline.threshold}
    tuned = f"Set the board at {args.port} to {pipeline.name}, threshold {pipeline.threshold}."
    return Outcome(figures, [tuned])


def _pictures(args: argparse.Namespace, pipeline: Pipeline) -> Outcome:
    from ..report.setup import board_setup
    from .comparing import Comparing

    batch = Comparing(args.inputs, args.out, pipeline, force=args.force)
    if batch.is_empty:
        return batch.nothing()
    with _attach(args, pipeline) as board:
        batch.run([board], board.identity.check_size)
    figures = _figures(args, pipeline, board)
    figures |= {"seconds": board.seconds, "recoveries": board.host.recoveries}
    ran = f"Ran {pipeline.name} on {_where(args, board)} in {board.seconds:.2f} s."
    if board.host.previous_frame:
        ran += " It was built with the previous frame's context."
    if board.identity.record_slots:
        figures["records_dropped"] = board.records_dropped
    if board.records_dropped:
        ran += f" It had no room for {board.records_dropped:,} regions, so only counted them."
    verdict = tally(board.totals, figures, ran)
    return batch.conclude(verdict, "run", board_setup(board.identity, _where(args, board)))


def _self_test(args: argparse.Namespace, pipeline: Pipeline) -> Outcome:
    from ..boards.wire import check_sweepable

    check_sweepable(pipeline)  # before a simulated board is built
    with _attach(args, pipeline) as board:
        result = board.self_test()
    hardware, software = f"{result.hardware:08x}", f"{result.software:08x}"
    figures = _figures(args, pipeline, board) | {
        "pixels": result.pixels,
        "mismatches": int(not result.equal),  # of checksums, which cannot count the pixels
        "checksum": hardware,
        "expected": software,
    }
    ran = f"Swept {result.pixels:,} colours through {pipeline.name} on {_where(args, board)}."
    passed = Outcome(figures, [ran, f"Hardware equals software: checksum {hardware}."])
    differs = f"Hardware and software DIFFER: checksum {hardware}, expected {software}."
    return passed if result.equal else replace(passed, lines=[ran, differs], status=Status.FAILED)


def _attach(args: argparse.Namespace, pipeline: Pipeline) -> AbstractContextManager[Attached]:
    from ..hardware.attached import attach

    return attach(pipeline, args.port, baud=args.baud, output=args.output, tunable=args.tunable)


def _where(args: argparse.Namespace, board: Attached) -> str:
    return "a simulated board" if board.is_simulated else f"the board at {args.port}"


def _figures(args: argparse.Namespace, pipeline: Pipeline, board: Attached) -> dict[str, Any]:
    return {
        "model": pipeline.name,
        "port": args.port,
        "output": board.identity.output,
        "tunable": board.identity.tunable,
    } | simulated_time(board.totals)
