"""The options that several commands share."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import values
from .outcome import complain

if TYPE_CHECKING:
    from ..golden import Pipeline
    from ..hdl import Options


class _Once(argparse.Action):
    """argparse would keep the last of two detectors, where the user means both."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        given: object,
        option_string: str | None = None,
    ) -> None:
        if getattr(namespace, self.dest) is not None:
            raise argparse.ArgumentError(self, "give it once; one --rule can join several ranges")
        setattr(namespace, self.dest, given)


def add_detector(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("detector")
    choice = group.add_mutually_exclusive_group()
    choice.add_argument(
        "--model",
        action=_Once,
        metavar="NAME|FILE",
        help="see `skingate models` (default: ellipse)",
    )
    choice.add_argument(
        "--rule",
        action=_Once,
        metavar="EXPR",
        help='such as "77 <= cb <= 127 and 133 <= cr <= 173"',
    )
    choice.add_argument(
        "--in-range",
        action=_Once,
        nargs=3,
        metavar=("ycrcb|hsv|bgr", "LO", "HI"),
        help="cv2.inRange's bounds in OpenCV's order, such as ycrcb 0,133,77 255,173,127",
    )
    add_stages(group)
    group.add_argument("--threshold", type=int, metavar="N", help="skin is score >= N")
    group.add_argument(
        "--standard",
        choices=("opencv", "bt601", "bt709"),
        help="what y, cb and cr mean (default: the model's own, else opencv)",
    )


def add_stages(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--stage",
        action="append",
        default=[],
        metavar="NAME[:ARG]",
        help="any number of them, in order, such as smooth:5, open:3 or regions",
    )
    group.add_argument(
        "--previous-frame",
        action="store_true",
        help="a network scores each pixel with the context of the frame before, so none waits",
    )


def detector(args: argparse.Namespace) -> Pipeline:
    from ..software.detector import load_model

    in_range = None
    if args.in_range:
        space, low, high = args.in_range
        in_range = (space.lower(), values.triple(low), values.triple(high))
    wants_ndsi = getattr(args, "nir", None) and (args.model, args.rule, in_range) == (None,) * 3
    return load_model(
        "ndsi" if wants_ndsi else args.model,
        rule=args.rule,
        in_range=in_range,
        threshold=args.threshold,
        standard=args.standard,
        stages=args.stage,
        input=getattr(args, "input", None),
        previous_frame=args.previous_frame,
    )


def add_circuit(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("circuit")
    group.add_argument(
        "--interface",
        choices=("bare", "stream", "axis", "video"),
        help="stream adds back-pressure, axis is AXI4-Stream Video, video is DE, HSYNC and VSYNC "
        "(default: bare; video with --timing)",
    )
    group.add_argument(
        "--timing",
        choices=("640x480p60", "1280x720p60", "1920x1080p60", "3840x2160p60"),
        help="the video mode, which also gives the size: the circuit must fit its blanking, "
        "and compare fits each picture to it",
    )
    group.add_argument(
        "--output",
        choices=("mask", "score", "picture"),
        help="the mask, its 8-bit score, or the picture beside the mask "
        "(default: mask; picture with overlay or an effect)",
    )
    group.add_argument(
        "--input", choices=("rgb888", "rgb565", "ycbcr422"), help="the pixels (default: rgb888)"
    )
    group.add_argument(
        "--lanes", type=int, choices=(1, 2, 4, 8), default=1, help="pixels a clock (default: 1)"
    )
    group.add_argument(
        "--tunable", action="store_true", help="make the model's numbers AXI4-Lite registers"
    )
    group.add_argument(
        "--control",
        choices=("axi-lite", "spi"),
        help="a processor's port, to the largest regions and to the registers of --tunable",
    )
    sizes = group.add_mutually_exclusive_group()
    sizes.add_argument("--size", type=values.size, metavar="WxH", help="fix the frame's size")
    sizes.add_argument(
        "--max-size",
        type=values.size,
        metavar="WxH",
        help="take the size from i_width and i_height, or on video from DE",
    )
    group.add_argument(
        "--family", choices=("ecp5", "ice40"), help="use that family's RAMs and multipliers"
    )


def circuit(args: argparse.Namespace) -> dict[str, Any]:
    """The options that are fields of `Options`, as keywords for `circuit_options`."""
    from ..hdl import Options

    return {each.name: getattr(args, each.name) for each in fields(Options) if each.name in args}


def detector_and_circuit(args: argparse.Namespace) -> tuple[Pipeline, Options]:
    """The detector is the one that this circuit runs."""
    from ..hardware.circuit import circuit_options
    from ..hdl.compatibility import as_built

    asked = detector(args)
    options = circuit_options(asked, getattr(args, "stalls", False), **circuit(args))
    if (built := as_built(asked, options)) != asked:
        complain("on video, a network uses the context of the frame before, as --previous-frame")
    return built, options


def add_inputs(parser: argparse.ArgumentParser) -> None:
    kinds = "picture, video, folder, sequence such as frames/%%04d.png, or camera:0"
    parser.add_argument("inputs", nargs="+", type=values.path, metavar="INPUT", help=kinds)
    group = parser.add_argument_group("video")
    group.add_argument("--frames", type=values.frame_count, metavar="N", help="stop after N frames")
    group.add_argument(
        "--fps", type=values.rate, help="the outputs' frame rate (default: the input's, else 25)"
    )


def add_nir(parser: argparse.ArgumentParser) -> None:
    about = "the 1400 nm band, where INPUT is the 1100 nm one; the model then defaults to ndsi"
    parser.add_argument("--nir", type=values.path, metavar="SECOND", help=about)


def add_out(parser: argparse._ActionsContainer, default: Path | None = Path("out")) -> None:
    parser.add_argument(
        "--out",
        type=values.path,
        default=default,
        metavar="DIR",
        help="the folder (default: out)",
    )
    add_force(parser)


def add_backbone(group: argparse._ActionsContainer) -> None:
    about = "a copy of facebook/dinov2-small (default: fetch it from Hugging Face)"
    group.add_argument("--backbone", type=values.path, metavar="FOLDER", help=about)


def add_force(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--force", action="store_true", help="replace even a file that skingate did not write"
    )
