"""A photo and its label in one array, so that OpenCV moves them together."""

import hashlib
import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ..datasets import Labelled


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: np.ndarray  # rows x columns x R, G, B and how surely it is skin, all from 0 to 255
    counted: np.ndarray | None = None  # 255 where a pixel counts; None if all do

    @classmethod
    def of(cls, labelled: Labelled) -> Self:
        skin = labelled.skin * np.uint8(255) if labelled.soft is None else labelled.soft
        counted = None if labelled.counted is None else labelled.counted * np.uint8(255)
        return cls(np.dstack([labelled.rgb, skin]), counted)

    @property
    def digest(self) -> str:
        counted = b"" if self.counted is None else self.counted.tobytes()
        return hashlib.sha256(self.pixels.tobytes() + counted).hexdigest()[:24]

    def warped(self, to_photo: np.ndarray, width: int, height: int) -> Photo:
        """`to_photo` is the affine map from the result's pixels. Beyond its edges, it mirrors."""

        def warp(plane: np.ndarray) -> np.ndarray:
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(plane, to_photo, (width, height), None, flags, cv2.BORDER_REFLECT)

        return Photo(warp(self.pixels), None if self.counted is None else warp(self.counted))


def log_uniform(random: np.random.Generator, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))
