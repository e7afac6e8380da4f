"""`steady` and the effects against golden, and what privacy needs of broken frames."""

import numpy as np
import pytest

from skingate import load_model
from skingate.golden import Pipeline, Run
from skingate.golden.stages import parse_stage
from skingate.hdl import Options, top_level
from skingate.sim.compiled import Compiled
from skingate.sim.traffic import Traffic

LARGEST = 44, 37
slow = pytest.mark.slow


def pipeline(stages):
    return load_model(rule="r >= 128", stages=stages.split())


@pytest.mark.parametrize(
    ("stages", "interface", "lanes"),
    [
        ("steady pixelate:3 tint", "bare", 1),
        ("steady blackout", "stream", 8),
        pytest.param("steady pixelate:4", "axis", 4, marks=slow),
        pytest.param("gray-world steady bbox pixelate:6 overlay", "bare", 2, marks=slow),
    ],
)
def test_they_equal_golden_as_the_size_changes(check, showing, stages, interface, lanes):
    rng = np.random.default_rng(0)
    sizes = [LARGEST, (1, 1), (5, 5), (4, 13), (13, 5), *rng.integers(1, LARGEST, (30, 2)).tolist()]
    masks = [
        rng.random((height, width)) < rng.choice([0.1, 0.4, 0.6, 0.9])
        for width, height in sizes
        for _ in range(rng.integers(1, 5))
    ]
    options = {"interface": interface, "output": "picture", "lanes": lanes, "max_size": LARGEST}
    for stalls in (False, True):
        check(pipeline(stages), *showing(masks), stalls=stalls, **options)


def test_a_frame_without_a_context_is_black(check, random_network):
    network = random_network(2, depth=3, top_level=1, word=4)
    model = Pipeline(network, stages=(parse_stage("pixelate:4"),), previous_frame=True)
    rng = np.random.default_rng(0)
    frames = [rng.integers(1, 256, (height, 24, 3), np.uint8) for height in (16, 16, 17, 17)]
    outputs = check(model, *frames, interface="stream", output="picture", max_size=(24, 17))
    assert [bool(each["g"].any()) for each in outputs] == [False, True, False, True]


@pytest.mark.parametrize("stages", ["erode:5 blackout", "white-patch erode:5 blackout"])
@pytest.mark.parametrize("fault", ["short line", "short frame", "long line"])
def test_a_broken_frame_shows_no_skin(stages, fault):
    """The frames are all skin, but erosion would uncover what lies next to the made-up pixels."""
    model, frame = pipeline(stages), np.full((12, 16, 3), 200, np.uint8)
    other = frame * np.uint8([0, 1, 1])
    other[0, 0] = 255  # so that the gains stay as they are
    frames = [frame, frame, frame, other, other, other]
    beats = Traffic(model, "picture", frames).beats
    at, order = 2 * 192 + 6 * 16 + 3, list(range(6 * 192))
    order[at : at + {"short line": 6, "short frame": 93, "long line": 0}[fault]] = []
    order[at:at] = [at] * (fault == "long line")
    ones = np.ones(4000, np.uint8)
    with Compiled(top_level(model, Options("stream", "picture", size=(16, 12)))) as circuit:
        seen = circuit.run(
            {"i_valid": ones, "o_ready": ones}, {k: v[order] for k, v in beats.items()}
        )
    green = seen["o_g"][seen["o_valid"] == 1].reshape(6, 12, 16)
    hidden = 3 + ("white" in stages)
    assert not green[:hidden].any()
    run = Run(model)
    expected = [run.step(each)["g"] for each in frames]
    assert np.array_equal(green[hidden:], expected[hidden:]) and green[hidden].any()
