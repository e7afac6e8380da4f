"""The example products run, and do what they say. So do `detect`'s outputs for them."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

from skingate import detect_video, load_model, read_rgb
from skingate.support.video import Video


@pytest.fixture
def example(root, here, monkeypatch):
    def run(name):
        monkeypatch.setattr("sys.argv", [name])
        names = runpy.run_path(str(root / f"examples/products/{name}.py"))
        shown = read_rgb(root / f"examples/products/{name}.jpg")
        assert read_rgb(f"out/{name}.jpg").shape == shown.shape
        assert f"module {name}" in Path(f"out/{name}.v").read_text()
        return names

    return run


def test_the_gesture_example_sees_one_swipe(example):
    assert list(example("gestures")["swipes"].values()) == ["right"]


def test_the_privacy_example_hides_the_face(example):
    first, *_, last = example("privacy")["found"]
    face = slice(160, 224), slice(144, 208)
    assert not first.picture.any() and last.mask[face].all()
    assert len(np.unique(last.picture[face].reshape(-1, 3), axis=0)) <= 16


def test_the_pulse_example_finds_the_rate(example):
    assert example("pulse")["hertz"] == pytest.approx(1.2, abs=0.05)


def test_detect_writes_the_hidden_video_and_no_other(cli, clip):
    clip("clip.mp4")
    stages = ["gray-world", "regions:rgb", "track", "pixelate:8"]
    cli("detect", "clip.mp4", *(word for each in stages for word in ("--stage", each)))
    expected = list(detect_video("clip.mp4", load_model(stages=stages)))
    written = list(Video(Path("out/clip.picture.mkv")))
    assert np.array_equal(written, [each.picture for each in expected])
    assert not written[0].any() and written[1].any() and not Path("out/clip.panels.mp4").exists()
    line = json.loads(Path("out/clip.regions.jsonl").read_text().splitlines()[-1])
    region, meant = line["regions"][0], expected[-1].regions[0]
    assert (region["id"], region["age"], *region["mean_rgb"]) == (*meant[-2:], *meant.mean_rgb)


def test_hiding_deletes_an_earlier_runs_views_but_no_input(cli, clip, root):
    clip("clip.mp4")
    inputs, views = ("clip.mp4", root / "samples/hopper.jpg"), ("*.panels.mp4", "*.overlay.png")
    cli("detect", *inputs, "--stage", "bbox", "--stage", "overlay")
    cli("detect", inputs[1], "out/hopper.overlay.png", "--stage", "blackout")
    assert [len(list(Path("out").glob(each))) for each in views] == [1, 1]
    cli("detect", *inputs, "--stage", "blackout")
    assert not any(any(Path("out").glob(each)) for each in views)
