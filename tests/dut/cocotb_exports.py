"""Runs inside the simulator: an exported core between the public source and sink."""

import os

import cocotb
import numpy as np
import pytest
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles

from skingate import load_model
from skingate.testbench import Scoreboard, VideoSink, VideoSource


def signals(dut, prefix, *roles):
    return {role: dut[prefix + role] for role in roles}


def ends(dut, interface):
    if interface == "axis":
        inputs, outputs = (
            {role: dut[f"{bus}_axis_t{role}"] for role in ("data", "valid", "ready")}
            for bus in "sm"
        )
        marks = {"first": dut.s_axis_tuser, "last": dut.s_axis_tlast}
        source = VideoSource(dut.aclk, order="rbg", gaps=0.3, **inputs, **marks)
        return source, VideoSink(dut.aclk, order=["skin"], stalls=0.5, **outputs)
    inputs = signals(dut, "i_", *"rgb", "de", "hsync", "vsync")
    return VideoSource(dut.clk, blanking=(12, 6), **inputs), VideoSink(
        dut.clk, **signals(dut, "o_", "de", "skin")
    )


@cocotb.test()
async def frames_equal_golden(dut):
    is_axis = (interface := os.environ["INTERFACE"]) == "axis"
    clock, reset = (dut.aclk, dut.aresetn) if is_axis else (dut.clk, dut.rst)
    Clock(clock, 10).start()
    source, sink = ends(dut, interface)
    reset.value = not is_axis
    await ClockCycles(clock, 2)
    reset.value = is_axis

    frames = np.random.default_rng(0).integers(
        (120, 80, 60), (220, 150, 130), (3, 10, 12, 3), np.uint8
    )
    scoreboard = Scoreboard(load_model("box", stages=["majority:3"]))
    for frame in (*frames, frames[0]):  # live video needs its raster to go on
        await source.send(frame, "rgb")
    for frame in frames:
        scoreboard.check(frame, received := await sink.receive(10, 12), "rgb")
    with pytest.raises(AssertionError, match=r"120 of 120 pixels differ(?s:.*)inverted"):
        scoreboard.check(frame, {"skin": received["skin"] == 0}, "rgb")
    with pytest.raises(AssertionError, match="hangs"):
        await sink.receive(100, 100, patience=100)
