# amaranth: UnusedElaboratable=no
"""The camera's front end, pin to pin against the model."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from skingate.boards.camera.options import CameraOptions, as_seen
from skingate.boards.camera.ov7670 import Camera
from skingate.hdl import Design
from skingate.sim.camera import Ov7670, Rig
from skingate.sim.camera.video import DEFAULTS
from skingate.support.errors import InputError

SIZE = WIDTH, HEIGHT = 48, 24
RGB = CameraOptions(size=SIZE)
SPEEDUP = 100
SET_UP, FRAME, SILENCE = 10e-3, 0.15e-3, 8e-3  # seconds, each a little over
QUIRKS = ("swap_bytes", "invert_vsync", "invert_href")
PICTURE, OTHER = np.random.default_rng(7).integers(0, 256, (2, HEIGHT, WIDTH, 3), np.uint8)
SEEN = as_seen(PICTURE, RGB)


@cache
def design(options, mhz, speedup, family):
    return Design.of(Camera(options, mhz * 1e6, speedup), family=family)


class Bench(Rig):
    """Keeps every pixel that leaves, and checks that they make whole frames."""

    def __init__(
        self, options=RGB, mhz=48, pictures=(PICTURE,), speedup=SPEEDUP, family=None, **model
    ):
        camera = Ov7670(pictures, speedup=speedup, **model)
        super().__init__(design(options, mhz, speedup, family), {"sync": mhz}, camera, "pins")
        self.size, self.beats = options.size, np.empty((0, 5), np.uint8)

    def frames(self, seconds, ready=1):
        """The frames that end in the coming time."""
        out = self.run(seconds, pins={"o_ready": ready})
        beats = np.stack([out[f"o_{name}"] for name in ("first", "last", *"rgb")], axis=-1)
        offered, ready = out["o_valid"] > 0, np.resize(ready, len(beats)) > 0
        waits = np.flatnonzero((offered & ~ready)[:-1])
        assert offered[waits + 1].all() and (beats[waits + 1] == beats[waits]).all()
        self.beats = np.concatenate([self.beats, beats[offered & ready]])
        self.out = out
        width, height = self.size
        at = np.arange(len(self.beats))
        assert (self.beats[:, 0] == (at % (width * height) == 0)).all()
        assert (self.beats[:, 1] == (at % width == width - 1)).all()
        whole, self.beats = np.split(self.beats, [len(at) - len(at) % (width * height)])
        return whole[:, 2:].reshape(-1, height, width, 3)

    @property
    def status(self):
        names = ("identified", "streaming", "faults", "overflows")
        return tuple(int(self.out[name][-1]) for name in names)


def all_are(frames, picture):
    return len(frames) > 0 and (frames == picture).all()


@pytest.fixture
def live():
    with Bench() as bench:
        assert all_are(bench.frames(SET_UP), SEEN)
        yield bench
        assert bench.camera.violations == []


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("format", "mhz", "xclk", "quirks"),
    [
        ("rgb565", 48, 24, ()),
        ("yuv422", 100, 25, QUIRKS),
        slow("yuv422", 48, 24, ()),
        slow("rgb565", 50, 25, ("swap_bytes",)),
        slow("rgb565", 125, 125 / 6, ("invert_vsync",)),
        slow("rgb565", 150, 25, ("invert_href",)),
    ],
)
def test_every_frame_arrives_as_golden_sees_it(format, mhz, xclk, quirks):
    quirks = dict.fromkeys(quirks, True)
    options = CameraOptions(format, size=SIZE, **quirks)
    with Bench(options, mhz, [PICTURE, OTHER], **quirks) as bench:
        frames = bench.frames(SET_UP)
    shown = [as_seen(each, options) for each in (PICTURE, OTHER)]
    first = int((frames[0] == shown[1]).all())
    assert all_are(frames[::2], shown[first]) and all_are(frames[1::2], shown[1 - first])
    assert bench.status == (1, 1, 0, 0)
    assert bench.camera.violations == []
    assert bench.camera.xclk_hz == pytest.approx(xclk * 1e6)
    assert bench.design.component.xclk_hz == pytest.approx(xclk * 1e6)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["rgb565", "yuv422"])
def test_a_photo_in_vga_with_the_real_waits(format):
    with Image.open(Path(__file__).parents[2] / "samples/astronaut.jpg") as file:
        photo = np.asarray(file.convert("RGB").resize((640, 480)))
    options = CameraOptions(format)
    with Bench(options, pictures=[photo], speedup=1, start=0.6) as bench:
        frames = np.concatenate([bench.frames(0.02) for _ in range(15)])
    assert len(frames) >= 3 and all_are(frames, as_seen(photo, options))
    assert bench.status == (1, 1, 0, 0) and bench.camera.violations == []


@pytest.mark.slow
@pytest.mark.parametrize("family", ["ecp5", "ice40"])
def test_with_a_familys_rams(family):
    with Bench(family=family) as bench:
        assert all_are(bench.frames(SET_UP), SEEN)
        bench.frames(3 * FRAME, ready=0)
        assert all_are(bench.frames(5 * FRAME)[-2:], SEEN) and bench.status[3] > 0


@pytest.mark.parametrize("drift", [0.5, 1.04, 1.4])
def test_pclk_may_be_slower_or_faster(drift):
    with Bench(drift=drift) as bench:
        assert all_are(bench.frames(SET_UP), SEEN)


@pytest.mark.parametrize("start", [0.02, 0.3, 0.51, 0.8])
def test_a_start_in_mid_frame_is_no_fault(start):
    with Bench(start=start) as bench:
        assert all_are(bench.frames(SET_UP), SEEN)
        assert bench.status == (1, 1, 0, 0)


def test_the_symptoms_of_a_module_that_differs():
    with Bench(swap_bytes=True) as bench:
        assert (bench.frames(SET_UP) != SEEN).mean() > 0.5 and bench.status == (1, 1, 0, 0)
    with Bench(invert_vsync=True) as bench:
        assert len(bench.frames(SET_UP)) == 0 and bench.status == (1, 0, 0, 0)
    with Bench(invert_href=True) as bench:
        assert (bench.frames(SET_UP) != SEEN).mean() > 0.5 and bench.status[2] > 1


def line(at, change):
    return lambda lines: [change(each) if y == at else each for y, each in enumerate(lines)]


@pytest.mark.parametrize(
    ("damage", "black", "faults"),
    [
        (line(5, lambda bytes: bytes[:20]), np.s_[5, 10:], 1),
        (line(0, lambda bytes: bytes[:3]), np.s_[0, 1:], 1),
        (line(HEIGHT - 1, lambda bytes: bytes[:-2]), np.s_[-1, -1], 1),
        (line(5, lambda bytes: np.tile(bytes, 2)), np.s_[:0], 1),
        (line(HEIGHT - 1, lambda bytes: np.tile(bytes, 2)), np.s_[:0], 1),
        (line(5, lambda bytes: np.append(bytes, np.uint8(9))), np.s_[:0], 0),
        (lambda lines: lines[:-3], np.s_[-3:], 1),
        (lambda lines: lines + lines[:2], np.s_[:0], 1),
    ],
    ids=[
        "short",
        "short-first",
        "short-last",
        "long",
        "long-last",
        "odd-byte",
        "early-vsync",
        "extra-lines",
    ],
)
def test_a_broken_frame_is_mended_and_the_next_is_right(live, damage, black, faults):
    live.camera.damage.append(damage)
    frames = live.frames(5 * FRAME)
    expected = SEEN.copy()
    expected[black] = 0
    wrong = [frame for frame in frames if (frame != SEEN).any()]
    assert np.array_equal(wrong, [expected] * int((expected != SEEN).any()))
    assert live.status == (1, 1, faults, 0)


def test_a_frame_that_ends_very_early_costs_only_the_next_one(live):
    live.camera.damage.append(lambda lines: lines[:1])
    live.frames(4 * FRAME)
    assert all_are(live.frames(3 * FRAME), SEEN) and live.status[2] == 1


def test_pauses_that_fit_the_fifo_lose_nothing(live):
    clocks = np.arange(48_000)
    assert all_are(live.frames(1e-3, clocks % 6000 >= 1900), SEEN)
    assert all_are(live.frames(1e-3, np.random.default_rng(0).random(len(clocks)) < 0.4), SEEN)
    assert live.status == (1, 1, 0, 0)


def test_overflow_is_counted_once_a_frame_and_never_shifts_a_pixel(live):
    live.frames(10 * FRAME, ready=0)
    overflows = live.status[3]
    assert 9 <= overflows <= 12
    frames = live.frames(5 * FRAME)
    assert ((frames == SEEN).all(axis=-1) | (frames == 0).all(axis=-1)).all()
    assert (frames[0] != SEEN).any() and all_are(frames[-2:], SEEN)
    assert live.status[3] <= overflows + 2


def run_to_mid_frame(bench):
    while not WIDTH < len(bench.beats) < SEEN.size // 6:
        bench.frames(FRAME / 10)


def test_pclk_may_pause(live):
    run_to_mid_frame(live)
    live.camera.stopped = True
    assert len(live.frames(5 * FRAME)) == 0
    live.camera.stopped = False
    assert all_are(live.frames(3 * FRAME), SEEN) and live.status == (1, 1, 0, 0)


def test_a_camera_that_stops_has_its_frame_finished_and_returns(live):
    run_to_mid_frame(live)
    live.camera.stopped = True
    (frame,) = live.frames(SILENCE)
    assert (frame[0] == SEEN[0]).all() and not frame[-1].any()
    assert live.status == (1, 0, 1, 0) and not live.out["pins_reset_n"].all()
    live.camera.stopped = False
    assert all_are(live.frames(SET_UP), SEEN) and live.status == (1, 1, 1, 0)


def test_a_camera_that_is_missing_is_found_when_it_comes():
    with Bench() as bench:
        bench.camera.unplug()
        assert len(bench.frames(SET_UP)) == 0 and not bench.out["identified"].any()
        bench.camera.plug()
        assert all_are(bench.frames(SET_UP), SEEN) and bench.status == (1, 1, 0, 0)
        bench.camera.unplug()
        bench.frames(SILENCE)
        assert bench.status[:2] == (0, 0)


def test_another_sensor_is_not_set_up(monkeypatch):
    monkeypatch.setitem(DEFAULTS, 0x0B, 0x48)
    with Bench() as bench:
        assert len(bench.frames(SET_UP)) == 0 and not bench.out["identified"].any()


def test_a_camera_that_loses_its_settings_is_set_up_again(live):
    live.camera.registers[0x13] = 0x8F  # as after a dip in its supply, through which it sends on
    live.frames(1e-3)
    assert live.status[1] == 0
    assert all_are(live.frames(SET_UP), SEEN)


def test_the_design_may_be_reset_while_pclk_stands(live):
    run_to_mid_frame(live)
    live.camera.stopped = True
    live.run(clocks=1, pins={"rst": 1})
    live.run(clocks=1, pins={"rst": 0})
    live.camera.stopped, live.beats = False, live.beats[:0]
    assert all_are(live.frames(SET_UP), SEEN) and live.status == (1, 1, 0, 0)


@pytest.mark.parametrize("mhz", [24, 200])
def test_a_clock_out_of_range_is_refused(mhz):
    with pytest.raises(InputError, match=f"48 to 150 MHz, not {mhz}"):
        Camera(RGB, mhz * 1e6)
