"""The camera's options, wiring and frame mending, each by itself."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from amaranth import Module, Signal
from amaranth.lib import wiring
from amaranth.sim import Simulator

from skingate import load_model
from skingate.boards.board import BOARDS
from skingate.boards.camera.options import CameraOptions, as_seen
from skingate.boards.camera.ov7670 import count_saturating, first_repair
from skingate.boards.camera.pins import PINS, attach, camera_resource, wiring_table
from skingate.boards.camera.registers import settings
from skingate.hdl import Design, Options
from skingate.hdl.frames.repair import FrameRepair
from skingate.sim import Compiled
from skingate.support.errors import InputError

COLOURS = np.random.default_rng(3).integers(0, 256, (16, 32, 3), np.uint8)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"format": "raw"}, "'raw': choose from rgb565, yuv422"),
        ({"size": (800, 600)}, "not 800x600"),
        ({"size": (8, 0)}, "not 8x0"),
        ({"format": "yuv422", "size": (7, 4)}, "7 is odd"),
    ],
)
def test_bad_options_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        CameraOptions(**given)


def test_a_model_must_suit_the_camera():
    yuv = load_model(input="ycbcr422")
    with pytest.raises(InputError, match="takes rgb565 or rgb888 pixels, not ycbcr422"):
        CameraOptions().check(yuv)
    with pytest.raises(InputError, match="full range, not bt709"):
        CameraOptions("yuv422").check(yuv.with_standard("bt709"))


def test_as_seen_agrees_with_opencv():
    packed = cv2.cvtColor(COLOURS, cv2.COLOR_RGB2BGR565)
    assert (as_seen(COLOURS, CameraOptions()) == cv2.cvtColor(packed, cv2.COLOR_BGR5652RGB)).all()
    pairs = COLOURS.repeat(2, axis=1)
    back = cv2.cvtColor(cv2.cvtColor(pairs, cv2.COLOR_RGB2YCrCb), cv2.COLOR_YCrCb2RGB)
    assert (as_seen(pairs, CameraOptions("yuv422")) == back).all()


def test_the_vga_window_is_the_drivers():
    written = dict(settings(CameraOptions()))
    assert bytes(written[at] for at in (0x17, 0x18, 0x32, 0x19, 0x1A, 0x03)).hex() == "1301b6027a0a"


@pytest.mark.parametrize("format", ["rgb565", "yuv422"])
@pytest.mark.parametrize(
    ("first", "values"),
    [
        (0x7A, "20 10 1e 35 5a 69 76 80 88 8f 96 a3 af c4 d7 e8"),
        (0x24, "95 33 e3"),
        (0x9F, "78 68 03"),
        (0xA6, "d8 d8 f0 90 94"),
        (0x37, "1d 71 2a"),
        (0xB0, "84 0c 0e 82"),
    ],
    ids=["gamma", "exposure", "histogram", "histogram-limits", "adc", "black-level"],
)
def test_the_tuning_is_that_of_linuxs_driver(format, first, values):
    written = dict(settings(CameraOptions(format)))
    assert dict(enumerate(bytes.fromhex(values), first)).items() <= written.items()


def test_the_docs_have_the_wiring_table():
    assert wiring_table() in (Path(__file__).parents[2] / "docs/boards.md").read_text()


@pytest.mark.parametrize(
    ("name", "file", "expected"),
    [
        ("icebreaker", "top.pcf", ["set_io camera_0__pclk__io 44", "camera_0__pclk__io 25.0"]),
        ("ulx3s-25f", "top.lpf", ['"camera_0__pclk__io" SITE "B11"', "25000000.0", "PULLMODE=UP"]),
    ],
)
def test_pclk_is_on_a_clock_pin_and_constrained(name, file, expected):
    m, platform = Module(), BOARDS[name].make_platform()
    attach(m, platform, BOARDS[name], PINS.create())  # which refuses a pin that is used twice
    constraints = platform.prepare(m).files[file]
    assert [each for each in expected if each not in constraints] == []


def test_a_board_without_wiring_is_refused():
    with pytest.raises(InputError, match="icestick has no wiring for a camera"):
        camera_resource(BOARDS["icestick"])


def test_counts_stop_at_the_top():
    m, count, pulse = Module(), Signal(3), Signal()
    m.d.sync += pulse.eq(~pulse)
    count_saturating(m, count, pulse)

    async def bench(context):
        for pulses in range(1, 12):
            await context.tick().repeat(2)
            assert context.get(count) == min(pulses, 7)

    simulator = Simulator(m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


class WholeFrames(wiring.Component):
    """The repairer as the camera uses it."""

    def __init__(self, size):
        self.repair = FrameRepair({"g": 8}, Options(size=size), True, True, True)
        super().__init__({**self.repair.signature.members, "fault": wiring.Out(1)})

    def elaborate(self, platform):
        m = Module()
        m.submodules.repair = repair = self.repair
        wiring.connect(m, wiring.flipped(self.i), repair.i)
        wiring.connect(m, repair.o, wiring.flipped(self.o))
        m.d.comb += [repair.cut.eq(self.cut), self.fault.eq(first_repair(m, repair))]
        return m


def test_any_marks_give_whole_frames():
    width, height, rng = 4, 3, np.random.default_rng(0)
    beats, expected, faults = [], [], 0
    for _ in range(400):
        lengths = rng.choice([1, 3, *[width] * 8, 5, 9], rng.choice([1, 2, 3, 3, 3, 4]))
        faults += list(lengths) != [width] * height
        frame = np.zeros((4, 9), int)
        for y, length in enumerate(lengths):
            frame[y, :length] = rng.integers(1, 256, length)
            beats += [(x == y == 0, x == length - 1, frame[y, x]) for x in range(length)]
        expected.append(frame[:height, :width])
    beats.append((True, False, 0))  # ends the last frame, if that is short
    columns = dict(zip(("i_first", "i_last", "i_g"), np.array(beats).T, strict=True))
    valid, ready = rng.random((2, 8 * len(beats))) < 0.7
    with Compiled(Design.of(WholeFrames((width, height)))) as circuit:
        out = circuit.run({"i_valid": valid, "o_ready": ready}, columns)
        moved = np.flatnonzero(out["o_valid"] & ready)[:-1]
        assert np.array_equal(out["o_g"][moved], np.ravel(expected))
        assert out["fault"].sum() == faults

        noise = {name: rng.random(len(ready)) < 0.1 for name in ("cut", "i_first", "i_last")}
        out = circuit.run({"i_valid": valid, "o_ready": ready, **noise})
    moved = np.flatnonzero(out["o_valid"] & ready)
    at = 1 + np.arange(len(moved))
    assert len(moved) > 1000
    assert (out["o_first"][moved] == (at % (width * height) == 0)).all()
    assert (out["o_last"][moved] == (at % width == width - 1)).all()
