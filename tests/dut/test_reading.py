"""Modules as people write them: their files, ports and conventions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import skingate
from skingate import Dut, InputError, InputWarning
from skingate.sim.dut import icarus
from skingate.sim.dut.sources import Sources, number

RED = skingate.load_model(rule="r > 100 and r > g")
PLAIN = """
module red #(parameter LEAST = 100) (input clk, input [7:0] r, g, b, output reg mask);
  // COMMENT
  always @(posedge clk) mask <= r > LEAST && r > g;
endmodule
"""


@pytest.fixture
def compare(portrait):
    return lambda dut, model=RED, **more: skingate.compare(
        portrait, model, order="rgb", dut=dut, **more
    )


def with_body(body, ports=""):
    return (
        f"module red (input clk, {ports}input [7:0] r, g, b, output reg mask);\n{body}\nendmodule"
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["gbk", "shift_jis", "big5", "utf-8", "utf-8-sig", "utf-16"])
def test_comments_in_any_encoding_give_the_same_source(verilog, here, encoding, newline):
    clean = Sources([here / verilog(PLAIN)])
    text = PLAIN.replace("COMMENT", '表示 能 "x').replace("\n", newline)  # whose bytes may end in \
    assert Sources([here / verilog(text.encode(encoding), "a b;é.v")]).files == clean.files


def test_a_module_with_no_valid_has_its_latency_found(verilog, compare):
    found = compare(verilog(PLAIN))
    assert (found.equal, found.latency) == (True, 1)
    assert 0 < found.skin_share < 1
    with pytest.raises(InputError, match="--stalls needs a valid"):
        compare("dut.v", stalls=True)


@pytest.mark.parametrize("simulator", ["compiled", "icarus"])
def test_parameters_includes_and_data_files(verilog, compare, simulator):
    verilog("`define OVER(a, b) ((a) > (b))", "inc/over.vh")
    verilog("\n".join(f"{each:x}" for each in range(256)), "rtl/same.hex")
    source = PLAIN.replace("r > g", "`OVER(same[r], g)").replace("100", "7")
    source = source.replace(
        "// COMMENT", 'reg [7:0] same [0:255]; initial $readmemh("same.hex", same);'
    )
    verilog('`include "over.vh"' + source, "rtl/red.v")
    verilog("module red_tb; red u (); endmodule", "rtl/red_tb.v")
    dut = Dut(["rtl/red_tb.v", "rtl/red.v"], params={"LEAST": 100}, includes=["inc"])
    assert compare(dut, simulator=simulator).equal
    with pytest.raises(InputError, match="red has no parameter MOST: it has LEAST"):
        compare(Dut("rtl/red.v", params={"MOST": 1}))


CONVENTIONS = {
    "no clock, RGB565 in one port": (
        "module m (input [15:0] pixel_in, output [15:0] pixel_out);\n"
        "wire [7:0] r = pixel_in[15:11] << 3, g = pixel_in[10:5] << 2;\n"
        "assign pixel_out = {16{r > 100 && r > g}}; endmodule",
        0,
    ),
    "a reset that is active low but does not say so, and a pipeline that moves only with pixels": (
        "module m (input iCLK, iRST, iDVAL, input [23:0] iBGR, output reg oSkin); reg one;\n"
        "always @(posedge iCLK or negedge iRST) if (!iRST) {one, oSkin} <= 0;\n"
        "else if (iDVAL) {one, oSkin} <= {iBGR[7:0] > 100 && iBGR[7:0] > iBGR[15:8], one};"
        "endmodule",
        2,
    ),
    "the falling edge, and an output that HSYNC blanks": (
        "module m (input clk, hs, vs, de, input [7:0] i_r_8b, i_g_8b, i_b_8b,\n"
        "output reg hs_o, de_o, "
        "output flag); reg a, h, d, s;\n"
        "always @(negedge clk) {a, h, d} <= {i_r_8b > 100 && i_r_8b > i_g_8b, hs, de};\n"
        "always @(posedge clk) {s, hs_o, de_o} <= #1 {a, h, d}; assign flag = hs_o && s; endmodule",
        1,
    ),
    "old Verilog that only Yosys's own reader takes": (
        "module m (clk, r, g, b, mask); input clk; input [7:0] r, g, b; output mask;\n"
        "reg bit, mask;\n"
        "always @(posedge clk) begin bit = r > 100; mask <= bit && r > g; end endmodule",
        1,
    ),
}


@pytest.mark.parametrize("name", CONVENTIONS)
def test_conventions(verilog, compare, name):
    source, latency = CONVENTIONS[name]
    found = compare(verilog(source), stalls="iDVAL" in source)
    assert (found.mismatches, found.latency) == (0, latency), found.diagnosis
    assert 0 < found.skin_share < 1


def test_a_window_with_no_valid_counts_its_pixels_from_the_reset(verilog, compare):
    verilog("""
    module m #(parameter W = 32, H = 30) (input clk, rst, skin, output reg mask);
      reg [2*W+1:0] past; integer at, x, y, dx, dy;
      wire [2*W+2:0] taps = {past, skin};
      always @(posedge clk) begin
        past <= taps; at <= rst ? -W - 1 : at + 1; x = at % W; y = at / W % H; mask <= 0;
        for (dy = -1; dy < 2; dy = dy + 1) for (dx = -1; dx < 2; dx = dx + 1)
          if (x + dx >= 0 && x + dx < W && y + dy >= 0 && y + dy < H && taps[W + 1 - dy * W - dx])
            mask <= 1;
      end
    endmodule""")
    found = compare("dut.v", skingate.load_model("box", stages=["dilate:3"]))
    assert (found.mismatches, found.latency, found.hardware.shape) == (0, 2, (30, 32))


def test_a_module_behind_a_converter_gets_goldens_ycbcr(verilog, compare):
    source = """module m (input [7:0] y, cb, cr, output skin);
        assign skin = cb >= 77 && cb <= 127 && cr >= 133 && cr <= 173; endmodule"""
    assert compare(verilog(source), "box").equal


def test_unsigned_differences_are_named_as_overflow(verilog, compare):
    found = compare(
        verilog(with_body("always @(posedge clk) mask <= r - g > 8'd15;")),
        skingate.load_model(rule="r - g > 15"),
    )
    assert found.diagnosis == [
        "Overflow: `r - g` wraps around where it is negative, as unsigned numbers do."
    ]


def test_icarus_shows_x_which_the_compiled_path_takes_for_0(verilog, compare):
    verilog(with_body("reg never; always @(posedge clk) mask <= r > 100 && r > g || never;"))
    found = compare("dut.v", simulator="icarus")
    assert found.mismatches == (~found.software).sum()
    assert found.diagnosis[0].startswith("X or Z comes out on mask")


def test_icarus_takes_over_what_the_compiled_path_cannot_run(verilog):
    verilog(
        with_body(
            "wire gated = clk & on; always @(posedge gated) mask <= r > 100 && r > g;", "input on, "
        )
    )
    dut = Dut("dut.v", ties={"on": 1})
    with pytest.warns(InputWarning, match="Icarus.*made by logic"):
        found = skingate.verify(RED, dut=dut)
    assert (found.pixels, found.mismatches) == (1 << 18, 0)
    with pytest.raises(InputError, match="--sim icarus"):
        skingate.verify(RED, dut=dut, simulator="compiled")


@pytest.mark.parametrize("simulator", [None, "icarus"])
@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("altshift_taps taps (.clock(clk));", "no model of altshift_taps"),
        ("always @(posedge clk)\nmask <= ;", r"dut\.v:3"),
    ],
)
def test_what_cannot_be_read_is_named(verilog, compare, simulator, body, message):
    with pytest.raises(InputError, match=message):
        compare(verilog(with_body(body)), simulator=simulator)


def test_an_empty_stub_is_no_model(verilog, compare):
    stub = "\nmodule blk_mem_gen_0 (input a, output q); endmodule"
    with pytest.raises(InputError, match="no model of blk_mem_gen_0"):
        compare(verilog(with_body("wire q; blk_mem_gen_0 u (r[0], q); always @* mask = q;") + stub))


RING = "wire ring; assign ring = r > 100 ? !ring : 0; always @(posedge clk) mask <= ring;"
ENDLESS = "reg [2:0] i; always @(posedge clk) for (i = 0; i < 8; i = i + 1) mask <= r[i];"


@pytest.mark.parametrize(
    ("body", "simulator", "message"),
    [
        (RING, "compiled", "hangs: a combinational loop"),
        (ENDLESS, "compiled", "hangs: a loop does not end"),
        (ENDLESS, "icarus", "hangs: Icarus spent"),
        ("always @(posedge clk) if (r == 200) $finish;", "icarus", "ended the simulation"),
    ],
)
def test_a_module_that_hangs_ends_with_a_message(
    verilog, compare, monkeypatch, body, simulator, message
):
    monkeypatch.setattr(icarus, "PATIENCE", 3)
    with pytest.raises(InputError, match=message):
        compare(verilog(with_body(body)), simulator=simulator)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.vhd": "entity a"}, "For VHDL"),
        ({"a.v": "// module a"}, "no whole module"),
        (
            {"a.v": PLAIN, "b.v": PLAIN.replace("module red", "module blue")},
            "give --top.*red, blue",
        ),
    ],
)
def test_sources_that_name_no_top(verilog, here, files, message):
    with pytest.raises(InputError, match=message):
        Sources([here / verilog(text, name) for name, text in files.items()])


@pytest.mark.parametrize(
    ("parameters", "size"),
    [
        ("parameter [10:0] IMG_HDISP = 11'd640, parameter [10:0] IMG_VDISP = 11'd480", (640, 480)),
        ("parameter WIDTH = 320", (320, None)),
        ("parameter W = 16, H = 12", (16, 12)),
        ("parameter WIDTH = 8, DATA_WIDTH = 64, MAX_WIDTH = 2048", None),
    ],
)
def test_parameters_state_the_frames_size(verilog, here, parameters, size):
    source = f"module m #({parameters}) (input a, output b); endmodule"
    assert Sources([here / verilog(source)]).frame_size == size


@given(st.integers(0, 2**32 - 1))
def test_numbers_read_in_every_spelling(value):
    spellings = (
        f"{value}",
        f"{value:#x}",
        f"{value:#b}",
        f"32'h{value:_X}",
        f"'d{value}",
        f"32'sb{value:b}",
    )
    assert {number(each) for each in spellings} == {value}
    assert number(f"{value}; $system") is None
