"""The software detector, against OpenCV."""

from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import cv2
import numpy as np
from commands import milliseconds
from inputs import SAMPLES
from PIL import Image
from tables import against, table

import skingate
from skingate.golden import Ellipse, Pipeline
from skingate.models import load_model


def detect() -> str:
    """Frames in memory. Each call names its model, and so loads it again."""
    photo = Image.open(SAMPLES[0])
    large, small = (np.array(photo.resize(size)) for size in ((1920, 1080), (1280, 720)))
    ellipse = load_model("ellipse")
    assert isinstance(ellipse.engine, Ellipse)
    is_skin = (ellipse.engine.plane >= ellipse.threshold).ravel()

    def by_hand() -> np.ndarray:
        ycrcb: Any = cv2.cvtColor(large, cv2.COLOR_RGB2YCrCb)
        return is_skin.take(ycrcb[..., 2].astype(np.uint16) << 8 | ycrcb[..., 1])

    def ours() -> np.ndarray:
        return skingate.detect(large, "ellipse", order="rgb")

    def clean() -> np.ndarray:
        return skingate.detect(small, "clean", order="rgb")

    assert np.array_equal(by_hand(), ours())
    in_turn = [[milliseconds(call) for call in (by_hand, ours, clean)] for _ in range(100)]
    hand_ms, our_ms, clean_ms = map(median, zip(*in_turn, strict=True))
    row = (
        f"{hand_ms:.2f}",
        against(our_ms, hand_ms, ".2f", at_most=True),
        against(1000 / clean_ms, 30),
    )
    by_hand_title = "`cvtColor` and `take`, 1080p, ms"
    return table((by_hand_title, "`ellipse`, 1080p, ms", "`clean`, 720p, frames/s"), [row])


def rules() -> str:
    """In turn with OpenCV's script. Each frame has fresh noise, so new colours keep coming."""
    photo = np.array(Image.open(SAMPLES[0]).resize((1920, 1080)))[..., ::-1]
    ycrcb, hsv = ((0, 133, 77), (255, 173, 127)), ((0, 48, 80), (20, 255, 255))

    def in_ycrcb(bgr: np.ndarray) -> np.ndarray:
        return cv2.inRange(cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb), *ycrcb)

    def in_hsv(bgr: np.ndarray) -> np.ndarray:
        return cv2.inRange(cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV), *hsv)

    def opened(bgr: np.ndarray) -> np.ndarray:
        return cv2.morphologyEx(in_ycrcb(bgr), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))

    jobs: list[tuple[str, Pipeline, Callable[[np.ndarray], np.ndarray], float]] = [
        ("box", load_model("box"), in_ycrcb, 1.1),
        ("--in-range hsv", skingate.load_model(in_range=("hsv", *hsv)), in_hsv, 1.1),
        ("box --stage open:5", skingate.load_model("box", stages=["open:5"]), opened, 1.2),
        *((name, load_model(name), in_hsv, 2) for name in ("kovac", "garcia")),
    ]
    random, times = np.random.default_rng(0), []
    for _ in range(30):
        frame = (photo + random.normal(0, 3, photo.shape)).clip(0, 255).astype(np.uint8)
        ours = [partial(skingate.detect, frame, job[1], order="bgr") for job in jobs]
        pairs = zip((partial(job[2], frame) for job in jobs), ours, strict=True)
        times.append([[milliseconds(call) for call in pair] for pair in pairs])
    rows = [
        (
            f"`{name}`",
            f"{theirs:.2f}",
            f"{first:.1f}",
            f"{later:.2f}",
            against(later / theirs, most, ".2f", at_most=True),
        )
        for (name, *_, most), (_, first), (theirs, later) in zip(
            jobs, times[0], np.median(times, axis=0).tolist(), strict=True
        )
    ]
    return table(("Detector", "OpenCV, ms", "First frame, ms", "Median frame, ms", "Ratio"), rows)
