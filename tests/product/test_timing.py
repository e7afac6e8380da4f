"""`--timing`, and `compare` and `verify` on live video."""

import re
from pathlib import Path

import cv2
import numpy as np
import pytest

import skingate
from skingate import InputError
from skingate.golden import all_colours
from skingate.hardware.screening import fitted
from skingate.hdl.timing import TIMINGS, Scan, Timing
from skingate.sim import Bench

VGA = ("--model", "box", "--timing", "640x480p60")
VGA_CLOCKS = 800 * 525
TINY = Timing("tiny", Scan(16, 4, 4, 8), Scan(6, 1, 2, 3))
OPEN = skingate.load_model("box", stages=["open"])


@pytest.mark.parametrize("command", ["compare", "verify", "export"])
def test_the_help_lists_every_mode(cli, capfd, command):
    with pytest.raises(SystemExit):
        cli(command, "--help")
    assert re.search("--timing {(.*?)}", capfd.readouterr().out)[1].split(",") == list(TIMINGS)


def test_a_picture_of_another_size_is_fitted_and_named(cli, photo, rgb):
    full = fitted(rgb, (640, 480))
    ran = cli("compare", photo(), photo("full.png", full), *VGA)
    assert (ran.status, ran.err) == (0, "")
    assert "face.png: 640x480, fitted from 24x20," in ran.out and ran.out.count("fitted") == 1
    saved = cv2.imread("out/face.hw.png")[..., 0] > 0
    assert np.array_equal(saved, skingate.detect(full, "box", order="rgb"))
    page = Path("out/report.html").read_text()
    assert "640x480p60, 800x525 with blanking" in page and "fitted from 24&times;20" in page


def test_each_frame_of_a_video_is_fitted_and_sent_with_its_blanking(cli, clip, frames):
    figures = cli("compare", clip(frames=frames[:2]), *VGA, "--json").json
    assert (figures["mismatches"], figures["files"][0]["fitted_from"]) == (0, [24, 20])
    assert 2 * VGA_CLOCKS <= figures["cycles"] < 3 * VGA_CLOCKS
    saved = cv2.VideoCapture("out/clip.hw.mkv")
    for frame in frames[:2]:
        mask = skingate.detect(fitted(frame, (640, 480)), "box", order="rgb")
        assert np.array_equal(saved.read()[1][..., 0] > 0, mask)


def test_python_fits_the_picture_too(rgb):
    found = skingate.compare(rgb, OPEN, order="rgb", timing=TINY, simulator="amaranth")
    assert found.equal, found.first_mismatch
    assert np.array_equal(found.hardware, skingate.detect(fitted(rgb, (16, 6)), OPEN, order="rgb"))


def test_export_takes_the_interface_and_the_size_from_the_mode(cli):
    figures = cli("export", *VGA, "--stage", "open", "--json").json
    assert (figures["interface"], figures["latency_lines"]) == ("video", 2)
    assert skingate.export(OPEN, timing="640x480p60") == Path(figures["verilog"]).read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["export", "--timing", "1280x720p60", "--lanes", "4"], "does not fit 1280x720p60"),
        (["export", *VGA, "--interface", "axis"], "--timing is for --interface video"),
        (["verify", *VGA, "--max-size", "320x240"], "at most 320x240"),
        (["verify", *VGA, "--stalls"], "no gaps or stalls"),
        (["compare", "face.png", *VGA, "--design", "camera"], "--timing does not apply"),
    ],
)
def test_what_does_not_go_with_a_mode_is_refused(cli, photo, arguments, words):
    photo()
    ran = cli(*arguments)
    assert (ran.status, ran.err.count("\n")) == (2, 1) and words in ran.err


def test_an_unknown_mode_is_refused_in_python():
    with pytest.raises(InputError, match="choose from 640x480p60"):
        skingate.export(timing="720p")


@pytest.mark.parametrize(("shape", "words"), [((1, 8), "two lines"), ((4, 7), "exact --size")])
def test_a_frame_that_video_cannot_carry_is_refused_alone(
    cli, photo, rgb, monkeypatch, shape, words
):
    bad = photo("bad.png", rgb[: shape[0], : shape[1]])
    live = ("--model=box", "--stage=open", "--interface=video", "--lanes=2", "--sim=amaranth")
    ran = cli("compare", bad, photo("good.png", rgb[:4, :8]), *live, "--max-size=8x4", "--json")
    assert (ran.status, ran.json["pixels"], ran.json["mismatches"]) == (2, 32, 0)
    assert re.fullmatch(f"bad.png: .*{words}.*", *ran.json["errors"])

    monkeypatch.setattr(Bench, "__init__", None)  # no circuit may be built for it
    assert words in cli("compare", bad, *live).err
    with pytest.raises(InputError, match=words):
        skingate.compare(bad, OPEN, interface="video", lanes=2)


@pytest.fixture
def sent(monkeypatch):
    """What `verify` asks of the bench: each frame, and None for a pulled cable."""
    calls = []
    monkeypatch.setattr(Bench, "send", lambda _, *frames: calls.extend(frames))
    monkeypatch.setattr(Bench, "pull_cable", lambda *_: calls.append(None))
    return calls


@pytest.mark.parametrize(
    ("circuit", "shapes"),
    [
        ({"timing": "1920x1080p60"}, [(1080, 1920)] * 9),
        ({"interface": "video"}, [(1024, 4096), (4096, 1024), (2048, 2048), (2048, 2048)]),
    ],
)
def test_verify_sends_all_colours_on_video(sent, circuit, shapes):
    skingate.verify("box", simulator="amaranth", **circuit)
    assert sent.pop(-3) is None
    assert [frame.shape[:2] for frame in sent] == shapes
    assert np.array_equal(np.concatenate(sent, None)[: 3 << 24], all_colours().ravel())


@pytest.mark.parametrize("timing", [None, TINY])
def test_verify_changes_the_mode_if_the_size_is_free(sent, timing):
    skingate.verify(OPEN, simulator="amaranth", interface="video", max_size=(40, 12), timing=timing)
    shapes = [frame.shape[:2] for frame in sent if frame is not None]
    assert len(set(shapes)) > 3 and ((6, 16) in shapes) == bool(timing)
    assert sent[-3] is None and shapes[-1] == shapes[-2]


@pytest.mark.parametrize(
    ("stage", "circuit"),
    [
        ("open", {"timing": TINY}),
        ("open", {"max_size": (24, 8), "lanes": 2}),
        ("open", {"size": (64, 6)}),  # half a line is longer than the blanking
        ("bbox", {"size": (2, 1), "lanes": 2}),  # a single beat
    ],
    ids=str,
)
def test_stages_pass_verify_on_video(stage, circuit):
    pipeline = skingate.load_model("box", stages=[stage])
    result = skingate.verify(pipeline, simulator="amaranth", interface="video", **circuit)
    assert result.pixels and not result.mismatches, result.first_mismatch
