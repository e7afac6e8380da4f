"""Which frames of a video are worth labelling."""

from collections.abc import Iterable

import cv2
import numpy as np

_THUMBNAIL = 32, 24
_MOST_HELD = 4096  # of a longer video, evenly spaced frames stand for the rest


def varied_frames(frames: Iterable[np.ndarray], count: int) -> list[int]:
    """The numbers of up to `count` frames, by farthest-point sampling.

    It starts with the most typical frame, and then takes the one that is least like any so far.
    """
    held, step = [], 1
    for number, rgb in enumerate(frames):
        if number % step == 0:
            held.append(cv2.resize(rgb, _THUMBNAIL, interpolation=cv2.INTER_AREA).ravel())
        if len(held) > max(_MOST_HELD, 2 * count):
            held, step = held[::2], 2 * step
    if not held:
        return []
    points = np.array(held, np.float32)
    chosen = [int(np.square(points - points.mean(0)).sum(1).argmin())]
    distances = np.full(len(points), np.inf)
    while len(chosen) < count:
        distances = np.minimum(distances, np.square(points - points[chosen[-1]]).sum(1))
        if not distances.any():  # the rest are copies
            break
        chosen.append(int(distances.argmax()))
    return sorted(at * step for at in chosen)
