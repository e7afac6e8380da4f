"""What `verify --dut` and `compare --dut` print and write."""

import base64
import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import skingate

BOX = "--rule", "77 <= cb <= 127 and 133 <= cr <= 173"


@pytest.fixture(autouse=True)
def photo(here, portrait):
    Image.fromarray(portrait).save("photo.png")


def test_verify_sends_all_colours_and_prints_the_mapping(cli, arguments):
    ran = cli("verify", *arguments("rgb2ycbcr"), "--model", "ycbcr")
    assert ran.status == 0
    for line in (
        "rst_n +rst_n, active low",
        "o_cb +out_u",
        "Latency: 2 clocks",
        "16,777,216 pixels, 0 mismatches",
    ):
        assert re.search(line, ran.out)
    assert "Diagnosis" not in ran.out + Path("out/report.html").read_text()


def test_the_report_shows_where_in_colour_space_it_differs(cli, arguments, every_colour):
    ran = cli("verify", *arguments("camera_skin", "BOUND"), *BOX, "--json")
    wrong = skingate.detect(
        every_colour, skingate.load_model(rule="cb == 127 and 133 <= cr <= 173"), order="rgb"
    )
    assert ran.status == 1
    keys = "pixels", "mismatches", "latency", "max_error", "faults"
    assert [ran.json[each] for each in keys] == [1 << 24, wrong.sum(), 3, 1, ["bound"]]
    page = Path(ran.json["report"]).read_text()
    assert "77 &lt;= cb &lt; 127" in page
    plot = re.search(r'class="errors".*?base64,([^"]*)', page, re.S)[1]
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(plot))))
    cr, cb = np.nonzero(pixels[..., 0] > 140)
    assert (cb.min() + cb.max(), cr.min() + cr.max()) == (2 * 127, 133 + 173)


def test_a_picture_is_fitted_to_the_size_that_the_module_states(cli, arguments):
    command = (
        "compare",
        "photo.png",
        *arguments("eroded_skin"),
        *BOX,
        "--stage",
        "erode:3",
        "--json",
    )
    fitted = cli(*command).json
    assert (fitted["pixels"], fitted["mismatches"], fitted["files"][0]["fitted_from"]) == (
        48 * 40,
        0,
        [128, 120],
    )
    whole = cli(*command, "--param", "IMG_WIDTH=128", "--param", "IMG_HEIGHT=8'h78").json
    assert (whole["pixels"], whole["mismatches"], whole["latency_lines"]) == (128 * 120, 0, 1)
    mask = skingate.detect("photo.png", skingate.load_model("box", stages=["erode:3"]))
    assert np.array_equal(np.asarray(Image.open("out/photo.hw.png")) > 0, mask)


def test_verify_shows_a_wrong_frame(cli, arguments):
    ran = cli("verify", *arguments("eroded_skin", "ZERO_BORDER"), *BOX, "--stage", "erode:3")
    assert ran.status == 1 and "Diagnosis: The borders are wrong" in ran.out
    assert "The first wrong pixel is" in Path("out/report.html").read_text()


def test_the_trace_has_the_ports_beside_golden(cli, arguments):
    ran = cli(
        "compare", "photo.png", *arguments("rgb2ycbcr", "CB_CR"), "--model", "ycbcr", "--trace"
    )
    assert ran.status == 1 and re.search(r"cb +[\d,]+ mismatches +largest error \d+", ran.out)
    trace = Path("out/trace.vcd").read_text()
    assert all(each in trace for each in (" rst_n ", " i_r ", "module golden"))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("verify --top a", "--top is for --dut"),
        ("verify --tolerance 1", "--tolerance is for --dut or --against"),
        ("verify --out a", "only with --dut"),
        ("verify --dut absent.v", "absent.v: no such file"),
        ("verify --dut a.v --param WIDTH", "a name, = and a value"),
        ("verify --dut a.v --param WIDTH=wide", "takes a whole number"),
        ("verify --dut a.v --tie a=1 --tie a=0", "gives a twice"),
        ("verify --dut a.v --sim netlist", "compiled and icarus"),
        ("verify --dut a.v --top b;c", "there is no module b;c"),
        ("compare photo.png --dut a.v --against a.v", "not both"),
        ("compare photo.png --against a.v --stalls", "takes no --stalls"),
        ("compare photo.png photo.png --against a.v", "exactly one picture"),
        ("compare photo.png --against absent.txt", "absent.txt: no such file"),
        ("compare photo.png --dut a.v --design camera", "takes no --dut"),
    ],
)
def test_refusals(cli, verilog, command, message):
    verilog("module a (input x, output y); endmodule", "a.v")
    ran = cli(*command.split())
    assert ran.status == 2 and message in ran.err


def test_a_comparison_shows_itself(module):
    page = skingate.compare("photo.png", "box", dut=module("camera_skin", "BOUND"))._repr_html_()
    assert "differ" in page and "cb &lt; 127" in page and page.count("<img") == 4
    assert "Hardware equals software" in skingate.compare("photo.png", "box")._repr_html_()


@pytest.mark.parametrize("option", [{"interface": "axis"}, {"family": "ecp5"}, {"tunable": True}])
def test_python_passes_over_no_option_in_silence(module, option):
    (name,) = option
    with pytest.warns(skingate.InputWarning, match=f"--{name} shapes"):
        assert skingate.compare("photo.png", "ycbcr", dut=module("rgb2ycbcr"), **option).equal
    with pytest.raises(skingate.InputError, match=f"takes no --{name}"):
        skingate.compare("photo.png", "ycbcr", against="dump.hex", **option)
