"""What holds for every command, and the commands that read no pictures."""

import dataclasses
import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

import skingate.boards
from skingate.cli import make_parser
from skingate.golden import OUTPUTS, STANDARDS
from skingate.hdl import INTERFACES
from skingate.models import shipped
from skingate.sim import SIMULATORS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "required"),
        (["detect", "face.png", "--bogus"], "--bogus"),
        (["detect", "face.png", "--model", "box", "--rule", "r > g"], "not allowed with"),
        (["detect", "face.png", "--model", "nothing"], "box"),
        (["detect", "face.png", "--model", "ycbcr"], "no mask"),
        (["detect", "face.png", "--rule", "r > q"], "^"),
        (["detect", "face.png", "--rule", ""], "rule"),
        (["detect", "face.png", "--threshold", "256"], "0 to 255"),
        (["detect", "face.png", "--in-range", "lab", "0,0,0", "1,1,1"], "ycrcb, hsv or bgr"),
        (["detect", "face.png", "--in-range", "hsv", "0,0", "1,1,1"], "three numbers"),
        (["detect", "face.png", "--out", "face.png"], "face.png: "),
        (["compare", "face.png", "--out", "face.png/below"], "face.png/below: Not a directory"),
        (["detect", ""], "the name is empty"),
        (["verify", "--stage", "open", "--size", "20000x20000"], "256 million"),
        (["export", "--model", "ycbcr", "--output", "score"], "no score"),
        (["build", "--board", "nothing"], "icebreaker"),
    ],
)
def test_bad_input_is_explained_with_status_2(cli, photo, arguments, message):
    photo()
    ran = cli(*arguments, "--json")
    assert ran.status == 2
    assert message in ran.json["error"]
    assert ran.err == f"skingate: {ran.json['error']}\n"
    assert os.listdir() == ["face.png"]


@pytest.mark.parametrize(
    ("option", "values"),
    [
        ("--sim", SIMULATORS),
        ("--interface", INTERFACES),
        ("--output", OUTPUTS),
        ("--standard", STANDARDS),
    ],
)
def test_the_options_offer_all_that_the_library_has(option, values):
    for value in values:
        assert getattr(make_parser().parse_args(["verify", option, value]), option[2:]) == value


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "interrupted"),
        (MemoryError(), 2, "out of memory"),
        (OSError(errno.ENOSPC, "No space left on device"), 2, "face.mask.png: No space"),
        (OSError(errno.EACCES, "Permission denied", "out/.draft-1.png"), 2, "mask.png: Perm"),
    ],
)
def test_a_write_that_stops_leaves_the_old_file(cli, photo, monkeypatch, fault, status, message):
    cli("detect", photo())
    before = Path("out/face.mask.png").read_bytes()

    def stop_halfway(image, path, *arguments, **options):
        path.write_bytes(b"half")
        raise fault

    monkeypatch.setattr("PIL.Image.Image.save", stop_halfway)
    ran = cli("detect", "face.png")
    assert (ran.status, ran.out, ran.err.count("\n")) == (status, "", 1)
    assert message in ran.err
    assert os.listdir("out") == ["face.mask.png"]
    assert Path("out/face.mask.png").read_bytes() == before


def test_a_closed_pipe_is_no_error(here):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "skingate", "models"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_models_and_boards_list_everything(cli):
    assert [model["name"] for model in cli("models", "--json").json["models"]] == shipped()
    assert [line.split()[0] for line in cli("models").out.splitlines()[1:]] == shipped()
    names = list(skingate.boards.BOARDS)
    assert [board["name"] for board in cli("boards", "--json").json["boards"]] == names
    assert [line.split()[0] for line in cli("boards").out.splitlines()[1:]] == names


def test_doctor_fails_only_for_a_tool_of_the_base_install(cli, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    ran = cli("doctor")
    assert ran.status == 0
    assert "no-such-compiler" in ran.out
    monkeypatch.setenv("YOSYS", "no-such-yosys")
    ran = cli("doctor", "--json")
    assert (ran.status, ran.json["tools"]["yosys"]) == (2, None)


@pytest.mark.parametrize(
    ("arguments", "present", "absent"),
    [
        ([], "o_skin", "o_ready"),
        (["--interface", "stream", "--output", "score"], "o_ready", "o_skin"),
        (["--model", "ycbcr"], "o_cb", "o_skin"),
    ],
)
def test_export_writes_the_ports_asked_for(cli, arguments, present, absent):
    figures = cli("export", *arguments, "--json").json
    verilog = Path(figures["verilog"]).read_text()
    assert figures["verilog"] == "out/skingate.v"
    header = verilog[verilog.index("module skingate(") :].partition(";")[0]
    assert present in header
    assert absent not in header
    assert all(port in header for port in figures["inputs"] + figures["outputs"])


def test_verify_sends_every_colour(cli):
    figures = cli("verify", "--model", "box", "--json").json
    assert (figures["pixels"], figures["mismatches"]) == (1 << 24, 0)
    assert figures["cycles"] > 1 << 24
    assert figures["sim_seconds"] > 0


@pytest.mark.parametrize(("fmax", "status", "word"), [(60, 0, "Bitstream: "), (40, 1, "MISSED")])
def test_build_fails_on_missed_timing_and_programs_only_if_asked(
    cli, monkeypatch, fmax, status, word
):
    programmed = []

    def build(pipeline, board, out, *, program, **_):
        programmed.append(program)
        cells = {"logic_cells": {"used": 1000, "available": 5280}}
        facts = dict.fromkeys(each.name for each in dataclasses.fields(skingate.boards.Build))
        facts |= {"board": board, "bitstream": out / "a.bin", "resources": cells, "baud": 9600}
        facts |= {"max_size": (64, 64), "clocks": {}}
        timing = {"clock_mhz": 48, "fmax_mhz": fmax, "timing_met": fmax >= 48}
        return skingate.boards.Build(**facts | timing)

    monkeypatch.setattr(skingate.boards, "build", build)
    ran = cli("build", "--board", "icebreaker")
    assert (ran.status, word in ran.out, "1,000 of 5,280" in ran.out) == (status, True, True)
    assert cli("build", "--board", "icebreaker", "--program", "--json").json["fmax_mhz"] == fmax
    assert programmed == [False, True]


@pytest.mark.parametrize(
    "detector", ["--model box", "--rule r>g", "--in-range hsv 0,48,80 20,255,255"]
)
def test_a_second_detector_is_refused_rather_than_replacing_the_first(cli, detector):
    ran = cli("export", *detector.split(), *detector.split())
    assert (ran.status, "give it once" in ran.err) == (2, True)
