"""The changes that docs/architecture.md shows work, in a copy of the package."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")


def blocks(language):
    return "".join(re.findall(f"^```{language}\n(.*?)^```", PAGE, re.M | re.S))


def patched(text, hunk):
    lines = hunk.splitlines(keepends=True)
    before = "".join(line[1:] for line in lines if line[0] == " ")
    assert text.count(before) == 1, before
    return text.replace(before, "".join(line[1:] for line in lines))


@pytest.fixture
def follow(tmp_path):
    """Runs the page's command of that name."""
    package = shutil.copytree(ROOT / "skingate", tmp_path / "skingate")
    for folder in ("golden", "hdl", "sim", "boards", "learn"):
        shutil.copytree(ROOT / folder, package / folder)
    for change in blocks("diff").split("+++ ")[1:]:
        name, hunks = change.split("\n", 1)
        (path := package / name).touch()
        for hunk in hunks.split("@@\n"):
            path.write_text(patched(path.read_text("utf-8"), hunk), "utf-8")

    def follow(name):
        (line,) = re.findall(f"^skingate {name}.*", blocks("console"), re.M)
        command = [sys.executable, "-m", *line.split()]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    return follow


def test_the_new_stage_equals_its_model_and_is_exported(follow, tmp_path):
    assert "equals" in follow("verify")
    follow("export")
    assert "outline:3" in (tmp_path / "out/skingate.v").read_text()


def test_the_new_board_is_listed(follow):
    assert re.search("^evn +LFE5UM5G-85F", follow("boards"), re.M)


@pytest.mark.slow
def test_the_new_board_builds_in_both_ways(follow, tmp_path, monkeypatch):
    follow("build")
    bits = (tmp_path / "out/evn.bit").read_bytes()
    monkeypatch.chdir(tmp_path)
    exec(blocks("python"), names := {})
    assert (names["built"].clock_mhz, names["built"].bitstream.read_bytes()) == (156, bits)
    runpy.run_path(ROOT / "examples/own_boards.py")
    assert (tmp_path / "out/orangecrab.bit").exists() and (tmp_path / "out/upduino.bin").exists()
