"""OpenCV's colour conversions, which the tests hold equal to golden's."""

import cv2
import numpy as np

_FROM_RGB_AND_BGR = {
    "bgr": (cv2.COLOR_RGB2BGR, None),
    "rgba": (cv2.COLOR_RGB2RGBA, cv2.COLOR_BGR2RGBA),
    "ycrcb": (cv2.COLOR_RGB2YCrCb, cv2.COLOR_BGR2YCrCb),
    "hsv": (cv2.COLOR_RGB2HSV, cv2.COLOR_BGR2HSV),
}


def converted(rgb: np.ndarray, space: str) -> np.ndarray:
    from_rgb, from_bgr = _FROM_RGB_AND_BGR[space]
    if rgb.strides[2] < 0:  # a reversed view of BGR, which OpenCV would first copy
        return rgb[..., ::-1] if from_bgr is None else cv2.cvtColor(rgb[..., ::-1], from_bgr)
    return cv2.cvtColor(rgb, from_rgb)
