"""The OV7670 model, driven by hand; and a design on several clocks."""

import numpy as np
import pytest
from amaranth import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from skingate.hdl import Design
from skingate.sim.camera import Ov7670
from skingate.sim.clocked import Clocked

ORANGE = np.full((480, 640, 3), (224, 172, 138), np.uint8)  # Y 184, Cb 102, Cr 157
WINDOW = {0x17: 0x13, 0x18: 0x01, 0x32: 0xB6, 0x19: 0x02, 0x1A: 0x7A, 0x03: 0x0A}
COMMON = {0x3A: 0x04, 0xB0: 0x84} | WINDOW
RGB = COMMON | {0x12: 0x04, 0x40: 0xD0} | dict(enumerate(bytes.fromhex("b3b3003da7e4"), 0x4F))
YUV = COMMON | dict(enumerate(bytes.fromhex("808000225e80"), 0x4F))
FRAME = 799_680  # periods of PCLK


class Master:
    def __init__(self, quarter=1e-6, wait=2e-3, xclk=(0, 1), **model):
        self.camera, self.quarter, self.time = Ov7670([ORANGE], **model), quarter, 0
        self.levels = {"reset_n": 0, "pwdn": 0, "sioc": 1, "siod_low": 0}
        self.camera.sees_xclk(np.tile(xclk, 20), 48e6)
        self.drive()
        self.drive(reset_n=1)
        self.time += wait

    def drive(self, **levels):
        self.time += self.quarter
        self.levels |= levels
        self.camera.sees(self.time, **self.levels)

    def send(self, *sent):
        """Returns the last byte as the line had it."""
        self.drive(siod_low=1)
        for byte in sent:
            heard = 0
            for bit in f"{byte:08b}1":
                for levels in ({"sioc": 0}, {"siod_low": 1 - int(bit)}, {"sioc": 1}, {}):
                    self.drive(**levels)
                heard = heard << 1 | (bit == "1" and not self.camera.pulls_siod_low)
        for levels in ({"sioc": 0}, {"siod_low": 1}, {"sioc": 1}, {"siod_low": 0}, {}):
            self.drive(**levels)
        return heard >> 1

    def read(self, register):
        self.send(0x42, register)
        return self.send(0x43, 0xFF)

    def frame(self, registers):
        for each in registers.items():
            self.send(0x42, *each)
        return self.camera.video(FRAME)


def test_registers_are_read_written_and_reset():
    master = Master()
    assert [master.read(at) for at in (0x0A, 0x0B, 0x1C, 0x1D)] == [0x76, 0x73, 0x7F, 0xA2]
    for sent in ((0x42, 0x3A, 0x04), (0x42, 0x0A, 0x00), (0x60, 0x3A, 0x55)):
        master.send(*sent)
    assert (master.read(0x3A), master.read(0x0A)) == (0x04, 0x76)
    master.send(0x42, 0x12, 0x80)
    master.time += 1e-3
    assert master.read(0x3A) == 0x0D and master.camera.violations == []


@pytest.mark.parametrize(
    ("given", "complaint", "answer"),
    [
        ({"quarter": 0.5e-6}, "SIOC's low time is 1.00 us", 0x76),
        ({"wait": 0}, "too soon after a reset", 0xFF),
        ({"xclk": (0, 0, 1)}, "XCLK is 16.0 MHz and high for 33%", 0xFF),
        ({"xclk": (0, 0, 0, 1, 1, 1)}, "XCLK is 8.0 MHz", 0xFF),
    ],
)
def test_broken_rules_are_named(given, complaint, answer):
    master = Master(**given)
    assert master.read(0x0A) == answer
    assert any(complaint in each for each in master.camera.violations)


@pytest.mark.parametrize("cause", ["no xclk", "reset", "power down", "unplugged"])
def test_it_is_silent_unless_it_can_run(cause):
    master = Master(xclk=(0, 0) if cause == "no xclk" else (0, 1))
    master.drive(reset_n=int(cause != "reset"), pwdn=int(cause == "power down"))
    if cause == "unplugged":
        master.camera.unplug()
    assert master.read(0x0A) == 0xFF and master.camera.pclk_hz == 0


def test_vga_timing_is_the_data_sheets():
    master = Master(drift=1)
    pins = master.frame(RGB)
    starts = np.flatnonzero(np.diff(pins["href"].astype(int)) == 1) + 1
    assert np.array_equal(starts, (20 + np.arange(480)) * 2 * 784)
    assert pins["href"].sum() == 2 * 640 * 480
    assert np.array_equal(np.flatnonzero(pins["vsync"]), np.arange(3 * 2 * 784))
    assert np.array_equal(master.camera.video(FRAME)["href"], pins["href"])
    assert master.camera.pclk_hz == 24e6
    master.frame({0x11: 0x07, 0x6B: 0x4A})
    assert master.camera.pclk_hz == 12e6


@pytest.mark.parametrize(
    ("registers", "sent"),
    [
        (RGB, [0b11100_101, 0b011_10001] * 2),
        (RGB | {0x0C: 0x40}, [0b011_10001, 0b11100_101] * 2),
        (YUV, [184, 102, 184, 157]),
        (YUV | {0x3D: 0x89}, [184, 157, 184, 102]),
        (YUV | {0x3A: 0x0C}, [102, 184, 157, 184]),
    ],
)
def test_the_bytes_follow_the_registers(registers, sent):
    pins = Master().frame(registers)
    assert (pins["data"][pins["href"] > 0].reshape(-1, 4) == sent).all()


def test_the_polarities_follow_the_registers():
    plain, inverted = (Master().frame(RGB | {0x15: com10}) for com10 in (0x00, 0x0A))
    assert (plain["vsync"] != inverted["vsync"]).all() and (plain["href"] != inverted["href"]).all()


@pytest.mark.parametrize("left_out", [0x12, 0x40, 0x3A, 0xB0, 0x4F, 0x17, 0x19])
def test_the_picture_is_wrong_until_all_is_set(left_out):
    right = Master().frame(RGB)["data"]
    pins = Master().frame({at: value for at, value in RGB.items() if at != left_out})
    assert (pins["data"] != right).any()


class Counters(wiring.Component):
    step: In(4)
    count: Out(16)
    copy: Out(16)
    tick: Out(1)

    def elaborate(self, platform):
        m = Module()
        m.d.sync += self.count.eq(self.count + self.step)
        m.d.other += self.copy.eq(self.count)
        m.d.comb += self.tick.eq(self.count[8])
        return m


def test_clocks_interleave_and_coincide_and_a_watched_output_is_answered():
    times = {"clk": np.arange(0, 3000, 6), "other_clk": np.arange(0, 3000, 10)}
    steps = np.random.default_rng(0).integers(0, 16, len(times["clk"]))
    design = Design.of(Counters(), domains=["other"])
    circuit = Clocked(design, ["clk", "other_clk"], watched=["tick"])
    recorded, changes = {"count": "clk", "copy": "other_clk"}, []

    def react(time, levels):
        changes.append(levels["tick"])
        return len(changes) == 10

    out, stopped_at = circuit.play(times, {"clk": {"step": steps}}, recorded, react)
    circuit.close()
    counts = np.append(0, steps.cumsum())
    copies = np.append(0, counts[times["clk"].searchsorted(times["other_clk"])])
    assert changes == [0, 1] * 5
    assert np.array_equal(out["count"], counts[: stopped_at // 6 + 1])
    assert np.array_equal(out["copy"], copies[: stopped_at // 10 + 1])
