"""The small pictures of a report, as data addresses."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..golden.stages.region import region_of
from ..hardware.comparison import Comparison
from ..software.detection import Detection
from ..software.views import marked, shrinking
from ..support.pictures import data_address, to_image


@dataclass(frozen=True)
class Panel:
    title: str
    address: str


def panels(rgb: np.ndarray, comparison: Comparison, found: Detection | None) -> dict[str, Panel]:
    """The picture and each side's output, and a classifier's score and result."""
    factor = shrinking(rgb)
    picture, hardware, software = (
        to_image(pixels).reduce(factor)
        for pixels in (rgb, comparison.hardware, comparison.software)
    )
    noun, form = ("mask", "PNG") if comparison.is_mask else ("output", "JPEG")
    shown = {
        "picture": Panel("Picture", data_address(picture, "JPEG")),
        "hardware": Panel(f"Hardware {noun}", data_address(hardware, form)),
        "software": Panel(f"Software {noun}", data_address(software, form)),
    }
    if found:
        score = to_image(found.score[::factor, ::factor])
        shown["score"] = Panel("Likelihood", data_address(score, "PNG"))
        shown["result"] = _result(picture, found, factor, comparison.is_mask)
    return shown


def _result(picture: Image.Image, found: Detection, factor: int, from_hardware: bool) -> Panel:
    """The boxes are drawn after shrinking, which would thin their lines away."""
    boxes = [
        region_of(*(side // factor for side in each[:4]), *each[4:]) for each in found.regions or ()
    ]
    mask = np.ascontiguousarray(found.mask[::factor, ::factor])
    drawn = marked(np.asarray(picture), mask, boxes, thickness=1 + max(picture.size) // 300)
    title = f"The {'hardware' if from_hardware else 'software'}'s final mask"
    if found.regions is not None:
        title += f", and the software's {len(boxes):,} {'box' if len(boxes) == 1 else 'boxes'}"
    return Panel(title, data_address(Image.fromarray(drawn), "JPEG"))
