"""Made-up pictures, far more varied than one camera's: ellipses of any colour and texture."""

import cv2
import numpy as np
from numpy.random import Generator

from .photo import log_uniform

_SKIN, _ANY = ((22, -18), (9, 8)), ((4, -4), (18, 18))  # the mean and the spread of Cr and Cb


def collage(rgb: np.ndarray, random: Generator) -> np.ndarray:
    """Its light and shade are those of the square picture `rgb`."""
    side = len(rgb)
    places = np.zeros((side, side), np.uint8)
    count = int(log_uniform(random, 4, 40))
    for number, radius in enumerate(np.sort(side * 0.5 * random.random(count) ** 2 + 4)[::-1], 1):
        axes = int(radius), int(radius * random.uniform(0.3, 1))
        centre = random.integers(side, size=2).tolist()
        cv2.ellipse(places, centre, axes, random.uniform(0, 180), 0, 360, number, cv2.FILLED)

    luma, is_skin = random.uniform(20, 235, (256, 1)), random.random((256, 1)) < 0.35
    chroma = np.where(is_skin, *(random.normal(*each, (256, 2)) for each in (_SKIN, _ANY)))
    colours = np.hstack([luma, 128 + chroma * np.minimum(1, luma / 120)]).clip(0, 255)
    palette = cv2.cvtColor(colours.astype(np.uint8)[None], cv2.COLOR_YCrCb2RGB)
    painted = cv2.blur(cv2.LUT(cv2.cvtColor(places, cv2.COLOR_GRAY2RGB), palette), (2, 2))

    grain = random.standard_normal([side // random.choice([2, 4, 8])] * 2, np.float32)
    roughness = np.exp(random.normal(-3.5, 1.2, 256)).clip(0, 0.3).astype(np.float32)
    texture = cv2.resize(grain, (side, side)) * cv2.LUT(places, roughness)
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    shade = (grey - np.float32(grey.mean())) * np.float32(random.uniform(0, 1) / (grey.mean() + 30))
    gain = cv2.convertScaleAbs(texture + shade + 1, alpha=128)
    return cv2.multiply(painted, cv2.cvtColor(gain, cv2.COLOR_GRAY2RGB), scale=1 / 128)
