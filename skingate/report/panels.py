"""The small pictures of a report, as data addresses."""

import base64
import io
import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..hardware.comparison import Comparison
from ..software.detection import Detection
from ..support.pictures import to_image

_LONGEST_SIDE = 720
_ALARM = (255, 64, 80)


@dataclass(frozen=True)
class Panel:
    title: str
    address: str


def panels(rgb: np.ndarray, comparison: Comparison, found: Detection | None = None) -> list[Panel]:
    """The picture, a classifier's score, and last hardware, software and their difference."""
    factor = math.ceil(max(rgb.shape[:2]) / _LONGEST_SIDE)
    picture, hardware, software = (
        to_image(pixels).reduce(factor)
        for pixels in (rgb, comparison.hardware, comparison.software)
    )
    shown = [Panel("Picture", data_address(picture, "JPEG"))]
    if found:
        # Sampled and without loss, because the page puts a threshold to these very scores.
        score = to_image(found.score[::factor, ::factor])
        shown.append(Panel("Likelihood", data_address(score, "PNG")))
    noun, form = ("mask", "PNG") if comparison.is_mask else ("output", "JPEG")
    differing = "Difference, in red" if comparison.difference.any() else "Difference: none"
    return [
        *shown,
        Panel(f"Hardware {noun}", data_address(hardware, form)),
        Panel(f"Software {noun}", data_address(software, form)),
        Panel(differing, data_address(_difference(comparison.difference, factor), "PNG")),
    ]


def data_address(image: Image.Image, form: str) -> str:
    encoded = io.BytesIO()
    image.save(encoded, form, quality=85, compress_level=3)
    return f"data:image/{form.lower()};base64,{base64.b64encode(encoded.getvalue()).decode()}"


def _difference(difference: np.ndarray, factor: int) -> Image.Image:
    """Shrink by 'any' and not by the mean, under which one wrong pixel would fade away."""
    for axis in (0, 1):
        starts = np.arange(0, difference.shape[axis], factor)
        difference = np.logical_or.reduceat(difference, starts, axis)
    image = Image.fromarray(difference.astype(np.uint8))
    image.putpalette((0, 0, 0, *_ALARM))
    return image
