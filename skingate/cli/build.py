"""Build a bitstream for a board."""

import argparse

from ..boards.designs import DESIGNS, Choices
from . import camera, options, values
from .outcome import Outcome, Status, columns


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--board", required=True, metavar="NAME", help="see `skingate boards`")
    parser.add_argument(
        "--program",
        action="store_true",
        help="then load it into the board, for `run --port`: normally /dev/ttyUSB0 for a ULX3S, "
        "and /dev/ttyUSB1 for an iCE40 board",
    )
    options.add_out(parser)
    options.add_detector(parser)
    group = parser.add_argument_group("design")
    group.add_argument(
        "--design",
        choices=DESIGNS,
        default="link",
        help="link takes pictures from `run`; self-test takes none, for a board with no room for "
        "both; camera takes them live from an OV7670 (default: link)",
    )
    group.add_argument(
        "--output", choices=("mask", "score"), default="mask", help="what returns (default: mask)"
    )
    camera.add_input(group)
    group.add_argument(
        "--tunable", action="store_true", help="let `run` set the model's numbers over the link"
    )
    group.add_argument(
        "--max-size",
        type=values.size,
        metavar="WxH",
        help="the largest frame, for stages or a network (default: 1024x1024 on an iCE40, "
        "else 2048x2048; a network takes a width of 1920, or 640 on an iCEBreaker)",
    )
    group.add_argument("--baud", type=int, metavar="N", help="default: see `skingate boards`")
    camera.add_camera(parser)


def run(args: argparse.Namespace) -> Outcome:
    from ..hardware.circuit import build

    pipeline = options.detector(args)
    choices = {name: getattr(args, name) for name in Choices.__annotations__}
    built = build(pipeline, board=args.board, out=args.out, **choices)
    timing = "met" if built.timing_met else "MISSED"
    rows = [("timing", f"{timing}: clock {built.clock_mhz:g} MHz, Fmax {built.fmax_mhz:.1f} MHz")]
    for name, clock in built.clocks.items():
        if name != built.core_clock:
            rows.append(
                (f"{name} clock", "{clock_mhz:g} MHz, Fmax {fmax_mhz:.1f} MHz".format(**clock))
            )
    if not pipeline.is_per_pixel and built.design != "camera":
        rows.append(("frames", "up to {}x{}".format(*built.max_size)))
    if built.previous_frame and not pipeline.previous_frame:
        rows.append(("context", "the previous frame's, as the part has no room for a frame's own"))
    for name, count in built.resources.items():
        rows.append((name.replace("_", " "), f"{count['used']:,} of {count['available']:,}"))
    lines = [
        f"Built the {pipeline.name} circuit for {built.board} ({built.part}).",
        *columns(rows, "  "),
        f"Bitstream: {built.bitstream}" if built.timing_met else f"No bitstream. Logs: {args.out}",
    ]
    return Outcome(built.as_json(), lines, Status.DONE if built.timing_met else Status.FAILED)
