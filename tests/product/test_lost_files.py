"""No command replaces a file that skingate did not write, unless it is forced to."""

import os
from pathlib import Path

import pytest

import skingate
from skingate.support.batch import Item
from skingate.support.ownership import is_result

QUICK = "--model box --sim amaranth"
TRAIN = "train box pixels.csv --no-vary --out"


@pytest.fixture
def inputs(photo, clip, frames):
    photo("a.png"), clip("a.avi", frames[:2])
    Path("pixels.csv").write_text("r,g,b,label\n200,150,130,1\n210,140,120,1\n0,9,200,0\n")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("detect a.png --out .", "a.mask.png"),
        ("detect a.png --stage bbox --out .", "a.regions.jsonl"),
        ("detect a.png --stage bbox --stage overlay --out .", "a.overlay.png"),
        ("detect a.avi --out .", "a.mask.mkv"),
        ("detect a.avi --stage bbox --out .", "a.regions.jsonl"),
        ("detect a.avi --out .", "a.panels.mp4"),
        (f"compare a.png {QUICK} --out .", "a.diff.png"),
        (f"compare a.png {QUICK} --out .", "report.html"),
        (f"compare a.png {QUICK} --trace --out .", "trace.vcd"),
        (f"{TRAIN} pyproject.toml", "pyproject.toml"),
    ],
)
def test_only_our_own_files_are_replaced(cli, inputs, command, name):
    Path(name).write_text("mine")
    before = set(os.listdir())
    ran = cli(*command.split())
    assert (ran.status, ran.err.count("\n"), name in ran.err) == (2, 1, True)
    assert "--force" in ran.err
    assert (Path(name).read_text(), set(os.listdir())) == ("mine", before)
    assert cli(*command.split(), "--force").status == 0
    assert Path(name).read_bytes() != b"mine"
    assert cli(*command.split()).status == 0


def test_a_ground_truth_is_kept_while_the_batch_goes_on(cli, photo, rgb):
    truth = photo("lab/a.mask.png", rgb[..., 0] > 150).read_bytes()
    ran = cli("detect", photo("lab/a.jpg"), photo("lab/b.jpg"), "--out", "lab")
    assert (ran.status, Path("lab/a.mask.png").read_bytes()) == (2, truth)
    assert is_result(Path("lab/b.mask.png"))


@pytest.mark.parametrize("name", ["a.mask.mkv", "a.overlay.png", "a.regions.jsonl", "trace.vcd"])
@pytest.mark.parametrize("command", ["detect", f"compare {QUICK}"])
def test_a_file_that_would_not_be_written_is_no_obstacle(cli, inputs, command, name):
    Path(name).write_text("mine")
    assert cli(*command.split(), "a.png", "--out", ".").status == 0
    assert Path(name).read_text() == "mine"


def test_a_model_that_was_written_or_annotated_by_hand_is_kept(cli, inputs):
    cli(*TRAIN.split(), "a.toml")
    Path("a.toml").write_text(Path("a.toml").read_text() + "# good in the lab\n")
    Path("b.toml").write_text('rule = "r > g"\n')
    for name in ("a.toml", "b.toml"):
        assert cli(*TRAIN.split(), name).status == 2
        with pytest.raises(skingate.InputError, match="not written by skingate"):
            skingate.save_model(skingate.load_model("box"), name)
        skingate.save_model(skingate.load_model("box"), name, force=True)


def test_force_does_not_replace_an_input(cli, inputs):
    assert cli(*TRAIN.split(), "pixels.csv", "--force").status == 2


@pytest.mark.parametrize("name", ["ellipse", "luma", "rule", "stages", "table"])
def test_a_released_versions_model_counts_as_ours(here, root, name):
    Path("a.toml").write_bytes((root / f"tests/models/released/{name}.toml").read_bytes())
    skingate.save_model(skingate.load_model("box"), "a.toml")
    assert skingate.load_model("a.toml") == skingate.load_model("box")


def test_two_runs_do_not_write_one_videos_results(cli, clip):
    with Item(Path("other/clip.mp4"), Path("out"), "clip").locked():
        ran = cli("detect", clip(), clip("next.mkv"))
    assert (ran.status, "another run is writing out/clip.*" in ran.err) == (2, True)
    assert {name.partition(".")[0] for name in os.listdir("out")} == {"next"}
    assert cli("detect", "clip.mkv").status == 0
