"""The larger shipped models, whole: on a real photo, and through synthesis."""

import re
from pathlib import Path

import pytest

from skingate import compare, export, load_model
from skingate.hdl import Options, top_level
from skingate.sim.netlist import synthesise
from skingate.support.pictures import read_rgb

pytestmark = pytest.mark.slow

PHOTO = Path(__file__).parents[2] / "samples/astronaut.jpg"


@pytest.mark.parametrize("model", ["clean", "context", "context-small", "context-large"])
def test_the_circuit_finds_the_face_that_golden_does(model):
    face = read_rgb(PHOTO)[20:231, 100:351]
    found = compare(face, model, order="rgb", stalls=True, simulator="compiled")
    assert found.equal, found.first_mismatch
    assert 0.02 < found.skin_share < 0.7


@pytest.mark.parametrize(
    ("model", "family"),
    [("hsu", "ice40"), ("clean", "ecp5"), ("context", "ecp5"), ("context-small", "ice40")],
)
def test_the_netlist_passes_the_checks_of_yosys(model, family):
    design = top_level(load_model(model), Options("stream", size=(640, 480), family=family))
    # A board's build reads RTLIL, where ABC9 takes a wire "w[1]" for bit 1 of the wire "w".
    assert not re.search(r"^ *wire .*\\\S+\[\d+\]$", design.rtlil, re.MULTILINE)
    assert synthesise(design, family).module["cells"]


@pytest.mark.parametrize(
    ("model", "timing", "lanes"),
    [
        *(("context", mode, 1) for mode in ("640x480p60", "1280x720p60", "1920x1080p60")),
        ("context-large", "3840x2160p60", 4),
    ],
)
def test_it_runs_on_standard_blanking_with_the_picture(model, timing, lanes):
    found = compare(PHOTO, model, timing=timing, lanes=lanes, output="picture")
    assert found.equal, found.first_mismatch
    assert 0.005 < found.skin_share < 0.3


def test_a_generic_export_has_no_more_multipliers_than_an_ecp5s():
    assert export("context", timing="640x480p60").count(" * ") == 28


def test_synthesis_is_not_asked_to_clear_deep_rams():
    """Yosys unrolls those loops in quadratic time."""
    verilog = top_level(load_model("context"), Options(size=(1280, 720))).verilog()
    synthesised = re.sub("`ifndef SYNTHESIS.*?`endif", "", verilog, flags=re.DOTALL)
    assert max(map(int, re.findall(r"at < (\d+);", verilog))) > 10_000
    assert max(map(int, re.findall(r"at < (\d+);", synthesised)), default=0) <= 256
