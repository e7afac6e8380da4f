"""The examples of the README and of docs/ run, each page's in order, in a folder of their own.

A block is left to the slow tests if it is marked `slow`, or builds, labels or trains. A command
that needs a board is only parsed, and set-up commands such as `make` are passed over.
"""

import re
import shlex
import shutil
import subprocess
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest

from skingate import load_model
from skingate.boards import port
from skingate.cli import make_parser
from skingate.hardware import attached

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PYTHON_TESTED_ELSEWHERE = {"ip.md", "architecture.md"}


def blocks(page, slow):
    found = re.findall("^```(sh|python)( slow)?\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [
        (language, text)
        for language, mark, text in found
        if slow or not (mark or re.search(r"skingate[ .](build|train|label)", text))
        if language == "sh" or page.name not in PYTHON_TESTED_ELSEWHERE
    ]


def commands(text):
    for line in text.replace("\\\n", "").splitlines():
        if words := shlex.split(line, comments=True):
            yield Path(words[0]).name, words[1:]


def cases():
    for page in PAGES:
        if blocks(page, False):
            yield pytest.param(page, False, id=page.name)
        if blocks(page, True) != blocks(page, False):
            yield pytest.param(page, True, id=f"{page.name}, all", marks=pytest.mark.slow)


@pytest.fixture
def files(root, here, rgb, frames, photo, clip):
    """What the examples take the reader to have."""
    for folder in ("samples", "examples"):
        shutil.copytree(root / folder, here / folder)
    photo("photo.jpg")
    clip("clip.mp4")
    sets = [(f"{each}/images", f"{each}/masks") for each in ("my-photos", "my-other-photos")]
    for images, masks in sets:
        for at, frame in enumerate(frames):
            photo(f"{images}/{at}.png", frame)
            photo(f"{masks}/{at}.png", frame[..., 0] > frame[..., 2].astype(int) + 40)
    photo("empty-rooms/0.png", rgb[..., ::-1])


@pytest.fixture
def follow(files, cli):
    def run(page, slow):
        text, names, printed = page.read_text("utf-8"), {}, ""
        for name, source in re.findall(r"Save it as `(.*)`\.\n\n```.*\n((?s:.*?))```", text):
            Path(name).write_text(source)
        for language, block in blocks(page, slow):
            if language == "python":
                if "/dev/tty" not in block:
                    exec(block, names)
                continue
            for program, arguments in commands(block):
                if program in ("iverilog", "vvp"):
                    printed += subprocess.check_output([program, *arguments], text=True)
                elif program == "skingate" and (arguments := affordable(arguments)):
                    ran = cli(*arguments)
                    assert ran.status == 0, (arguments, ran.err)
        return names, printed

    return run


def affordable(arguments):
    if re.search("--program|/dev/tty", " ".join(arguments)):
        return None
    if arguments[0] == "train" and arguments[1].startswith(("context", "labeller")):
        return [*arguments, "--steps", "2", "--batch", "1"]
    if arguments[0] == "label":
        return [*arguments, "--per-video", "2"]
    return arguments


@pytest.mark.parametrize(("page", "slow"), list(cases()))
def test_the_examples_run(follow, page, slow):
    follow(page, slow)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_is_fenced_and_parses(page):
    assert not re.findall("\n\n    (skingate .*)", page.read_text("utf-8"))
    for text in (text for language, text in blocks(page, True) if language == "sh"):
        for program, arguments in commands(text):
            if program == "skingate":
                make_parser().parse_args(arguments)


def test_the_readme_shows_what_its_first_command_prints(files, cli):
    command, printed = re.findall(r"\$ skingate (.*)\n\.\.\.\n([^`]*)", PAGES[0].read_text())[0]
    assert printed in cli(*shlex.split(command)).out


def test_getting_started_gives_what_it_promises(follow):
    names, printed = follow(ROOT / "docs/start.md", False)
    assert 0.02 < names["mask"].mean() < 0.5
    found = cv2.imread("out/astronaut.hw.png", cv2.IMREAD_GRAYSCALE)
    assert np.array_equal(found, 255 * names["mask"])
    assert printed.startswith("1 of 2 pixels are skin")


@pytest.mark.slow
def test_the_link_example_runs_on_a_simulated_board(files, monkeypatch):
    # A real board's time-out would make this a test of the simulator's speed.
    monkeypatch.setattr(port, "connect", partial(port.connect, timeout=attached._SIMULATED_TIMEOUT))
    (block,) = (text for kind, text in blocks(ROOT / "docs/boards.md", True) if kind == "python")
    with attached._simulate(load_model("box"), "mask", False) as terminal:
        exec(block.replace('"/dev/ttyUSB1"', repr(terminal.path)), {})
