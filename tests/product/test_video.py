"""Videos in and out. OpenCV, which has an FFmpeg of its own, stands in for a player."""

import json
import os
import signal
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import cv2
import numpy as np
import pytest

import skingate
from skingate.golden import Run

OUTPUTS = ("mask.mkv", "overlay.mp4", "panels.mp4")
QUICK = ("--model", "box", "--sim", "amaranth")


def play(path):
    player, frames = cv2.VideoCapture(str(path)), []
    while (read := player.read())[0]:
        frames.append(read[1][..., ::-1])
    return np.array(frames)


def rate_of(path):
    return cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FPS)


def masks_in(path):
    return play(path)[..., 0] / 255


def masks_of(frames, model="ellipse"):
    return np.array([skingate.load_model(model).mask(frame) for frame in frames])


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize("rate", [Fraction(30000, 1001), 7])
@pytest.mark.parametrize(("height", "width"), [(20, 24), (19, 23), (1, 1)])
def test_size_rate_and_count_are_kept(cli, clip, frames, rate, height, width):
    frames = [frame[:height, :width].copy() for frame in frames]
    ran = cli("detect", clip("a: é.MP4", frames, rate), "--json")
    assert (ran.status, ran.err, ran.json["files"][0]["frames"]) == (0, "", 6)
    assert np.array_equal(masks_in("out/a: é.mask.mkv"), masks_of(frames))
    for name, scale in zip(OUTPUTS, (1, 1, 2), strict=True):
        assert play(f"out/a: é.{name}").shape == (6, scale * height, scale * width, 3)
        assert rate_of(f"out/a: é.{name}") == pytest.approx(float(rate), abs=1e-3)


def test_the_four_panels(cli, clip):
    frame = np.zeros((64, 64, 3), np.uint8)
    frame[:, :32], frame[:, 32:] = (210, 150, 120), (20, 40, 200)
    cli("detect", clip(frames=[frame]), "--model", "box")
    (panels,), (overlay,) = play("out/clip.panels.mp4"), play("out/clip.overlay.mp4")
    picture, likelihood = [(210, 150, 120), (20, 40, 200)], [(252, 255, 164), (0, 0, 4)]
    mask, tinted = [(255, 255, 255), (0, 0, 0)], [(115, 186, 138), (20, 40, 200)]
    assert np.allclose(panels[32::64, 16::32], [picture + likelihood, mask + tinted], atol=8)
    assert np.allclose(overlay[32, 16::32], tinted, atol=8)


@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_a_phones_video_is_turned_upright(cli, clip, frames, rotation):
    cli("detect", source := clip("phone.mov", rotation=rotation))
    assert not np.array_equal(play(source), frames)
    assert np.array_equal(masks_in("out/phone.mask.mkv"), masks_of(play(source)))


@pytest.mark.parametrize(("name", "stem"), [("%04d.png", "shots"), ("cam_%d.png", "cam")])
def test_a_sequence_runs_in_the_order_of_its_numbers(cli, photo, frames, name, stem):
    for number, frame in zip((7, 8, 9, 10, 12, 100), frames, strict=True):
        photo(f"shots/{name % number}", frame)
    photo("shots/05.png")
    assert cli("detect", f"shots/{name}", "--fps", "12.5").status == 0
    assert np.array_equal(masks_in(f"out/{stem}.mask.mkv"), masks_of(frames))
    assert rate_of(f"out/{stem}.mask.mkv") == 12.5


def test_a_plain_number_takes_any_padding(cli, photo, frames):
    for number, frame in zip((1, 2, 10, 99, 100, 120), frames, strict=True):
        photo(f"take_{number:03}.png", frame)
    ran = cli("detect", "take_%d.png")
    assert (ran.status, ran.err) == (0, "")
    assert np.array_equal(masks_in("out/take.mask.mkv"), masks_of(frames))


@pytest.mark.parametrize(("name", "left"), [("%d.png", "01.png"), ("%02d.png", "1.png")])
def test_a_sequence_names_what_it_leaves_out(cli, photo, name, left):
    photo("1.png"), photo("01.png"), photo("10.png")
    ran = cli("detect", name, "--json")
    assert (ran.status, ran.json["files"][0]["frames"]) == (0, 2)
    assert ran.err == f"skingate: {name}: left out 1 with other padding, such as {left}\n"


def test_a_sequence_stops_where_the_size_changes(cli, photo, rgb):
    photo("f0.png"), photo("f1.png", rgb[:5])
    ran = cli("detect", "f%d.png")
    assert ran.err == "skingate: f%d.png, at frame 1: the size changes from 24x20 to 24x5\n"
    assert (ran.status, len(play("out/f.mask.mkv"))) == (2, 1)


