"""The circuits that remember frames, against golden."""

import numpy as np
import pytest

from skingate import InputError, load_model
from skingate.golden import Run
from skingate.hdl import Options
from skingate.sim import Bench

SIZE = (24, 16)


def scene(random, colours):
    """Runs of a few skin-like colours, so that equal cells come at every distance."""
    palette = random.normal((170, 125, 105), 25, (colours, 3)).clip(0, 255)
    return palette[random.integers(colours, size=SIZE[::-1])]


def fading(random, picture, frames):
    gains = np.linspace((1, 1, 1), (0.6, 0.7, 0.9), frames)
    noisy = (picture * gain + random.normal(0, 1, picture.shape) for gain in gains)
    return [each.clip(0, 255).astype(np.uint8) for each in noisy]


@pytest.mark.parametrize("lanes", [1, 2, pytest.param(8, marks=pytest.mark.slow)])
@pytest.mark.parametrize("stage", ["gray-world", "white-patch"])
def test_balance(stage, lanes):
    random = np.random.default_rng(1)
    tops = [(0, 0, 0), (255, 255, 255), (200, 0, 3), (1, 1, 1), *random.integers(256, size=(40, 3))]
    shapes = [(1, 1, 3), (*SIZE[::-1], 3), (3, 7, 3)]
    frames = [
        random.integers(0, top, shapes[at % 3], np.uint8, endpoint=True)
        for at, top in enumerate(tops)
    ]
    frames += [np.full(shapes[1], 255, np.uint8), frames[-1]]  # the largest totals
    with Bench(
        load_model("box", stages=[stage]), Options(output="picture", lanes=lanes, max_size=SIZE)
    ) as bench:
        bench.send(*frames)
        for clocks in range(1, 120, 7):  # before, in and after the division
            bench.send(frames[5], frames[7], reset_after=clocks)
            bench.send(frames[8], frames[8])
    assert bench.result.pixels > 5000
    assert bench.result.mismatches == 0


@pytest.mark.parametrize(
    ("stages", "family"),
    [(["adapt"], None), pytest.param(["smooth:3", "adapt"], "ecp5", marks=pytest.mark.slow)],
)
def test_adapt(stages, family):
    random = np.random.default_rng(2)
    model = load_model("ellipse", stages=stages)
    frames = [each for n in (2, 3, 6, 40) for each in fading(random, scene(random, n), 30)]
    frames += [np.full_like(frames[0], (200, 140, 120))] * 5  # one cell takes the whole frame
    frames += [random.integers(256, size=(n, n, 3), dtype=np.uint8) for n in (1, 1, 2, 16, 16)]
    with Bench(model, Options(output="score", max_size=SIZE, family=family)) as bench:
        found = bench.send(*frames)
        for clocks in (100, 420, 900, 3000):  # in a frame, its division and its sweep, and later
            bench.send(*frames[90:96])
            bench.send(*frames[96:100], reset_after=clocks)
        bench.send(*frames[100:110])
    assert bench.result.mismatches == 0
    fixed = Run(load_model("ellipse", stages=stages[:-1]))
    moved = [
        each["score"] - fixed.step(rgb)["score"].astype(int)
        for each, rgb in zip(found, frames, strict=True)
    ]
    assert min(map(np.min, moved)) < -64 < 64 < max(map(np.max, moved))


def test_adapt_refuses_lanes():
    with pytest.raises(InputError, match="adapt takes one lane"):
        Bench(load_model("box", stages=["adapt"]), Options(lanes=2, size=SIZE))
