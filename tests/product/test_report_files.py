"""A failed run leaves no old report, and no run costs the user a file of their own."""

import os
from pathlib import Path

import pytest

QUICK = ("--model", "box", "--sim", "amaranth")
COMPARE, EVAL = ("compare", "set/a.png"), ("eval", "set")
RUN = ("run", "set/a.png", "--port", "no-such-port")
SNAPSHOT = ("run", "--port", "no-such-port", "--snapshot")
PAGE, FIGURES = Path("out/report.html"), Path("out/report.json")


@pytest.fixture(autouse=True)
def labelled(photo, rgb):
    photo("set/a.png", rgb[:4]), photo("set/a_mask.png", rgb[:4, :, 0] > 128)


@pytest.mark.parametrize(
    "rerun",
    [
        (*COMPARE, "--stage", "no-such"),
        (*COMPARE, "--sim", "compiled"),
        ("compare", "lost.png"),
        RUN,
        (*RUN, "--frames", 1),
        SNAPSHOT,
        (*EVAL, "--threshold", 300),
        ("eval", "lost"),
        (*COMPARE, "--lanes", 3),
        (*EVAL, "--no-such", "--out=out"),
        ("run",),
    ],
    ids=str,
)
def test_a_refused_rerun_removes_the_old_report(cli, rerun, monkeypatch):
    assert cli(*EVAL).status == 0
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert cli(*rerun).status == 2
    assert os.listdir("out") == ([] if rerun[0] == "eval" else ["report.json"])


@pytest.mark.parametrize("command", [(*COMPARE, *QUICK), EVAL], ids=str)
@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_so_does_one_that_is_cut_short(cli, command, error, monkeypatch):
    def fail(*_):
        raise error

    assert cli(*command).status == 0
    monkeypatch.setattr("skingate.software.fast.FastRun.step", fail)
    if error is KeyboardInterrupt:
        assert cli(*command).status == 130
    else:
        with pytest.raises(error):
            cli(*command)
    assert not PAGE.exists() and not FIGURES.exists()


def test_a_command_that_writes_no_report_leaves_it(cli):
    cli(*EVAL)
    assert cli("run", "--self-test", "--port", "no-such-port").status == 2
    assert cli("compare", PAGE).status == 2  # an input
    assert PAGE.exists()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (EVAL, "report.html"),
        (EVAL, "report.json"),
        (COMPARE, "report.html"),
        *((SNAPSHOT, f"snapshot{side}.png") for side in ("", ".hw", ".sw", ".diff")),
        (SNAPSHOT, "report.html"),
    ],
    ids=str,
)
def test_the_users_own_file_is_kept(cli, command, name):
    Path("out").mkdir()
    (mine := Path("out", name)).write_text("mine")
    ran = cli(*command)
    assert ran.status == 2 and f"{name} was not written by skingate" in ran.err
    assert cli(*command, "--force", "--stage", "no-such").status == 2
    assert (mine.read_text(), os.listdir("out")) == ("mine", [name])


def test_force_replaces_it(cli):
    Path("out").mkdir()
    FIGURES.write_text("mine")
    assert cli(*EVAL, "--force").status == cli(*EVAL).status == 0
