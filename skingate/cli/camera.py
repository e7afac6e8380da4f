"""The options that describe a camera."""

import argparse


def add_camera(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("camera", "for --design camera")
    group.add_argument(
        "--camera-format", choices=("rgb565", "yuv422"), help="what it sends (default: rgb565)"
    )
    group.add_argument(
        "--swap-bytes", action="store_true", help="each pair of bytes comes in the other order"
    )
    group.add_argument("--invert-vsync", action="store_true", help="VSYNC is active low")
    group.add_argument("--invert-href", action="store_true", help="HREF is active low")
