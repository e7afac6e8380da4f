"""The examples of docs/ip.md run."""

import re
from pathlib import Path

import pytest
from amaranth.sim import Simulator
from litex.build.generic_platform import GenericPlatform
from litex.gen.fhdl.verilog import convert
from migen import ClockDomain

from skingate.cli import main

PAGE = (Path(__file__).parents[2] / "docs/ip.md").read_text("utf-8")
SKIN, SKY = (224, 172, 140), (90, 140, 230)


def blocks(language):
    return re.findall(f"^```{language}\n(.*?)^```", PAGE, re.M | re.S)


@pytest.fixture
def settled(tmp_path, monkeypatch, icarus):
    """Export as the page does. Then hold a top level's inputs, and read an output later."""
    monkeypatch.chdir(tmp_path)
    for command in blocks("sh"):
        assert main(command.split()[1:]) == 0

    def run(sources, top, clock, inputs, output):
        pins = "".join(f", .{port}({value})" for port, value in inputs.items())
        Path("bench.v").write_text(f"""
            `timescale 1ns / 1ps
            module bench;
              reg clk = 0;
              always #5 clk = ~clk;
              {top} top (.{clock}(clk){pins});
              initial begin #1000 $display("%0d", top.{output}); $finish; end
            endmodule""")
        return int(icarus("bench.v", *sources).split()[0])

    return run


def word(*values):
    return f"24'h{bytes(values).hex()}"


def test_verilog(settled, verilator):
    Path("top.v").write_text(*blocks("verilog"))
    verilator("--lint-only", "top.v", "ip/skin_video.v")
    levels = {"rst": "1'b0", "de_in": "1'b1", "hsync_in": "1'b0", "vsync_in": "1'b0"}
    for colour, shown in ((SKIN, int.from_bytes(SKIN)), (SKY, 0)):
        inputs = levels | {"rgb_in": word(*colour)}
        assert settled(["top.v", "ip/skin_video.v"], "only_skin", "clk", inputs, "rgb_out") == shown


def test_litex(settled):
    exec(blocks("python")[0], names := {})
    platform = GenericPlatform("", [], name="top")
    top = names["SkinDetector"](platform)
    top.cd_sys = ClockDomain("sys")
    ports = {"pixel": top.sink.data, "valid": top.sink.valid}
    ports |= {"ready": top.source.ready, "mask": top.source.data}
    for name, signal in ports.items():
        signal.name_override = name
    ios = {*ports.values(), top.cd_sys.clk, top.cd_sys.rst}
    text = convert(top, ios, "top", platform).main_source
    Path("top.v").write_text(text)
    sources = ["top.v", *(path for path, *_ in platform.sources)]
    for (r, g, b), mask in ((SKIN, 255), (SKY, 0)):
        inputs = {"sys_rst": "1'b0", "valid": "1'b1", "ready": "1'b1", "pixel": word(r, b, g)}
        assert settled(sources, "top", "sys_clk", inputs, "mask") == mask


def test_amaranth():
    exec(blocks("python")[1], names := {})
    detector = names["detector"]

    async def one_pixel(ctx):
        ctx.set(detector.i.payload, dict(zip("rgb", SKIN, strict=True)))
        ctx.set(detector.i.valid, 1)
        await ctx.tick().until(detector.o.valid)
        assert ctx.get(detector.o.payload.skin) == 1

    simulator = Simulator(detector)
    simulator.add_clock(1e-8)
    simulator.add_testbench(one_pixel)
    simulator.run()
