"""Full disks, interruptions, runs at once, and names that look like commands."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import pytest
from PIL import Image

from skingate.support.cache import cached

PROGRAM = [sys.executable, "-m", "skingate"]
HOSTILE = "\x1b[2J\r\n<i>'\"`$(x){{7}}%s\u202e\udcff"


@pytest.fixture
def cache(here, monkeypatch):
    monkeypatch.setenv("SKINGATE_CACHE", str(here / "cache"))
    return here / "cache"


def entries(cache):
    return [path.name for path in cache.glob("*/*") if path.is_dir()]


def test_a_tools_cut_off_output_is_not_cached(cli, cache, monkeypatch):
    assert cli("export", "--model", "box").status == 0  # Yosys's first run writes large files
    (netlist,) = cache.glob("verilog/*/design.json")
    limit = netlist.stat().st_size - 1000
    monkeypatch.setenv("SKINGATE_CACHE", str(small := cache / "small"))
    done = subprocess.run(
        [*PROGRAM, "export", "--model", "box"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert (done.returncode, done.stderr) == (2, f"skingate: {small}: File too large\n")
    assert entries(small) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_ends_the_tool_and_leaves_no_entry(here, cache, number):
    tool, started = here / "yosys", here / "started"
    tool.write_text(f'#!/bin/sh\necho $$ > pid\nmv pid "{started}"\nexec sleep 60\n')
    tool.chmod(0o755)
    with subprocess.Popen(
        [*PROGRAM, "export", "--model", "box"],
        env=os.environ | {"YOSYS": str(tool)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.05)
        time.sleep(0.1)
        process.send_signal(number)
        assert (process.communicate()[1], process.wait()) == (b"skingate: interrupted\n", 130)
    assert entries(cache) == []
    state = subprocess.run(["ps", "-ostat=", started.read_text().strip()], capture_output=True)
    assert state.stdout[:1] in (b"", b"Z")


def test_an_interrupted_fit_saves_no_model(cli, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("sklearn.neural_network.MLPClassifier._backprop", interrupt)
    Path("a.csv").write_text("r,g,b,label\n200,150,130,1\n210,140,120,1\n0,9,200,0\n9,99,9,0\n")
    assert (cli("train", "mlp", "a.csv", "--no-vary").status, os.listdir("out")) == (130, [])


def test_a_cap_on_address_space_is_named(cache):
    done = subprocess.run(
        [*PROGRAM, "export", "--model", "box"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30)),
    )
    assert (done.returncode, done.stderr.count("\n"), "ulimit -v" in done.stderr) == (2, 1, True)


def test_two_runs_share_a_cache_and_a_folder(cache):
    runs = [subprocess.Popen([*PROGRAM, "export", "--model", "box"]) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert len(entries(cache)) == 2
    assert len(os.listdir("out")) == 4
    assert Path("out/skingate.v").read_text().endswith("endmodule\n")


def test_a_read_only_cache_is_read_and_never_written(cache, monkeypatch):
    filled = cached("kind", ["a"], lambda folder: (folder / "a").touch())
    filled.with_suffix(".lock").unlink(missing_ok=True)
    before = set(cache.rglob("*"))
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write whatever the modes say
    assert cached("kind", ["a"], pytest.fail) == filled
    for kind in ("kind", "other"):
        assert os.listdir(cached(kind, ["b"], lambda folder: (folder / "b").touch())) == ["b"]
    assert set(cache.rglob("*")) == before


def test_what_a_killed_run_left_is_not_used(cache):
    entry = cached("kind", ["a"], lambda folder: (folder / "half").touch())
    entry.rename(entry.with_suffix(".draft"))
    assert os.listdir(cached("kind", ["a"], lambda folder: (folder / "all").touch())) == ["all"]


@pytest.mark.parametrize(
    "fault",
    [RuntimeError("can't start new thread"), cv2.error("(-4:Insufficient memory) Failed to")],
)
def test_a_library_that_runs_out_of_memory_gets_one_line(cli, photo, monkeypatch, fault):
    def fail(*arguments):
        raise fault

    monkeypatch.setattr(cv2, "cvtColor", fail)
    ran = cli("detect", photo())
    assert (ran.status, ran.err) == (2, "skingate: face.png: out of memory\n")


def test_a_picture_too_large_for_the_circuit_is_not_decoded(cli, photo, monkeypatch):
    photo()
    monkeypatch.delattr(Image.Image, "crop")
    monkeypatch.delattr("PIL.ImageFile.ImageFile.load")
    ran = cli("compare", "face.png", "--max-size", "8x8")
    assert (ran.status, "8x8" in ran.err) == (2, True)


def test_a_named_pipe_in_a_folder_is_passed_over(cli, photo):
    photo("in/face.png")
    os.mkfifo("in/pipe.png")
    assert cli("detect", "in").status == 0


@pytest.mark.parametrize(
    "command",
    [
        "detect data/images bad{}.png --model {}.toml",
        "compare data/images bad{}.png --model {}.toml --sim amaranth",
        "eval data --model {}.toml",
        "export --model {}.toml",
        "train fusion data --member {}.toml --member box --bins 4 --out out/{}.toml",
    ],
    ids=lambda command: command.split()[0],
)
def test_hostile_names_stay_text(cli, photo, rgb, command):
    photo(f"data/images/{HOSTILE}.png")
    photo(f"data/masks/{HOSTILE}.png", rgb[..., 0] > 150)
    about = json.dumps(HOSTILE[:-1])
    Path(f"{HOSTILE}.toml").write_text(f'about = {about}\nrule = "r > 150"')
    ran = cli(*(word.replace("{}", HOSTILE) for word in command.split()))
    is_refused = "bad" in command
    assert (ran.status, ran.err.count("\n")) == (2 * is_refused, is_refused)
    assert (ran.out + ran.err).replace("\n", "").isprintable()
    for page in Path("out").glob("*.html"):
        assert "<i>'" not in page.read_text("utf-8")
    for source in Path("out").glob("skingate*"):
        assert "$(x)" not in source.read_text("utf-8")
