"""Each fault is named, and no other; a right module gets no diagnosis."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skingate
from skingate.hardware.dut import DutTarget
from skingate.hdl import Options

MODELS = {
    "rgb2ycbcr": skingate.load_model("ycbcr"),
    "axis_ycbcr": skingate.load_model("ycbcr"),
    "camera_skin": skingate.load_model(rule="77 <= cb <= 127 and 133 <= cr <= 173"),
    "eroded_skin": skingate.load_model("box", stages=["erode:3"]),
}


@pytest.fixture
def check(module, portrait):
    def run(name, fault="NONE", picture=portrait, **more):
        target = DutTarget(module(name, fault), MODELS[name], Options(), **more)
        if name == "eroded_skin":
            return target.verify()
        target.compare(picture)
        return target.totals

    return run


def faults(verdict):
    return [each.fault for each in verdict.findings]


@pytest.mark.parametrize("stalls", [False, True])
@pytest.mark.parametrize(
    ("name", "latency"), [("rgb2ycbcr", 2), ("axis_ycbcr", 1), ("camera_skin", 3)]
)
def test_a_right_module_gets_none(check, name, latency, stalls):
    found = check(name, stalls=stalls)
    assert (found.pixels, found.mismatches, found.max_error, found.diagnosis) == (
        120 * 128,
        0,
        0,
        [],
    )
    assert (found.latency, found.latency_lines) == (latency, 0)


def test_a_right_window_gets_none_and_its_latency_is_in_lines(check):
    found = check("eroded_skin")
    assert (found.pixels, found.mismatches, found.diagnosis) == (3 * 48 * 40, 0, [])
    assert (found.latency_lines, found.latency) == (1, 2)


@pytest.mark.parametrize(
    ("name", "fault", "named", "words"),
    [
        ("rgb2ycbcr", "RED_BLUE", "red-blue-swapped", "R and B are swapped"),
        ("rgb2ycbcr", "CB_CR", "chroma-swapped", "Cb and Cr are swapped"),
        ("rgb2ycbcr", "STUDIO", "standard precision", "studio-range BT.601"),
        ("rgb2ycbcr", "BT709", "standard precision", "--standard bt709"),
        ("rgb2ycbcr", "TRUNCATED", "truncation", "errors in Y"),
        ("rgb2ycbcr", "SHORT_TRUNCATED", "truncation", "Truncation"),
        ("rgb2ycbcr", "SHORT", "precision", "--tolerance 1"),
        ("rgb2ycbcr", "NARROW_SUM", "overflow", "Overflow in Y:"),
        ("rgb2ycbcr", "SIGNED_CHROMA", "signed-chroma", "128"),
        ("rgb2ycbcr", "OFFSET", "offset", "Cb has an offset: it is 2 too low"),
        (
            "rgb2ycbcr",
            "EARLY_VALID",
            "out-of-step",
            "out_valid after 1 clock; out_y, out_u, out_v after 2",
        ),
        ("rgb2ycbcr", "LATE_CB", "out-of-step", "out_u after 3 clocks"),
        ("rgb2ycbcr", "NEVER_VALID", "hang", "out_valid is never high"),
        ("camera_skin", "RED_BLUE", "red-blue-swapped", ""),
        ("camera_skin", "CB_CR", "chroma-swapped", ""),
        ("camera_skin", "STUDIO", "standard", "studio-range BT.601"),
        ("camera_skin", "BT709", "standard", "BT.709"),
        ("camera_skin", "TRUNCATED", "truncation", ""),
        ("camera_skin", "SHORT", "precision", ""),
        ("camera_skin", "SHORT_TRUNCATED", "truncation", ""),
        ("camera_skin", "BOUND", "bound", "`77 <= cb <= 127` were `77 <= cb < 127`"),
        ("camera_skin", "TWO_BOUNDS", "bound bound", "`133 < cr <= 173`"),
        ("camera_skin", "INVERTED", "inverted", ""),
        ("camera_skin", "SWAPPED_INVERTED", "red-blue-swapped inverted", ""),
        ("camera_skin", "EARLY_VSYNC", "out-of-step", "post_frame_vsync after 2 clocks"),
        ("camera_skin", "EARLY_HREF", "out-of-step", "post_frame_href after 2 clocks"),
        ("camera_skin", "STALE_FIRST", "gap", "next to the blanking"),
        ("camera_skin", "GREY", "mask-values", "o_skin=post_img_skin[0]"),
        ("camera_skin", "STUCK", "stuck", "always 0"),
        ("eroded_skin", "SHIFTED", "shifted", "1 line down and 1 pixel right"),
        ("eroded_skin", "ZERO_BORDER", "borders", "where it gives 0"),
        ("eroded_skin", "DILATES", "stage", "dilate:3 in place of erode:3"),
        ("eroded_skin", "BOUND", "bound", "cb < 127"),
        ("eroded_skin", "TRUNCATED", "truncation", ""),
        ("eroded_skin", "RED_BLUE", "red-blue-swapped", ""),
        ("axis_ycbcr", "NEVER_READY", "hang", "s_axis_tready stays low"),
        ("axis_ycbcr", "EARLY_LAST", "out-of-step", "m_axis_tlast after 0 clocks"),
        ("axis_ycbcr", "RED_BLUE", "red-blue-swapped", ""),
    ],
)
def test_each_fault_is_named(check, name, fault, named, words):
    found = check(name, fault)
    assert found.mismatches > 0
    assert faults(found) == named.split(), found.diagnosis
    assert words in " ".join(found.diagnosis)


@pytest.mark.parametrize(
    ("name", "fault"), [("rgb2ycbcr", "LOSES_FIRST"), ("axis_ycbcr", "IGNORES_READY")]
)
def test_only_stalls_show_data_that_is_lost_after_a_gap(check, name, fault):
    assert check(name, fault).mismatches == 0
    assert faults(check(name, fault, stalls=True)) == ["gap"]


def test_stalls_hide_no_other_fault(check):
    assert faults(check("camera_skin", "BOUND", stalls=True)) == ["bound"]


def test_all_colours_find_the_few_that_overflow(module, every_colour):
    found = skingate.verify("ycbcr", dut=module("rgb2ycbcr", "WRAPS"))
    r, g, b = np.moveaxis(every_colour[-256:].astype(np.int32), -1, 0)  # the reddest
    y = (4899 * r + 9617 * g + 1868 * b + 8192) >> 14
    too_high = np.count_nonzero(((r - y) * 11682 + 8192) >> 14 >= 128)
    assert 0 < too_high < 100
    assert (found.pixels, found.mismatches, found.max_error) == (1 << 24, too_high, 255)
    assert {name: each.mismatches for name, each in found.channels} == {
        "y": 0,
        "cb": 0,
        "cr": too_high,
    }
    assert faults(found) == ["overflow"]
    assert "RGB (255, 0, " in found.first_mismatch or "RGB (255, 1, " in found.first_mismatch


def test_a_tolerance_passes_only_what_lies_within_it(check):
    near = check("rgb2ycbcr", "SHORT", tolerance=1)
    assert (near.mismatches, near.max_error, near.diagnosis) == (0, 1, [])
    assert faults(check("rgb2ycbcr", "OFFSET", tolerance=1)) == ["offset"]
    with pytest.raises(skingate.InputError, match="a mask is right or wrong"):
        check("camera_skin", "INVERTED", tolerance=1)


@settings(max_examples=25)
@given(
    name=st.sampled_from(["rgb2ycbcr", "camera_skin", "axis_ycbcr"]),
    fault=st.sampled_from(["NONE", "RED_BLUE", "EARLY_VALID", "NEVER_VALID", "EARLY_HREF", "GREY"]),
    shape=st.tuples(st.integers(1, 4), st.integers(1, 5)),
    stalls=st.booleans(),
)
def test_the_smallest_pictures_get_a_verdict(module, name, fault, shape, stalls):
    picture = np.random.default_rng(shape).integers(90, 200, (*shape, 3), np.uint8)
    found = skingate.compare(
        picture, MODELS[name], order="rgb", dut=module(name, fault), stalls=stalls
    )
    assert found.difference.shape == shape and found.mismatches == found.difference.sum()
    assert found.equal or fault != "NONE"
    assert not (found.equal and found.diagnosis)


def test_a_pixel_that_never_came_has_no_error_to_measure(module, portrait):
    found = skingate.compare(portrait, "ycbcr", order="rgb", dut=module("rgb2ycbcr", "NEVER_VALID"))
    assert (found.mismatches, found.max_error) == (120 * 128, 0)


def test_rgb565_that_is_widened_another_way_is_named(verilog, module, portrait):
    text = """module top (input clk, input [15:0] rgb565, output reg [7:0] y, cb, cr);
      wire [15:0] p = rgb565;
      wire [7:0] l, u, v;
      convert c (0, {p[15:11], p[15:13]}, {p[10:5], p[10:9]}, {p[4:0], p[4:2]}, l, u, v);
      always @(posedge clk) {y, cb, cr} <= {l, u, v};
    endmodule"""
    dut = skingate.Dut([verilog(text), module("rgb2ycbcr").files[1]])
    target = DutTarget(dut, MODELS["rgb2ycbcr"], Options())
    target.compare(portrait)
    assert faults(target.totals) == ["rgb565"]


def test_a_module_that_keeps_its_last_pixels_is_named(verilog, portrait):
    text = """module top (input clk, in_href, input [7:0] r, g, b, output reg out_href, skin);
      reg [31:0] sent = 0;
      always @(posedge clk) begin
        sent <= sent + in_href;
        out_href <= in_href && sent < 128 * 100;
        skin <= r > 95;
      end
    endmodule"""
    target = DutTarget(skingate.Dut(verilog(text)), skingate.load_model(rule="r > 95"), Options())
    target.compare(portrait)
    assert target.totals.diagnosis == ["Only 12,800 of 15,360 beats come out."]
    assert faults(target.totals) == ["missing"]
