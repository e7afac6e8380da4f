"""The published methods that are stages."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skingate
from skingate.golden import Run
from skingate.golden.pixels import Pixels
from skingate.golden.stages import STAGES, face_adapt, maxent, parse_stage
from skingate.golden.stages.face_adapt import find_faces

SOFTWARE = [name for name, stage in STAGES.items() if stage.software_only]
seeds, sides = st.integers(0, 999), st.integers(1, 7)


def planes(seed, height, width):
    random = np.random.default_rng(seed)
    rgb = random.integers((180, 130, 120), (220, 170, 160), (height, width, 3), np.uint8)
    score = random.integers(0, 256, (height, width), np.uint8)
    return Pixels(
        dict(zip("rgb", np.moveaxis(rgb, 2, 0), strict=True)) | {"score": score}, "opencv"
    )


def around(shape, y, x, offsets):
    return [(y + a, x + b) for a, b in offsets if 0 <= y + a < shape[0] and 0 <= x + b < shape[1]]


@given(seeds, sides, sides)
def test_propagation_takes_the_cheapest_path(seed, height, width):
    given = planes(seed, height, width)
    score, luma, hue = (given[name].astype(int) for name in ("score", "y", "h"))
    score[0, 0] = given["score"][0, 0] = 255
    cost = np.where(score >= 250, 0, np.inf)
    for _, y, x in product(range(score.size), range(height), range(width)):
        for there in around(score.shape, y, x, [(0, 1), (1, 0), (0, -1), (-1, 0)]):
            turn = abs(hue[there] - hue[y, x])
            step = (1 + abs(luma[there] - luma[y, x]) + min(turn, 180 - turn)) * (
                2 - score[y, x] / 255
            )
            if score[y, x] >= 60:
                cost[y, x] = min(cost[y, x], cost[there] + step)
    found = parse_stage("propagate:250:60:90").apply(given, {})["score"]
    assert abs(found - (score + 255 * (1 - cost / 90).clip(0)) / 2).max() < 1


def test_a_speck_is_no_seed():
    given = planes(0, 20, 20)
    given["score"][:] = 0
    given["score"][:10] = given["score"][15, 15] = 250
    found = parse_stage("propagate").apply(given, {})["score"]
    assert (found[0, 0], found[15, 15]) == (252, 125)


@given(seeds, sides, st.booleans())
def test_on_a_line_maxent_gives_the_exact_marginals(seed, length, is_column):
    given = planes(seed, *(length, 1)[:: 1 if is_column else -1])
    odds = (given["score"].ravel() + 0.5) / (255.5 - given["score"].ravel()) / (200.5 / 55.5)
    pairs = maxent.PAIRS[maxent.contrast(given, int(not is_column)).ravel()] / (1, 2, 1)
    labels = np.array(list(product((0, 1), repeat=length)))
    prior = np.where(labels, maxent.SKIN, 1 - maxent.SKIN)
    potentials = pairs[range(length - 1), labels[:, 1:] + labels[:, :-1]]
    weights = (odds**labels).prod(1) * (potentials / prior[:, 1:] / prior[:, :-1]).prod(1)
    softened = (weights @ labels / (weights @ (1 - labels))) ** (1 / 8)
    found = parse_stage("maxent:8:200").apply(given, {})["score"].ravel()
    assert abs(found + 0.5 - 256 * softened / (1 + softened)).max() < 0.51


@given(seeds, sides, sides, st.integers(0, 255), st.integers(1, 64))
def test_neurons_fire_as_their_equation_says(seed, height, width, threshold, beta):
    given = planes(seed, height, width)
    fired = given["score"] >= threshold
    given["skin"] = fired.view(np.uint8)
    for part in parse_stage(f"pcnn:3:{beta}").parts(threshold):
        given.update(part.apply(given, {}))
    for _ in range(3):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(fired, 1, "edge"), (3, 3))
        fired = given["score"] * (1 + beta / 16 * windows.sum((2, 3))) >= threshold
    assert np.array_equal(given["skin"], fired)


def test_a_face_teaches_its_colour(root):
    rgb = skingate.read_rgb(root / "samples/astronaut.jpg")[:260]
    model = skingate.load_model(rule="r > 300", stages=["face-adapt:60"])
    mask = model.mask(rgb[..., ::-1])  # in which the face is blue
    assert mask[110:135, 200:250].mean() > 0.5 > 0.1 > mask[:, :100].mean()
    assert not model.score(np.full_like(rgb, 150)).any()


def test_faces_are_placed_in_the_whole_picture(root):
    luma = skingate.read_rgb(root / "samples/astronaut.jpg")[..., 1].repeat(3, 0).repeat(3, 1)
    centres = [(left + side / 2, top + side / 2) for left, top, side in find_faces(luma)]
    assert any(abs(x - 3 * 225) < 40 and abs(y - 3 * 115) < 40 for x, y in centres)


@pytest.mark.parametrize("scale", [1, 3])
def test_a_head_is_an_oval_of_skin_under_hair(scale):
    y, x = np.mgrid[: 200 * scale, : 260 * scale] / scale
    rgb = np.full((*y.shape, 3), (110, 150, 220), np.uint8)
    rgb[np.hypot((x - 80) / 42, (y - 90) / 55) < 1] = 30, 30, 30
    rgb[(np.hypot((x - 80) / 28, (y - 105) / 38) < 1) | (x > 190)] = 200, 145, 120
    model = skingate.load_model("bayes", stages=["heads"])
    (head,) = Run(model).still(rgb)["regions"]
    assert np.allclose(head.centroid, (80 * scale, 105 * scale), atol=6 * scale)


@pytest.mark.parametrize("name", SOFTWARE)
@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2), (25, 25), (30, 500)])
def test_any_frame(name, shape, noise):
    model = skingate.load_model("bayes", stages=[name])
    for frame in (noise(*shape), np.zeros((*shape, 3), np.uint8)):
        assert skingate.detect(frame, model, order="rgb").shape == shape
    assert not model.mask(frame).any()


def test_heads_are_written_and_drawn(cli, root, here):
    stages = "--stage", "heads", "--stage", "overlay"
    assert cli("detect", root / "samples/hopper.jpg", "--model", "bayes", *stages).status == 0
    assert '"centroid"' in (here / "out/hopper.regions.jsonl").read_text()
    assert (here / "out/hopper.overlay.png").exists()


@pytest.mark.parametrize("name", SOFTWARE)
@pytest.mark.parametrize(
    "command", ["compare face.png", "export", "build --board icebreaker", "run face.png --port sim"]
)
def test_hardware_says_why_not(cli, photo, command, name):
    photo()
    ran = cli(*command.split(), "--stage", name)
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert f"{name} goes over a whole frame" in ran.err


@pytest.mark.parametrize(
    "text", ["propagate:0", "propagate:9:256", "maxent:65", "face-adapt:101", "pcnn:4:0", "heads:0"]
)
def test_settings_have_ranges(text):
    with pytest.raises(skingate.InputError, match=f"not {text.split(':')[-1]}$"):
        parse_stage(text)


def test_without_its_extra_face_adapt_says_what_to_install(cli, root, monkeypatch):
    monkeypatch.setattr("skingate.support.extras.find_spec", lambda name: None)
    monkeypatch.setattr(face_adapt, "_cascade", face_adapt._cascade.__wrapped__)
    ran = cli("detect", root / "samples/hopper.jpg", "--stage", "face-adapt")
    assert (ran.status, ran.err.count("\n")) == (2, 1) and "pip install scikit-image" in ran.err
