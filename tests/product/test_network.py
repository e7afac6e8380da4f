"""A saved network through the commands and the Python API."""

import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import skingate
from skingate.golden import Pipeline


@pytest.fixture
def model(random_network, rgb, here):
    """Saved as net.toml, with a threshold at which about half of the face is skin."""
    network = random_network(1, activation_bits=6)
    pipeline = Pipeline(network, int(np.median(Pipeline(network).score(rgb))))
    assert 0.2 < pipeline.mask(rgb).mean() < 0.8
    return skingate.load_model(skingate.save_model(pipeline, here / "net.toml"))


@pytest.fixture
def photos(photo, rgb):
    photo("set/images/a.png")
    photo("set/masks/a.png", (rgb[..., 0] > 200).astype(np.uint8) * 255)
    return "set"


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"threshold": 90},
        {"input": "rgb565"},
        {"input": "ycbcr422"},
        {"standard": "bt709"},
        {"previous_frame": True, "stages": ["gray-world"]},
        {"stages": ["smooth:3", "open:3", "regions"]},
    ],
)
def test_the_api_equals_golden(model, rgb, changes):
    model = skingate.load_model(model, **changes)
    np.testing.assert_array_equal(skingate.score(rgb, model, order="rgb"), model.score(rgb))
    mask = skingate.detect(rgb[..., ::-1].copy(), model, order="bgr")
    np.testing.assert_array_equal(mask, model.mask(rgb))


def test_a_videos_frames_do_not_act_on_each_other(model, rgb):
    frames = [rgb, rgb[::-1], rgb]
    for frame, found in zip(frames, skingate.detect_video(frames, model, order="rgb"), strict=True):
        np.testing.assert_array_equal(found.mask, model.mask(frame))


def test_with_the_previous_frame_the_first_is_empty_and_a_still_is_as_without(model, rgb):
    live = skingate.load_model(model, previous_frame=True)
    first, second, moved = skingate.detect_video([rgb, rgb, rgb[::-1]], live, order="rgb")
    assert not first.mask.any() and np.array_equal(second.mask, model.mask(rgb))
    assert moved.mask.any() and not np.array_equal(moved.mask, model.mask(rgb[::-1]))
    assert np.array_equal(skingate.detect(rgb, live, order="rgb"), second.mask)
    assert live.fingerprint != model.fingerprint


def test_a_still_gets_its_boxes_with_the_previous_frame_too(cli, model, photo):
    command = "detect", photo(), "--model", "net.toml", "--stage", "regions", "--stage", "overlay"
    for more in ("--out", "own"), ("--out", "live", "--previous-frame"):
        assert cli(*command, *more).status == 0
    for each in Path("own").iterdir():
        assert each.read_bytes() == Path("live", each.name).read_bytes()


def test_video_implies_the_previous_frame_and_says_so(cli, model):
    command = "export --model net.toml --timing 1280x720p60 --output picture --json"
    ran = cli(*command.split())
    assert ran.json["previous_frame"] and ran.json["latency_lines"] == 0
    assert "--previous-frame" in ran.err
    assert "keep up with 1280x720p60" in Path("out/skingate.md").read_text("utf-8")


def test_a_large_frame_takes_a_few_bytes_a_pixel(model, rgb):
    large = np.tile(rgb, (100, 100, 1))
    skingate.detect(rgb, model, order="rgb")  # imports take memory too
    tracemalloc.start()
    skingate.detect(large, model, order="rgb")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * large[..., 0].size


def test_detect(cli, model, photo, rgb):
    assert cli("detect", photo(), "--model", "net.toml", "--threshold", 100).status == 0
    mask = np.array(Image.open("out/face.mask.png")) > 0
    np.testing.assert_array_equal(mask, replace(model, threshold=100).mask(rgb))


def test_eval(cli, model, photos, rgb):
    ran = cli("eval", photos, "--model", "net.toml", "--json")
    skin, mask = rgb[..., 0] > 200, model.mask(rgb)
    assert ran.json["f1_pooled"] == pytest.approx(
        2 * (skin & mask).sum() / (skin.sum() + mask.sum())
    )


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("eval pixels.csv --model net.toml", "a network needs their neighbours"),
        ("export --model net.toml", "need the frame's size"),
        ("export --model net.toml --size 16x16 --lanes 2", "lanes need a --size"),
        ("export --model net.toml --size 16x16 --output picture", "use --previous-frame"),
        ("detect face.png --previous-frame", "is for a network, and ellipse is none"),
        ("eval set --model box --previous-frame", "is for a network"),
        ("run --self-test --port sim --model net.toml", "send pictures instead"),
        ("train fusion set --member net.toml", "a fusion cannot take it"),
    ],
)
def test_refusals(cli, model, photo, photos, command, words):
    photo()
    Path("pixels.csv").write_text("r,g,b,skin\n200,150,120,1\n0,0,200,0\n")
    ran = cli(*command.split())
    assert ran.status == 2
    assert words in ran.err


def test_compare_has_a_threshold_slider_and_no_colour_map(cli, model, photo):
    ran = cli("compare", photo(), "--model", "net.toml", "--json")
    assert (ran.status, ran.json["mismatches"]) == (0, 0)
    page = Path("out/report.html").read_text("utf-8")
    assert 'name="threshold"' in page and "lines and" in page
    assert "Histogram of Cb and Cr" not in page


@pytest.mark.parametrize(
    "command",
    [
        "verify",
        "eval set --hardware",
        "compare face.png --input rgb565 --stage open:3 --stalls",
        "run face.png --port sim",
        "compare face.png --interface video --output picture",
        "eval set --hardware --previous-frame",
        pytest.param("verify --interface video --max-size 100x64", marks=pytest.mark.slow),
        pytest.param("run face.png --port sim --previous-frame", marks=pytest.mark.slow),
    ],
)
def test_the_circuit_equals_software(cli, model, photo, photos, command):
    photo()
    ran = cli(*command.split(), "--model", "net.toml", "--json")
    assert (ran.status, ran.json["mismatches"]) == (0, 0)
