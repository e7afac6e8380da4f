"""The exported files, in the tools that they are for."""

import re
import sys
from pathlib import Path

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

import skingate
from skingate import InputError, load_model
from skingate.cli import main
from skingate.support.tools import run_tool

CIRCUITS = [
    "--model ycbcr",
    "--model box --interface stream --lanes 4 --input rgb565",
    "--model box --interface axis --lanes 2 --output picture --max-size 31x4 --tunable",
    "--model box --interface video --input ycbcr422",
    "--model box --interface axis --lanes 4 --output picture --size 4099x9",
    *(
        pytest.param(options, marks=pytest.mark.slow)
        for options in (
            "--model hsv --interface axis --lanes 8",
            "--model hsu --interface axis --output score --size 1920x1080 --input ycbcr422",
            "--interface video --lanes 4 --tunable",
            "--model kovac --size 1x1 --lanes 2",
        )
    ),
]
USERS_TEST = """
import cocotb
from cocotb.clock import Clock
from cocotb.triggers import Timer

@cocotb.test()
async def finds_skin(dut):
    Clock(dut.clk, 10, "ns").start()
    for port, value in dict(rst=0, i_valid=1, i_r=224, i_g=172, i_b=140).items():
        dut[port].value = value
    await Timer(500, "ns")
    assert dut.o_valid.value == 1 and dut.o_skin.value == 1
"""


@pytest.mark.parametrize("options", CIRCUITS)
def test_icarus_passes_the_testbench_and_yosys_reads_the_module(export, icarus, options):
    export(options, "--name", "finder")
    assert icarus("finder_tb.v", "finder.v").startswith("PASS")
    script = "read_verilog finder.v; hierarchy -check -top finder; proc; check -assert"
    run_tool("yosys", ["-q", "-p", script], Path.cwd())
    assert Path("finder.h").exists() == ("--tunable" in options)


@pytest.mark.parametrize("options", CIRCUITS)
def test_verilator_has_no_warning(verilator, export, options):
    export(options)
    verilator("--lint-only", "skingate.v")
    verilator("--lint-only", "--timing", "skingate_tb.v", "skingate.v")


@pytest.mark.parametrize(
    ("interface", "port", "fault"),
    [
        ("bare", "o_skin", "1'b0"),
        ("bare", "o_skin", "1'b1"),
        ("bare", "o_skin", "1'bx"),
        ("bare", "o_valid", "1'b0"),
        ("bare", "o_valid", "1'b1"),
        ("stream", "o_last", "1'b0"),
        ("stream", "i_ready", "1'b1"),
        ("axis", "m_axis_tuser", "1'b0"),
        ("axis", "m_axis_tdata", "8'd0"),
        ("video", "o_skin", "o_de"),
        ("video", "o_hsync", "i_hsync"),
    ],
)
def test_the_testbench_fails_a_broken_module(export, icarus, interface, port, fault):
    export(f"--model box --interface {interface}")
    text = Path("skingate.v").read_text()
    broken, count = re.subn(f"assign {port} = [^;]*", f"assign {port} = {fault}", text)
    assert count == 1
    Path("skingate.v").write_text(broken)
    assert icarus("skingate_tb.v", "skingate.v", succeeds=False).startswith("FAIL")


def test_a_users_cocotb_test_can_count_in_nanoseconds(export, tmp_path, monkeypatch):
    export("--model box")
    Path("users_test.py").write_text(USERS_TEST)
    monkeypatch.syspath_prepend(tmp_path)
    runner = get_runner("icarus")
    runner.build(sources=["skingate.v"], hdl_toplevel="skingate")
    assert get_results(runner.test("users_test", "skingate")) == (1, 0)


def test_fusesoc_runs_the_testbench_and_the_lint(export, tool, tmp_path, monkeypatch):
    export("--model box --interface axis --name finder")
    for variable in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    fusesoc = Path(sys.executable).with_name("fusesoc")
    assert "PASS" in tool(fusesoc, "--cores-root", ".", "run", "--target", "sim", "finder")
    tool(fusesoc, "--cores-root", ".", "run", "--target", "lint", "finder")


def test_the_module_is_plain(export, tmp_path):
    export("--interface axis")
    text = Path("skingate.v").read_text("ascii")
    assert text == skingate.export(interface="axis")
    assert re.search(r"^module skingate\(\n  input +wire +aclk,", text, re.M)
    assert len(re.findall("^module", text, re.M)) == 1
    assert not re.search(r"\\|\b_\d+_|\$(?!signed)|lint_off", text)
    assert "(* no_rw_check = 1 *)" in text and '(* rom_style = "logic" *)' in text
    for path in tmp_path.iterdir():
        assert not re.search(r"/\w+/|\.py\b", path.read_text("utf-8")), path


def test_the_data_sheet_has_the_ports_and_the_latency(export, capsys):
    export("--model box --interface stream")
    latency = re.search(r"latency +(\d+)", capsys.readouterr().out)[1]
    sheet = Path("skingate.md").read_text("utf-8")
    ports = re.findall(r"put +wire +(?:\S+ +)?(\w+)", Path("skingate.v").read_text())
    assert re.findall(r"^\| `(\w+)` \| \w+ \| \d+ \| \w", sheet, re.M) == ports
    clocks, *rows = re.search("```text\n(.*?)\n```", sheet, re.S)[1].splitlines()
    rise = next(row for row in rows if row.startswith("o_valid")).index("‾")
    assert clocks[rise:].split()[0] == latency and f"Latency: {latency} clocks" in sheet


def test_a_users_text_stays_in_comments(export, icarus):
    about = "*/ \\nendmodule\\r`define X \\\\\\n(* keep *) /* é\\nsynthesis translate_off ``` <b>"
    Path("verilator.toml").write_text(
        f'format = 1\nabout = "{about}"\nrule = "r > 100"\n', encoding="utf-8"
    )
    export("--model verilator.toml")
    header = Path("skingate.v").read_text("ascii").partition("\n\n`timescale")[0]
    assert "endmodule" in header and all(line.startswith("//") for line in header.splitlines())
    assert not re.search(r"[`\\]|/\*|\*/|\(\*|// *(verilator|synthesis)", header)
    assert icarus("skingate_tb.v", "skingate.v").startswith("PASS")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--name module", "keyword"),
        ("--name logic", "keyword"),
        ("--name 2fast", "a module's name"),
        ("--name ../up", "a module's name"),
        ("--name größe", "a module's name"),
        ("--lanes 3", "invalid choice"),
        ("--size 640", "such as 1920x1080"),
        ("--size 0x480", "from 1 to 65,535"),
        ("--max-size 65536x1", "from 1 to 65,535"),
        ("--size 4x4 --max-size 4x4", "not allowed with"),
        ("--size 5x4 --input ycbcr422", "is odd"),
        ("--size 4x4 --timing 640x480p60", "built for 4x4"),
    ],
)
def test_bad_options_get_one_line(tmp_path, capsys, options, reason):
    assert main(["export", "--out", str(tmp_path), *options.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert reason in line and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "circuit",
    [
        {"lanes": 3},
        {"family": "xc7"},
        {"size": "4x4"},
        {"size": (4.5, 4)},
        {"size": (4, 4), "max_size": (4, 4)},
    ],
)
def test_python_refuses_them_too(circuit):
    with pytest.raises(InputError):
        skingate.export(load_model("box"), **circuit)