@pytest.fixture
def camera(monkeypatch, frames):
    """Camera 2 gives the frames and then fails. There is no other."""
    released = []

    class Camera:
        def __init__(self, number):
            self.frames = [frame[..., ::-1].copy() for frame in frames] * (number == 2)

        def get(self, _):
            return 15.0

        def read(self):
            return (True, self.frames.pop(0)) if self.frames else (False, None)

        def release(self):
            released.append(self)

    real = cv2.VideoCapture
    monkeypatch.setattr(cv2, "VideoCapture", lambda at: (Camera if type(at) is int else real)(at))
    return released


def test_a_camera(cli, camera, frames):
    assert cli("detect", "camera:2", "--frames", 4).status == 0
    assert np.array_equal(masks_in("out/camera2.mask.mkv"), masks_of(frames[:4]))
    assert (rate_of("out/camera2.mask.mkv"), len(camera)) == (15, 1)


@pytest.mark.parametrize(("name", "files"), [("camera:0", 0), ("camera:2", 1)])
def test_a_camera_that_is_missing_or_unplugged(cli, camera, name, files):
    ran = cli("detect", name, "--json")
    assert (ran.status, len(ran.json["files"]), ran.err.count("\n")) == (2, files, 1)


@pytest.mark.parametrize("name", ["bad.mkv", "bad.mp4", "fast.mp4"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
def test_a_cut_off_video_gets_one_line(cli, clip, frames, name, kept):
    options = {"movflags": "faststart"} if name == "fast.mp4" else None
    whole = clip(name, frames * 10, options=options).read_bytes()
    Path(name).write_bytes(whole[: int(kept * len(whole))])
    ran = cli("detect", name, clip())
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert ran.err.startswith(f"skingate: {name}")
    assert len(play("out/clip.mask.mkv")) == 6


@pytest.mark.parametrize("command", ["detect", "compare"])
@pytest.mark.parametrize("name", ["lost.mp4", "lost/%04d.png"])
def test_a_missing_video(cli, command, name):
    ran = cli(command, name)
    assert (ran.status, ran.out, ran.err.count("\n"), os.listdir()) == (2, "", 1, [])


@pytest.mark.parametrize("option", ["--frames=0", "--fps=0", "--fps=1/0", "--fps=fast"])
def test_bad_options(cli, clip, option):
    assert cli("detect", clip(), option).status == 2


def test_a_frame_too_wide_for_the_encoder_gets_one_line(cli, photo):
    photo("f1.png", np.zeros((2, 20_000, 3), np.uint8))
    ran = cli("detect", "f%d.png")
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert "f.overlay.mp4: a video of 20000x2 could not be written" in ran.err


def test_no_output_lands_on_an_input_or_another_output(cli, clip, photo, frames):
    inputs = [clip("a.mp4"), clip("a.mkv", frames[:2]), clip("a.mask.mkv"), photo("7.png")]
    kept = {path: path.read_bytes() for path in [*inputs, photo("7.mask.png")]}
    files = cli("detect", *inputs, "%d.mask.png", "--out", ".", "--json").json["files"]
    assert [len(play(file["mask"])) for file in files] == [6, 2, 6, 1, 1]
    assert {path: path.read_bytes() for path in kept} == kept


def test_an_output_replaces_a_link_and_does_not_follow_it(cli, clip):
    before = clip().read_bytes()
    os.link("clip.mkv", "clip.mask.mkv")
    assert cli("detect", "clip.mkv", "--out", ".", "--force").status == 0
    assert Path("clip.mkv").read_bytes() == before


def test_a_folder_gives_its_videos_but_not_earlier_results(cli, clip):
    clip()
    first, second = (cli("detect", ".", "--json").json["files"] for _ in range(2))
    assert [file["input"] for file in first + second] == ["clip.mkv"] * 2


@pytest.mark.parametrize("stage", ["regions", "bbox"])
def test_regions_get_a_line_for_each_frame(cli, clip, photo, stage):
    empty = np.zeros((8, 8, 3), np.uint8)
    patch = empty.copy()
    patch[1:3, 4:7] = (210, 150, 120)
    cli("detect", clip(frames=[empty, patch]), photo(pixels=patch), "--stage", stage)
    box = {"x0": 4, "y0": 1, "x1": 6, "y1": 2, "area": 6, "sum_x": 30, "sum_y": 9}
    found = [box | {"centroid": [5, 1.5]}]
    expected = [
        {"frame": 0, "time": 0, "regions": []},
        {"frame": 1, "time": 0.033, "regions": found},
    ]
    assert lines_of("out/clip.regions.jsonl") == expected
    assert lines_of("out/face.regions.jsonl") == [{"frame": 0, "regions": found}]


def test_the_overlay_stage_draws_a_pictures_own_boxes(cli, photo, rgb):
    cli("detect", photo(), "--stage", "bbox", "--stage", "overlay")
    drawn = skingate.load_model(stages=["bbox", "overlay"]).predict(rgb, "picture")
    assert np.array_equal(skingate.read_rgb("out/face.overlay.png")[..., 1], drawn["g"])


def test_state_lasts_through_a_video_and_no_longer(cli, clip, frames):
    model = skingate.load_model(stages=["gray-world"])
    run = Run(model)
    expected = np.array([run.step(frame)["skin"] for frame in frames])
    assert not np.array_equal(expected[0], expected[1][:, np.roll(range(24), -2)])
    cli("detect", clip("a.mkv"), clip("b.mkv"), "--stage", "gray-world")
    bgr = (frame[..., ::-1] for frame in frames)
    for masks in (
        masks_in("out/a.mask.mkv"),
        masks_in("out/b.mask.mkv"),
        [found.mask for found in skingate.detect_video("a.mkv", model)],
        [found.mask for found in skingate.detect_video(bgr, model, order="bgr")],
    ):
        assert np.array_equal(masks, expected)


def test_python_needs_an_order_for_arrays_and_none_for_files(clip, frames):
    for video, order in ((frames, None), (clip(), "bgr")):
        with pytest.raises(skingate.InputError, match="order"):
            list(skingate.detect_video(video, order=order))


def test_compare_shows_the_frame_that_differs(cli, clip, frames, wrong_software):
    frames[1][3, 5] = (1, 2, 3)
    wrong_software((1, 2, 3))
    ran = cli("compare", clip(frames=frames), *QUICK, "--frames", 3, "--json")
    assert (ran.status, ran.json["pixels"], ran.json["files"][0]["mismatches"]) == (1, 3 * 480, 1)
    assert np.argwhere(masks_in("out/clip.diff.mkv")).tolist() == [[1, 3, 5]]
    assert np.array_equal(masks_in("out/clip.sw.mkv"), masks_of(frames[:3], "box"))
    assert len(play("out/clip.panels.mp4")) == 3


def test_compare_claims_nothing_of_a_video_that_does_not_fit(cli, clip):
    ran = cli("compare", clip(), *QUICK, "--max-size", "8x8")
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)


def test_compare_keeps_a_converters_channels(cli, clip, frames):
    cli("compare", clip(frames=frames[:1]), "--model", "ycbcr", "--sim", "amaranth")
    y_cr_cb = cv2.cvtColor(frames[0], cv2.COLOR_RGB2YCrCb)
    assert np.array_equal(play("out/clip.hw.mkv"), [y_cr_cb[..., [0, 2, 1]]])


@pytest.mark.slow
def test_compare_with_stages_gives_what_detect_does(cli, clip, photo, frames):
    stages = ("--model", "box", "--stage", "gray-world", "--stage", "open:3", "--stage", "bbox")
    inputs = clip("a.mkv", frames[:2]), photo(), clip("b.mkv", frames[:2])
    assert cli("compare", *inputs, *stages, "--sim", "amaranth", "--max-size", "24x20").status == 0
    cli("detect", *inputs, *stages, "--out", "soft")
    for stem, form in (("a", "mkv"), ("face", "png"), ("b", "mkv")):
        assert np.array_equal(play(f"out/{stem}.hw.{form}"), play(f"soft/{stem}.mask.{form}"))
        assert lines_of(f"out/{stem}.regions.jsonl") == lines_of(f"soft/{stem}.regions.jsonl")


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_run_leaves_playable_output(clip, frames, stop, status):
    source, regions = clip(frames=frames * 1000), Path("out/clip.regions.jsonl")
    command = [sys.executable, "-m", "skingate", "detect", source, "--stage", "bbox"]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and not (regions.exists() and regions.stat().st_size > 15_000):
            time.sleep(0.005)
        process.send_signal(stop)
    done = len(lines_of(regions))
    assert process.returncode == status
    for name in OUTPUTS:
        assert len(play(f"out/clip.{name}")) >= done - (32 if stop == signal.SIGKILL else 0)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["detect", "compare"])
def test_memory_stays_flat(clip, frames, command):
    """The long clip's frames come to 69 MB, and its masks to 23 MB."""
    frames = [cv2.resize(frame, (320, 240)) for frame in frames]
    # A process's peak starts from its parent's, so a small one stands in between.
    meter = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True); "
    meter += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"

    def peak(repeats):
        line = [sys.executable, "-m", "skingate", command, clip(frames=frames * repeats)]
        return int(subprocess.check_output([sys.executable, "-c", meter, *line]).split()[-1])

    peak(1)  # the compiler's memory is not in question
    assert peak(50) < 1.08 * peak(5)
