# amaranth: UnusedElaboratable=no
import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import skingate
from skingate.boards import BOARDS, build, capacity, toolchain
from skingate.cli import main
from skingate.models import load_model
from skingate.support.errors import InputError, ToolError

BOX = load_model("box")
ICEBREAKER = BOARDS["icebreaker"]


@pytest.fixture(autouse=True)
def programmed(tmp_path, monkeypatch):
    """Stand in for both programmers. The file returned is a copy of what was programmed."""
    script, copy = tmp_path / "programmer", tmp_path / "programmed"
    script.write_text('#!/bin/sh\nfor last; do :; done\ncp "$last" "$(dirname "$0")/programmed"\n')
    script.chmod(0o755)
    monkeypatch.setenv("ICEPROG", str(script))
    monkeypatch.setenv("OPENFPGALOADER", str(script))
    return copy


# By the start of a part's name: the least core clock, and what marks a bitstream.
FAMILIES = {
    "iCE40UP": (48, b"\x7e\xaa\x99\x7e"),
    "iCE40HX": (96, b"\x7e\xaa\x99\x7e"),
    "LFE5": (148.5, b"\xff\xff\xbd\xb3"),
    "GW1N": (48, f"{0xA5C3:016b}".encode()),
}
ONE_OF_EACH = ("icebreaker", "ulx3s-25f", "tangnano9k")


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=() if name in ONE_OF_EACH else pytest.mark.slow) for name in BOARDS],
)
def test_the_default_model_builds(name, tmp_path, programmed, monkeypatch):
    part = BOARDS[name].part
    ((least_mhz, magic),) = (each for start, each in FAMILIES.items() if part.startswith(start))
    out = tmp_path / "a folder; $with 'signs'"
    result = build(load_model("ellipse"), name, out)
    bits = result.bitstream.read_bytes()
    assert magic in bits[:256]
    assert result.timing_met
    assert result.fmax_mhz >= result.clock_mhz >= least_mhz
    assert 0 < result.resources["block_rams"]["used"] <= result.resources["block_rams"]["available"]
    assert not programmed.exists()
    size = capacity.size_of(part)
    logic = result.resources.get("logic_cells") or result.resources["luts"]
    assert (logic["available"], result.resources["block_rams"]["available"]) == size[:2]

    summary = json.loads((out / f"{name}.json").read_text())
    assert summary == result.as_json() | {"bitstream": result.bitstream.name}
    # The placer's own timing analysis ran at the PLL's rate.
    rates = re.findall(r"PASS at (\S+) MHz", (out / f"{name}.placement.log").read_text())
    assert rates
    assert list(map(float, rates)) == pytest.approx([result.clock_mhz] * len(rates), abs=0.02)
    for path in out.iterdir():
        for folder in (tmp_path, Path(skingate.__file__).parents[1], sys.prefix):
            assert str(folder).encode() not in path.read_bytes(), path.name

    monkeypatch.setattr(toolchain, "run_tool", lambda *_, **__: pytest.fail("not cached"))
    build(load_model("ellipse"), name, tmp_path / "again", program=True)
    assert programmed.read_bytes() == bits


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "name", "options"),
    [
        ("ellipse", "icestick", ["--design", "self-test"]),
        ("ellipse", "icebreaker", ["--output", "score", "--baud", "1000000"]),
        ("box", "icebreaker", ["--tunable"]),
    ],
    ids=["self-test", "score", "tunable"],
)
def test_the_other_designs_build(model, name, options, tmp_path, capfd):
    common = ["--model", model, "--board", name, "--out", str(tmp_path), "--json"]
    assert main(["build", *common, *options]) == 0
    summary = json.loads(capfd.readouterr().out)
    assert Path(summary["bitstream"]).exists()
    assert str(summary[options[0][2:]]) == [*options, "True"][1]


@pytest.mark.slow
@pytest.mark.parametrize("board", ONE_OF_EACH)
def test_the_same_inputs_give_the_same_bits(board, tmp_path, monkeypatch):
    def bits(name):
        monkeypatch.setenv("SKINGATE_CACHE", str(tmp_path / name / "cache"))
        return build(BOX, board, tmp_path / name).bitstream.read_bytes()

    assert bits("first") == bits("second")


def test_missed_timing_leaves_no_bitstream_and_programs_nothing(tmp_path, programmed, monkeypatch):
    monkeypatch.setattr(toolchain, "_SEEDS", (1,))
    assert build(load_model("ellipse"), ICEBREAKER, tmp_path).bitstream.exists()
    result = build(BOX, replace(ICEBREAKER, clock_mhz=200), tmp_path, program=True)
    assert not result.timing_met
    assert result.fmax_mhz < 200 <= result.clock_mhz
    assert result.as_json()["bitstream"] is None
    assert not list(tmp_path.glob("*.bin"))
    assert not programmed.exists()


def test_each_clock_gets_its_own_fmax(tmp_path):
    def fmax(**nets):
        clocks = {f"$glbnet${net}": {"achieved": mhz} for net, mhz in nets.items()}
        (tmp_path / "report.json").write_text(json.dumps({"fmax": clocks}))
        return toolchain._fmax_mhz(tmp_path, {"sync": 100, "shift": 125, "camera": 25})

    assert fmax(pclk=3, shift_clk=2, clk=1) == {"sync": 1, "shift": 2, "camera": 3}
    with pytest.raises(ToolError, match="did not time the clock 'shift'"):
        fmax(pclk=3, clk=1)


