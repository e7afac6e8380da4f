"""Exports with stages: the testbench keeps their idle clocks and checks their records."""

import re
from pathlib import Path

import pytest

BOXED = "--model box --stage open:3 --stage bbox"


def passes(icarus):
    return icarus("skingate_tb.v", "skingate.v").startswith("PASS")


def fails_after(icarus, file, pattern, replacement):
    text = Path(file).read_text()
    broken, count = re.subn(pattern, replacement, text)
    assert count
    Path(file).write_text(broken)
    said = icarus("skingate_tb.v", "skingate.v", succeeds=False)
    Path(file).write_text(text)
    return said


@pytest.mark.parametrize(
    "options",
    [
        f"{BOXED} --size 2048x1080",
        f"{BOXED} --interface axis --lanes 2 --size 33x20",
        "--model box --stage regions --max-size 64x64",
        "--model box --stage regions --stage overlay --interface stream --size 50x50",
        f"{BOXED} --input ycbcr422 --lanes 8 --size 1002x4",
        "--model box --stage smooth:3 --interface stream --output score --max-size 40x9",
        f"{BOXED} --interface video --size 40x9",
        f"{BOXED} --interface video --max-size 64x64 --lanes 2",
        "--model box --stage regions --stage overlay --interface video --size 50x20",
    ],
)
def test_the_testbench_passes(export, icarus, options):
    export(options)
    assert passes(icarus)
    sheet = Path("skingate.md").read_text("utf-8")
    assert not re.search(r"^\| `.*\|  \|$", sheet, re.M)  # every port has a meaning
    assert ("only the top" in sheet) == ("2048" in options)


@pytest.mark.parametrize("size", ["--max-size 64x64", "--size 700x4"])  # listed, and drawn
def test_the_testbench_fails_wrong_masks_and_records(export, icarus, size):
    export(f"{BOXED} {size}")
    assert passes(icarus)
    faults = {"o_skin": "1'b0", "r_y1": "0", "r_valid": "1'b0", "r_last": "1'b0", "r_x0": "63"}
    for port, fault in (faults | {"o_overrun": "1'b1"}).items():
        said = fails_after(icarus, "skingate.v", f"(assign {port} = )[^;]*", rf"\g<1>{fault}")
        assert said.startswith("FAIL")


def test_on_video_it_fails_a_wrong_raster(export, icarus):
    export(f"{BOXED} --timing 640x480p60")
    assert passes(icarus)
    for port, fault in {"o_de": "i_de", "o_hsync": "i_hsync", "o_skin": "1'b0"}.items():
        said = fails_after(icarus, "skingate.v", f"(assign {port} = )[^;]*", rf"\g<1>{fault}")
        assert said.startswith("FAIL")


def test_the_stated_idle_clocks_are_the_testbenchs_and_are_needed(export, icarus):
    export(f"{BOXED} --size 20x8")
    header = Path("skingate.v").read_text()
    assert "Latency: 2 lines and" in header
    stated = re.search(r"Idle: the source leaves 0 clocks after each line, and (\d+)", header)[1]
    assert f"pauses[159] = {stated};" in Path("skingate_tb.v").read_text()
    assert passes(icarus)
    assert "overrun" in fails_after(
        icarus, "skingate_tb.v", r"pauses\[159\] = \d+", "pauses[159] = 0"
    )


@pytest.mark.parametrize(
    "size",
    [
        "--max-size 64x64",
        "--max-size 7x3 --lanes 4",
        "--size 64x64",
        "--size 2048x1080",
        "--timing 1920x1080p60",
        "--interface video --max-size 64x64",
    ],
)
def test_verilator_has_no_warning(verilator, export, size):
    export(f"{BOXED} {size}")
    verilator("--lint-only", "--timing", "skingate_tb.v", "skingate.v")
