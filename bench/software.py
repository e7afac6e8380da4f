"""Simulators side by side, and the software detector."""

from statistics import median
from typing import Any

import cv2
import numpy as np
from commands import milliseconds
from inputs import SAMPLES
from PIL import Image
from tables import against, table

import skingate
from skingate.golden import Ellipse
from skingate.models import load_model
from skingate.sim import Bench


def simulators() -> str:
    rates = {}
    for simulator, side in (("amaranth", 150), ("compiled", 4096)):
        frame = np.random.default_rng(0).integers(0, 256, (side, side, 3), np.uint8)
        with Bench(load_model("box"), simulator=simulator) as bench:
            bench.send(frame)
        assert not bench.result.mismatches
        rates[simulator] = bench.result.cycles / bench.result.sim_seconds
    times = against(rates["compiled"] / rates["amaranth"], 1000)
    row = (*(f"{rate:,.0f}" for rate in rates.values()), times)
    return table(("`amaranth`, cycles/s", "`compiled`, cycles/s", "Ratio"), [row])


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
