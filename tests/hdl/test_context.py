"""The circuits of texture, grow and ising, on pictures that keep each of them busy."""

import numpy as np
import pytest

from skingate.software.detector import load_model

SIZES = [(1, 1), (2, 3), (30, 1), (1, 17), (37, 29), (37, 29), (64, 48)]


def patches(width, height, seed):
    """Blocks of colours around skin's, each with its own amount of grain."""
    random = np.random.default_rng(seed)

    def blocks(low, high, channels):
        coarse = random.integers(low, high, (height // 8 + 1, width // 8 + 1, channels))
        return coarse.repeat(8, 0).repeat(8, 1)[:height, :width]

    grain = random.normal(size=(height, width, 3)) * 2.0 ** blocks(0, 5, 1)
    return np.clip(blocks(-25, 26, 3) + grain + (190, 140, 120), 0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("stages", "output", "lanes"),
    [
        (["texture", "ising:2"], "score", 1),
        (["grow:3"], "mask", 1),
        pytest.param(["ising:1", "grow:1"], "mask", 2, marks=pytest.mark.slow),
        pytest.param(["texture", "smooth:3", "open:3"], "mask", 1, marks=pytest.mark.slow),
    ],
)
def test_equal_to_golden(check, noise, stages, output, lanes):
    pipeline = load_model("ellipse", stages=stages)
    frames = [patches(*size, seed) for seed, size in enumerate(SIZES)]
    changed = pipeline.mask(frames[-1]) != pipeline.per_pixel.mask(frames[-1])
    assert changed.sum() > 20
    options = {"output": output, "lanes": lanes, "max_size": (64, 48)}
    check(pipeline, *frames, noise(48, 64), interface="stream", stalls=True, **options)
