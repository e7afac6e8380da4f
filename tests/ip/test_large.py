"""Testbenches of large frames stay short, and still find faults."""

import re
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "options",
    [
        "--model box --size 65535x65535 --lanes 8 --output picture --interface axis",
        "--model box --stage regions --size 65535x2",
        "--model box --stage regions --stage overlay --size 1x2048",
        "--model box --stage bbox --stage overlay --size 1x2048 --lanes 8",
        "--model context-small --size 1920x1080",
    ],
)
def test_the_testbench_is_short(export, options):
    export(options)
    assert Path("skingate_tb.v").stat().st_size < 400_000


@pytest.mark.parametrize(
    ("options", "pattern", "fault"),
    [
        ("--input ycbcr422", "(assign o_skin = )[^;]*", "1'bx"),
        ("--interface stream", "(assign o_last = )[^;]*", "1'b0"),
        ("--interface axis --lanes 2", "(assign m_axis_tuser = )[^;]*", "1'b0"),
        ("--stage dilate:5", "(assign o_skin = )[^;]*", "1'b1"),
        ("--stage erode:5", "(assign o_skin = )[^;]*", "1'b0"),
        ("--stage majority:3", r"(lines_words \[0:)2999", "2998"),  # a line buffer a word short
        ("--stage majority:3", r"(lines_words\[)", "12'h7ff & "),  # an address bit short
    ],
)
def test_it_fails_a_broken_module(export, icarus, options, pattern, fault):
    export(f"--model box --size 3000x2000 {options}")
    assert "checksum" in Path("skingate.md").read_text("utf-8")
    assert icarus("skingate_tb.v", "skingate.v").startswith("PASS")
    broken, count = re.subn(pattern, rf"\g<1>{fault}", Path("skingate.v").read_text())
    assert count
    Path("skingate.v").write_text(broken)
    assert icarus("skingate_tb.v", "skingate.v", succeeds=False).startswith("FAIL")


def test_one_wrong_beat_is_found_and_placed(export, icarus):
    export("--model box --size 6400x100")
    testbench = Path("skingate_tb.v")
    testbench.write_text(
        testbench.read_text().replace("o_last, o_skin}", "o_last, o_skin ^ (received == 7025)}")
    )
    said = icarus("skingate_tb.v", "skingate.v", succeeds=False)
    assert said.startswith("FAIL: one of the beats 7000 to 7049 ")
