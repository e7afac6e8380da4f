"""Exports of a network: the testbench keeps idle clocks that depend on the width."""

import re
from pathlib import Path

import pytest

from skingate import save_model
from skingate.golden import Pipeline


@pytest.fixture
def export_network(export, random_network, noise):
    def run(options):
        network = random_network(1, depth=3, top_level=1, activation_bits=6)
        threshold = int(Pipeline(network).score(noise(32, 32)).mean())
        export(f"--model {save_model(Pipeline(network, threshold), 'net.toml')} {options}")
        return Path("skingate.md").read_text("utf-8")

    return run


@pytest.mark.parametrize(
    "options",
    [
        "--size 40x20",
        "--size 64x480 --output score",
        "--max-size 200x64",
        "--size 64x80 --previous-frame --output picture --stage erode:3 --stage bbox",
        "--size 64x80 --interface video --output score",
        "--max-size 64x40 --interface video",
        "--max-size 40x40 --interface axis --stage open:3 --stage bbox",
    ],
)
def test_the_testbench_passes(export_network, icarus, options):
    sheet = export_network(options)
    assert icarus("skingate_tb.v", "skingate.v").startswith("PASS")
    assert re.search(r"Latency: (\d+ lines and )?\d+ clocks", sheet)
    assert ("## Idle clocks" in sheet) == ("--max-size" in options)


@pytest.mark.parametrize("stuck", ["1'b0", "1'b1"])
@pytest.mark.parametrize("size", ["40x20", "128x480", "64x80 --interface video"])
def test_the_vectors_hold_both_skin_and_none(export_network, icarus, stuck, size):
    export_network(f"--size {size}")
    module = Path("skingate.v")
    module.write_text(re.sub(r"(assign o_skin = )[^;]*", rf"\g<1>{stuck}", module.read_text()))
    assert icarus("skingate_tb.v", "skingate.v", succeeds=False).startswith("FAIL")


def test_the_stated_idle_clocks_are_the_testbenchs(export_network):
    line, frame = re.search(r"leaves (\d+) .*, and (\d+)", export_network("--size 40x20")).groups()
    testbench = Path("skingate_tb.v").read_text()
    assert f"pauses[39] = {line};" in testbench and f"pauses[799] = {frame};" in testbench
