"""The options that describe a board's pixels and its camera."""

import argparse


def add_input(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--input",
        choices=("rgb888", "rgb565", "ycbcr422"),
        help="the pixels that the model takes (default: rgb888)",
    )


def add_camera(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("camera", "for --design camera")
    group.add_argument(
        "--camera-format",
        choices=("rgb565", "yuv422"),
        help="what it sends (default: rgb565; yuv422 with --input ycbcr422)",
    )
    group.add_argument(
        "--swap-bytes", action="store_true", help="each pair of bytes comes in the other order"
    )
    group.add_argument("--invert-vsync", action="store_true", help="VSYNC is active low")
    group.add_argument("--invert-href", action="store_true", help="HREF is active low")
