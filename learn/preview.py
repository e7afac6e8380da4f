"""Thumbnails of a picture and of its errors, so that a report need not keep the full picture."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from .datasets import Labelled

_LONGEST_SIDE = 280


class Verdict(IntEnum):
    REJECTED = 0
    FALSE = 1
    MISSED = 2
    FOUND = 3
    IGNORED = 4


@dataclass(frozen=True, eq=False)
class Preview:
    rgb: np.ndarray
    verdicts: np.ndarray  # a Verdict for each pixel


def preview(labelled: Labelled, mask: np.ndarray) -> Preview:
    verdicts = labelled.skin * np.uint8(Verdict.MISSED) + mask * np.uint8(Verdict.FALSE)
    if labelled.counted is not None:
        verdicts[~labelled.counted] = Verdict.IGNORED
    scale = min(1, _LONGEST_SIDE / max(mask.shape))
    size = [max(1, round(side * scale)) for side in mask.shape[::-1]]
    return Preview(
        cv2.resize(labelled.rgb, size, interpolation=cv2.INTER_AREA),
        cv2.resize(verdicts, size, interpolation=cv2.INTER_NEAREST_EXACT),
    )
