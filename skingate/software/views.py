"""A frame's result, drawn for people."""

from collections.abc import Iterable

import cv2
import numpy as np

from ..golden.stages.regions import Region
from .detection import Detection

_TINT = (0, 230, 160)
_BOX = (255, 220, 0)
_HEAT = cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], cv2.COLORMAP_INFERNO)[..., ::-1]
_TINTED = (np.arange(256)[:, None, None] * 0.55 + np.array(_TINT) * 0.45).astype(np.uint8)


def overlay(found: Detection) -> np.ndarray:
    """The picture with its skin tinted, and a box around each region."""
    if found.overlay is not None:
        return found.overlay
    return marked(found.rgb, found.mask, found.regions or (), 1 + min(found.mask.shape) // 480)


def marked(
    rgb: np.ndarray, mask: np.ndarray, boxes: Iterable[Region], thickness: int
) -> np.ndarray:
    drawn = rgb.copy()
    cv2.copyTo(cv2.LUT(drawn, _TINTED), mask.view(np.uint8), drawn)
    for box in boxes:
        cv2.rectangle(drawn, (box.x0, box.y0), (box.x1, box.y1), _BOX, thickness)
    return drawn


def four_panels(found: Detection, overlaid: np.ndarray) -> np.ndarray:
    """Picture and likelihood above, mask and overlay below."""
    height, width = found.mask.shape
    sheet = np.empty((2 * height, 2 * width, 3), np.uint8)
    sheet[:height, :width], sheet[height:, width:] = found.rgb, overlaid
    cv2.applyColorMap(found.score, _HEAT, sheet[:height, width:])
    cv2.cvtColor(found.mask * np.uint8(255), cv2.COLOR_GRAY2RGB, sheet[height:, :width])
    return sheet
