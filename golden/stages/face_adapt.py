"""Adapts the colour model to the faces that a detector finds in the picture, after Kawulok."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ...support.extras import require_extra
from .stage import Phase, Planes, Stage

_SEARCHED_SIDE = 384  # a larger picture is shrunk to this for the detector
_WINDOW = 24  # the detector's own size
_STEPS = {"y": 16, "cb": 2, "cr": 2}  # of the histogram's bins
_BINS = tuple(256 // step for step in _STEPS.values())


@dataclass(frozen=True)
class FaceAdapt(Stage):
    """Blends `weight` percent of the faces' own colour histogram into the score.

    The histogram is blurred by `blur` bins, and gives a full score from `full` percent of its peak.
    A picture with no face keeps its score.
    """

    name, phase, software_only = "face-adapt", Phase.SCORE, True
    reads, writes = ("score", *_STEPS), {"score": 8}
    weight: int = 40
    blur: int = 1
    full: int = 20

    def __post_init__(self) -> None:
        self._check_ranges(weight=(1, 100), blur=(0, 16), full=(1, 100))

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        from scipy.ndimage import gaussian_filter  # slow to load, and few pipelines need it

        if not (faces := find_faces(planes["y"])):
            return {"score": planes["score"]}
        bins = np.ravel_multi_index([planes[name] // step for name, step in _STEPS.items()], _BINS)
        counts = np.zeros(np.prod(_BINS))
        for left, top, side in faces:  # the middle of a box holds no hair and no background
            middle = bins[top + side // 4 :, left + side // 4 :][: side // 2, : side // 2]
            counts += np.bincount(middle.ravel(), minlength=len(counts))
        density = gaussian_filter(counts.reshape(_BINS), self.blur).ravel()
        local = np.rint(255 * (density / density.max() * 100 / self.full).clip(max=1))
        blend = (self.weight * local).astype(np.uint16)[bins]
        blend += planes["score"] * np.uint16(100 - self.weight)
        return {"score": ((blend + 50) // 100).astype(np.uint8)}


def find_faces(luma: np.ndarray) -> list[tuple[int, int, int]]:
    """The left, top and side of each frontal face, by OpenCV's LBP cascade in scikit-image."""
    import cv2

    shrink = max(1, max(luma.shape) / _SEARCHED_SIDE)
    if (shortest := int(min(luma.shape) / shrink)) <= _WINDOW:
        return []
    small = cv2.resize(luma, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    found = _cascade().detect_multi_scale(small, 1.2, 1, (_WINDOW,) * 2, (shortest,) * 2)
    return [
        (int(each["c"] * shrink), int(each["r"] * shrink), int(each["width"] * shrink))
        for each in found
    ]


@cache
def _cascade() -> Any:
    require_extra("faces", "face-adapt", "scikit-image")
    from skimage.data import lbp_frontal_face_cascade_filename
    from skimage.feature import Cascade

    return Cascade(lbp_frontal_face_cascade_filename())
