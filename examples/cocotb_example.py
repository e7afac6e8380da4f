import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles

from skingate import read_rgb
from skingate.testbench import Scoreboard, VideoSink, VideoSource


@cocotb.test()
async def a_photo_equals_golden(dut):
    Clock(dut.clk, 10).start()
    source = VideoSource(dut.clk, valid=dut.in_valid, r=dut.in_r, g=dut.in_g, b=dut.in_b, gaps=0.2)
    sink = VideoSink(dut.clk, valid=dut.out_valid, y=dut.out_y, cb=dut.out_cb, cr=dut.out_cr)
    dut.rst_n.value = 0
    await ClockCycles(dut.clk, 2)
    dut.rst_n.value = 1

    photo = read_rgb("samples/astronaut.jpg")[::8, ::8]
    await source.send(photo, order="rgb")
    Scoreboard("ycbcr").check(photo, await sink.receive(*photo.shape[:2]), order="rgb")