def test_an_unlucky_placement_is_tried_again(tmp_path, monkeypatch):
    run, seeds = toolchain._run, []

    def unlucky(command, folder, label):
        if "--seed" in command:
            seeds.append(command[-1])
            raise ToolError("Unable to find legal placement", "ICESTORM_LC: 1100/ 1280 85%")
        run(command, folder, label)

    monkeypatch.setattr(toolchain, "_run", unlucky)
    with pytest.raises(ToolError, match="needs 1,100 logic cells of 1,280"):
        build(BOX, "icestick", tmp_path, baud=12_345, design="self-test")
    assert seeds == list("123456")


def test_a_design_that_does_not_fit_says_what_ran_out_and_what_would_do(tmp_path):
    message = r"does not fit: it needs [\d,]+ logic cells of 1,280.*icebreaker has room"
    with pytest.raises(ToolError, match=message):
        build(load_model("ellipse"), "icestick", tmp_path, output="score")
    assert "ICESTORM_LC" in (tmp_path / "icestick.error.log").read_text()


@pytest.mark.parametrize(
    ("luts", "rams", "kbits", "advice"),
    [
        (6000, 4, 4, "6,000 luts of 5,280; by these counts, hx8k-evn has"),
        (900, 40, 4, "40 block rams of 30; by these counts, ulx3s-25f has"),
        (900, 31, 18, "ulx3s-12f has"),  # and not hx8k-evn, whose 32 RAMs are smaller
        (90000, 4, 4, "no listed board has"),
        (900, 4, 4, None),
    ],
)
def test_the_smallest_board_with_room_is_named(luts, rams, kbits, advice):
    log = f"Info: LC: {luts}/ 5280 1%\nInfo: RAM: {rams}/ 30 1%\nInfo: PLL: 1/ 1 100%"
    said = capacity.shortage(capacity.logged(log, {"LC": "luts", "RAM": "block_rams"}), kbits)
    assert advice in said if advice else said is None


@pytest.mark.parametrize(("large", "board"), [(0, "hx8k-evn"), (2, "ulx3s-25f"), (4, "ulx3s-45f")])
def test_block_rams_must_stand_in_for_single_port_ones(large, board):
    counts = {
        "logic_cells": {"used": 5500, "available": 5280},
        "block_rams": {"used": 20, "available": 30},
        "single_port_rams": {"used": large, "available": 4},
    }
    assert f"{board} has room" in capacity.shortage(counts, 4)


def test_the_12f_is_held_to_its_rating(tmp_path, monkeypatch):
    log, bits = tmp_path / "log", tmp_path / "bits"
    log.write_text("Info: DP16KD: 33/ 56 58%")
    bits.touch()
    counts = {"block_rams": {"used": 33, "available": 56}}
    products = toolchain.Products(bits, {"placement": log}, counts, {"sync": 200})
    monkeypatch.setattr(toolchain, "implement", lambda *_: products)
    with pytest.raises(ToolError, match=r"needs 33 block rams of 32; .* ulx3s-25f has room"):
        build(BOX, "ulx3s-12f", tmp_path)
    with pytest.raises(InputError, match="ulx3s-12f has no camera design"):
        build(BOX, "ulx3s-12f", tmp_path, design="camera")
    assert not list(tmp_path.glob("*.bit"))
    assert build(BOX, "ulx3s-25f", tmp_path).bitstream.exists()


def test_bad_requests_are_refused_before_anything_is_written(tmp_path, monkeypatch):
    out = tmp_path / "out"
    with pytest.raises(InputError, match="no board 'zynq'; the boards are icebreaker"):
        build(BOX, "zynq", out)
    with pytest.raises(InputError, match="only converts colours"):
        build(load_model("ycbcr"), "icebreaker", out)
    with pytest.raises(InputError, match="unknown design 'radar'"):
        build(BOX, "icebreaker", out, design="radar")
    with pytest.raises(InputError, match=r"icestick has no camera design.*ulx3s-25f"):
        build(BOX, "icestick", out, design="camera")
    with pytest.raises(InputError, match="--swap-bytes does not apply to the link design"):
        build(BOX, "icebreaker", out, swap_bytes=True)
    with pytest.raises(InputError, match="--output does not apply to the camera design"):
        build(BOX, "ulx3s-25f", out, design="camera", output="score")
    with pytest.raises(InputError, match="ulx3s-25f without --tunable"):
        build(BOX, "ulx3s-25f", out, design="camera", baud=9600)
    with pytest.raises(TypeError, match="tuneable"):
        build(BOX, "icebreaker", out, tuneable=True)
    with pytest.raises(InputError, match="a baud rate above 0"):
        build(BOX, "icebreaker", out, baud=0)
    with pytest.raises(InputError, match="has no `uart` resource"):
        mute = "amaranth_boards.tinyfpga_bx:TinyFPGABXPlatform"
        build(BOX, replace(ICEBREAKER, platform=mute), out)
    with pytest.raises(InputError, match="a board's name"):
        replace(ICEBREAKER, name="../elsewhere")
    monkeypatch.setenv("ICEPROG", str(tmp_path / "missing"))
    with pytest.raises(ToolError, match="ICEPROG"):
        build(BOX, "icebreaker", out, program=True)
    assert not out.exists()


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_the_stated_part_is_the_platforms(board):
    platform = board.make_platform()
    assert board.part == (
        getattr(platform, "part", None)
        or f"{platform.device}-{getattr(platform, 'speed', '')}{platform.package}"
    )


def test_listing_boards_imports_nothing_heavy():
    code = "import sys, skingate.boards; print({'amaranth', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "board", "width"),
    [("context", "ulx3s-25f", 1920), ("context-small", "icebreaker", 640)],
)
def test_the_networks_fit_their_boards_with_the_link(tmp_path, model, board, width):
    built = build(load_model(model), board, tmp_path)
    assert built.timing_met
    assert built.max_size[0] == width
