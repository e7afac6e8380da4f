"""What the design expects of a camera, and the picture that it then gets."""

from dataclasses import dataclass

import numpy as np

from ...golden import Pipeline
from ...golden.pixels import Pixels, check_width, encode
from ...support.errors import InputError

FORMATS = {"rgb565": "rgb565", "yuv422": "ycbcr422"}  # each with its name in golden
STANDARD = "opencv"  # the camera is set to full-range YUV
VGA = (640, 480)


@dataclass(frozen=True)
class CameraOptions:
    """The camera is set up to send `format`.

    `swap_bytes`, `invert_vsync` and `invert_href` are for a module that differs from the data
    sheet: they change what the FPGA expects, and not what the camera is told. A `size` below VGA
    is for simulation.
    """

    format: str = "rgb565"
    swap_bytes: bool = False
    invert_vsync: bool = False
    invert_href: bool = False
    size: tuple[int, int] = VGA

    def __post_init__(self) -> None:
        if self.format not in FORMATS:
            raise InputError(
                f"unknown camera format {self.format!r}: choose from {', '.join(FORMATS)}"
            )
        width, height = self.size
        if not (2 <= width <= VGA[0] and 2 <= height <= VGA[1]):
            raise InputError(f"a camera's frame is from 2x2 to 640x480, not {width}x{height}")
        check_width(self.input, width)

    @property
    def input(self) -> str:
        """The format, as golden names it."""
        return FORMATS[self.format]

    def check(self, pipeline: Pipeline) -> None:
        """A pipeline takes the camera's own pixels, or RGB888 that is made from them."""
        if pipeline.input not in ("rgb888", self.input):
            raise InputError(
                f"the camera sends {self.format}, so the model takes {self.input} or rgb888 "
                f"pixels, not {pipeline.input}: change --camera-format or --input"
            )
        if pipeline.input == "ycbcr422" and pipeline.engine.standard != STANDARD:
            raise InputError(
                f"the camera's YUV is full range, not {pipeline.engine.standard}: leave --input "
                "out, and the FPGA converts it"
            )


def as_seen(rgb: np.ndarray, options: CameraOptions) -> np.ndarray:
    """The RGB picture that the pipeline gets when the camera shows `rgb`."""
    pixels = Pixels.decode(encode(rgb, options.input, STANDARD), options.input, STANDARD)
    return np.stack([pixels[channel] for channel in "rgb"], axis=-1)
