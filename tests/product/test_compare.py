import os
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

import skingate
from skingate.hardware.simulated import Simulated
from skingate.hdl import Options, top_level
from skingate.sim import Bench

QUICK = ("--model", "box", "--sim", "amaranth")


def read(name):
    return cv2.imread(f"out/{name}", cv2.IMREAD_UNCHANGED)


def test_a_photo_goes_through_the_compiled_circuit(cli, root):
    source = root / "samples/hopper.jpg"
    ran = cli("compare", source, "--model", "box", "--json")
    assert (ran.status, ran.err) == (0, "")
    expected = {"simulator": "compiled", "pixels": 512 * 600, "mismatches": 0, "errors": []}
    assert expected.items() <= ran.json.items()
    assert sorted(os.listdir("out")) == [
        *(f"hopper.{side}.png" for side in ("diff", "hw", "sw")),
        "report.html",
    ]
    mask = skingate.detect(source, "box") * 255
    assert np.array_equal(read("hopper.hw.png"), mask)
    assert np.array_equal(read("hopper.sw.png"), mask)
    assert not read("hopper.diff.png").any()


def test_a_mismatch_gives_status_1_and_is_shown_everywhere(cli, photo, rgb, wrong_software):
    good = photo("good.png")
    rgb[3, 5] = (1, 2, 3)
    wrong_software((1, 2, 3))
    ran = cli("compare", photo("bad.png"), good, *QUICK, "--json")
    assert (ran.status, [file["mismatches"] for file in ran.json["files"]]) == (1, [1, 0])
    assert np.argwhere(read("bad.diff.png")).tolist() == [[3, 5]]
    assert (read("bad.hw.png")[3, 5], read("bad.sw.png")[3, 5]) == (0, 255)
    assert "First mismatch" in Path("out/report.html").read_text()
    assert ran.json["first_mismatch"] in cli("compare", "bad.png", *QUICK).out


@pytest.mark.parametrize("cores", [1, 3])
def test_a_batch_is_shared_among_circuits(cli, photo, rgb, wrong_software, monkeypatch, cores):
    monkeypatch.setattr("skingate.cli.comparing.core_count", lambda: cores)
    wrong_software((1, 2, 3))
    frames = [np.roll(rgb, step, axis=1) for step in range(7)]
    frames[2][3, 5] = frames[3][0, 0] = (1, 2, 3)
    paths = [photo(f"{index}.png", frame) for index, frame in enumerate(frames)]
    figures = cli("compare", *paths, "--model", "box", "--json").json
    assert [file["mismatches"] for file in figures["files"]] == [0, 0, 1, 1, 0, 0, 0]
    assert (figures["pixels"], figures["mismatches"]) == (7 * 480, 2)
    assert "x=5 y=3" in figures["first_mismatch"]
    for index, frame in enumerate(frames):
        assert np.array_equal(
            read(f"{index}.hw.png") > 0, skingate.detect(frame, "box", order="rgb")
        )


@pytest.mark.parametrize("options", ["--stage regions", "--stage gray-world"])
def test_a_video_gives_the_same_files_on_any_number_of_cores(cli, clip, monkeypatch, options):
    path, found = clip(), []
    for cores in 1, 4:
        monkeypatch.setattr("skingate.cli.comparing.core_count", lambda cores=cores: cores)
        ran = cli("compare", path, "--model", "box", *options.split(), "--json", "--out", cores)
        (file,) = ran.json["files"]
        assert (ran.status, file["frames"], file["fps"]) == (0, 6, 30)
        with av.open(file["hardware"]) as video:
            frames = [(each.time, each.to_ndarray().tobytes()) for each in video.decode()]
        found.append(
            (frames, file["skin_share"], [*map(Path.read_text, Path(str(cores)).glob("*.jsonl"))])
        )
    assert found[0] == found[1]


def test_a_batch_of_many_sizes_goes_on_past_a_bad_file(cli, photo, rgb):
    ran = cli("compare", photo("dot.png", rgb[:1, :1]), "lost.png", photo(), *QUICK, "--json")
    assert (ran.status, ran.json["pixels"], ran.json["mismatches"]) == (2, 481, 0)
    assert "lost.png: No such file" in Path("out/report.html").read_text()


def test_nothing_is_claimed_when_nothing_was_read(cli):
    ran = cli("compare", "lost.png")
    assert (ran.status, ran.out, os.listdir()) == (2, "", [])


@pytest.mark.parametrize(("arguments", "ready"), [([], True), (["--interface", "bare"], False)])
def test_stalls_choose_the_stream_interface(cli, photo, arguments, ready):
    figures = cli("compare", photo(), *QUICK, "--stalls", "--trace", *arguments, "--json").json
    assert figures["mismatches"] == 0
    assert figures["cycles"] > 1.1 * figures["pixels"]
    assert ("o_ready" in Path(figures["trace"]).read_text()) == ready


def test_a_converter_gives_its_three_channels(cli, photo, rgb):
    assert cli("compare", photo(), "--model", "ycbcr", "--sim", "amaranth").status == 0
    y_cr_cb = cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)
    assert np.array_equal(skingate.read_rgb("out/face.hw.png"), y_cr_cb[..., [0, 2, 1]])


def test_the_score_is_saved_as_grey(cli, photo):
    assert cli("compare", photo(), "--output", "score", "--sim", "amaranth").status == 0
    assert np.array_equal(read("face.hw.png"), skingate.score("face.png"))


def test_without_a_compiler_it_falls_back_and_says_so(cli, photo, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    ran = cli("compare", photo(), "--model", "box", "--json")
    assert (ran.status, ran.json["simulator"]) == (0, "amaranth")
    assert "install g++" in ran.err


@pytest.mark.parametrize("option", ["--max-size=10x10", "--input=ycbcr422"])
def test_a_picture_of_an_unfit_size_is_named_and_the_batch_goes_on(cli, photo, rgb, option):
    paths = [photo("a.png", rgb[:4, :4]), photo("b.png", rgb[:4, :11]), photo("c.png", rgb[:4, :8])]
    ran = cli("compare", *paths, "--rule", "y > 9", "--sim", "amaranth", option, "--json")
    assert ran.status == 2 and [each["input"] for each in ran.json["files"]] == ["a.png", "c.png"]
    assert [each.split(":")[0] for each in ran.json["errors"]] == ["b.png"]


@pytest.fixture
def strips(monkeypatch):
    monkeypatch.setattr("skingate.hardware.simulated._LEAST_STRIP", 100)
    monkeypatch.setattr("skingate.support.parallel.core_count", lambda: 3)


@pytest.mark.parametrize("stages", [[], ["open:3"]])
def test_strips_give_the_whole_pictures_result(strips, stages, blotches):
    model = skingate.load_model(rule="r > 100", stages=stages)
    rgb = blotches(41, 40)
    with Bench(model, Options("stream")) as bench:
        found = Simulated(bench).compare(rgb)
    assert found.equal and np.array_equal(found.hardware, model.mask(rgb))
    assert bench.result.pixels == 41 * 40 < found.cycles and not bench.golden


def test_a_fault_in_a_strip_is_placed_in_the_whole_picture(strips):
    rgb = np.zeros((41, 40, 3), np.uint8)
    rgb[33, 7] = 100
    design = top_level(skingate.load_model(rule="r > 100"), Options("stream"))
    with Bench(skingate.load_model(rule="r > 99"), Options("stream"), design=design) as bench:
        found = Simulated(bench).compare(rgb)
    assert found.mismatches == 1 and "x=7 y=33" in found.first_mismatch
