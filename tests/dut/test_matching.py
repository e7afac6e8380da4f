"""Ports get their roles from their names, with no simulator."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skingate import InputError, load_model
from skingate.hdl import Options
from skingate.sim.dut.harness import Harness
from skingate.sim.dut.mapping import Bits
from skingate.sim.dut.matching import match
from skingate.sim.dut.module import Port


def ports(text):
    """`a b:8 > c` is two inputs and an output."""
    sides = zip(("input", "output"), text.split(">"), strict=True)
    words = ((side, *word.partition(":")[::2]) for side, each in sides for word in each.split())
    return [Port(name, side, range(int(width or 1))) for side, name, width in words]


def matched(text, model="ycbcr", maps={}, ties={}):  # noqa: B006
    module = SimpleNamespace(ports=ports(text), clock=None)
    return match(module, load_model(model), Options(), maps, ties)


@pytest.mark.parametrize(
    ("model", "text", "roles"),
    [
        (
            "ycbcr",
            "pclk rst_n in_href in_vsync in_r:8 in_g:8 in_b:8"
            " > out_href out_vsync out_y:8 out_u:8 out_v:8",
            "clk rst_n i_de i_vsync i_r i_g i_b o_de o_vsync o_y o_cb o_cr",
        ),
        (
            "ycbcr",
            "sys_clk sys_rst_n per_frame_clken per_img_red:8 per_img_green:8 per_img_blue:8"
            " > post_frame_clken post_img_Y:8 post_img_Cb:8 post_img_Cr:8",
            "clk rst_n i_valid i_r i_g i_b o_valid o_y o_cb o_cr",
        ),
        (
            "ycbcr",
            "iCLK iRST_N iDVAL iRed:8 iGreen:8 iBlue:8 > oDVAL oY:8 oCb:8 oCr:8",
            "clk rst_n i_valid i_r i_g i_b o_valid o_y o_cb o_cr",
        ),
        (
            "ycbcr",
            "clk_i rst_ni i_h_sync i_v_sync i_data_en i_r_8b:8 i_g_8b:8 i_b_8b:8"
            " > o_h_sync o_v_sync o_data_en o_y_8b:8 o_cb_8b:8 o_cr_8b:8",
            "clk rst_n i_hsync i_vsync i_valid i_r i_g i_b o_hsync o_vsync o_valid o_y o_cb o_cr",
        ),
        (
            "ycbcr",
            "Clock Reset Rin:8 Gin:8 Bin:8 > Yout:8 Cbout:8 Crout:8",
            "clk rst i_r i_g i_b o_y o_cb o_cr",
        ),
        (
            "box",
            "clk nreset pre_frame_de img_red:5 img_green:6 img_blue:5 > post_frame_de post_img_Bit",
            "clk rst_n i_de i_r i_g i_b o_de o_skin",
        ),
        (
            "box",
            "clk valid_i r:8 g:8 b:8 ready_i > skin_valid is_skin ready_o",
            "clk i_valid i_r i_g i_b o_ready o_valid o_skin i_ready",
        ),
        (
            "box",
            "clk din_vld din_sop din_eop r:8 g:8 b:8 > dout_vld dout_sop dout_eop dout:10",
            "clk i_valid i_first i_end i_r i_g i_b o_valid o_first o_end o_skin",
        ),
        ("clean", "clk hs r:8 g:8 b:8 > hs_out mask", "clk i_de i_r i_g i_b o_de o_skin"),
        ("hsv", "clk r:8 g:8 b:8 > hue:8 sat:8 val:8", "clk i_r i_g i_b o_h o_s o_v"),
    ],
)
def test_conventional_names(model, text, roles):
    names = (port.name for port in ports(text))
    assert matched(text, model).described() == dict(zip(roles.split(), names, strict=True))


def test_packed_ports_follow_their_names_and_axi_has_two_packings():
    found = matched("data_in:24 > ycrcb_out:24").described()
    assert [found[each] for each in ("i_r", "o_y", "o_cb")] == [
        "data_in[23:16]",
        "ycrcb_out[23:16]",
        "ycrcb_out[7:0]",
    ]
    assert matched("din:16 > dout:8", "box").input == "rgb565"
    axi = matched("s_axis_tdata:48 > m_axis_tdata:16", "box")
    assert axi.port("i_g") == "s_axis_tdata[7:0], s_axis_tdata[31:24]"
    assert str(axi.doubts[-1][0]["i_g"][0]) == "s_axis_tdata[15:8]"


def test_an_enable_beside_a_valid_is_held_high_and_spare_outputs_are_listed():
    found = matched("clk ce valid rgb:24 > out_valid mask debug:7", "box")
    assert {str(bits): value for bits, value in found.ties.items()} == {"ce": 1}
    assert found.unchecked == ("debug",)


def test_maps_and_ties_settle_the_rest():
    maps = {"i_r": "p[7:0]", "i_g": "p[15:8]", "i_b": "p[23:16]", "rst_n": "go", "o_skin": "q[2]"}
    found = matched("go p:25 > q:3", "box", maps, {"p[24]": 1})
    assert found.described() == maps


@pytest.mark.parametrize(
    ("text", "maps", "message"),
    [
        ("clk mode r:8 g:8 b:8 > mask", {}, "give --tie mode=N, or --map"),
        ("clk cb_min:8 r:8 g:8 b:8 > mask", {}, "what drives cb_min"),
        ("clk a:8 x:8 z:8 > mask", {}, r"a \(8\), x \(8\), z \(8\). Give --map i_r=PORT"),
        ("clk r:10 g:10 b:10 > mask", {}, r"i_r \(8\).*r \(10\)"),
        ("clk r:8 g:8 b:8 > one two", {}, "--map o_skin=PORT"),
        ("clk r:8 g:8 b:8 > skin mask", {}, "o_skin may be skin or mask"),
        ("wr_clk rd_clk rgb:24 > mask", {}, "clk may be wr_clk or rd_clk"),
        ("clk rgb:24 > mask", {"i_red": "rgb"}, "unknown role"),
        ("clk rgb:24 > mask", {"i_r": "rgb[24:17]"}, r"no slice of rgb\[23:0\]"),
        ("clk rgb:24 > mask", {"i_r": "rgb[7:0]"}, "cannot tell which inputs"),
        ("clk rgb:24 > mask", {"i_r": "rgb[7:0]", "i_g": "rgb[8:1]"}, "driven twice"),
        ("clk rgb:24 > mask", {"i_valid": "mask"}, "is an input"),
        ("clk rgb:24 > mask", {"i_valid": "nothing"}, "no port nothing"),
        ("clk rgb:24 > mask y:8", {"o_y": "y"}, "no use for it"),
    ],
)
def test_it_asks_where_it_is_unsure(text, maps, message):
    with pytest.raises(InputError, match=message):
        matched(text, "box", maps)


@given(st.integers(1, 70), st.integers(1, 32), st.data())
def test_any_bits_survive_the_harness_words(before, width, data):
    text = f"filler:{before} port:{width} rgb:24 > mask"
    harness = Harness(ports(text), matched(text, "box", ties={"filler": 0, "port": 0}))
    bits, value = Bits.of(ports(text)[1]), data.draw(st.integers(0, 2**width - 1))
    for given_value in (value, np.full(2, value, np.uint32)):
        words = list(harness.pack(harness.pins, 2, [(bits, given_value)]).values())
        assert sum(int(word[0]) << 32 * at for at, word in enumerate(words)) == value << before
        assert harness.unpack(words, bits).tolist() == [value] * 2
