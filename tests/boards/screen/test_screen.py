# amaranth: UnusedElaboratable=no
"""Pin to pin, on frames of 64x48 with the blanking of 640x480p60."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from amaranth import Module, Signal
from amaranth.sim import Simulator

import skingate
from skingate.boards.camera.options import CameraOptions, as_seen
from skingate.boards.detectors import boxed
from skingate.boards.host import Host, LinkError
from skingate.boards.screen.controls import SAMPLE_SECONDS
from skingate.boards.screen.display import decimal_digits
from skingate.boards.screen.look import View
from skingate.boards.screen.model import pattern_picture, screen_picture
from skingate.cli import main
from skingate.golden.pipeline import Run
from skingate.golden.stages.overlay import BOX_COLOURS
from skingate.hardware import circuit, live
from skingate.hardware.camera_bench import (
    BAUD,
    BROKEN,
    MISSING,
    PATTERN,
    SILENT,
    SPEEDUP,
    CameraBench,
    screen_design,
)
from skingate.hardware.screening import CameraTarget, fitted
from skingate.sim.camera import Ov7670
from skingate.sim.monitor import MeasuredScan, NoSignal, first_frame
from skingate.sim.serial import SerialPort

SIZE = 64, 48
OPTIONS = CameraOptions(size=SIZE)
PIPELINE = skingate.load_model("ellipse", stages=["majority:3", "bbox"])  # quick to compile
SAMPLES = Path(__file__).parents[3] / "samples"
PHOTO, OTHER = (
    fitted(skingate.read_rgb(SAMPLES / name), SIZE) for name in ("astronaut.jpg", "hopper.jpg")
)
design = cache(screen_design)


def golden(*frames, view=View.OVERLAY, pipeline=PIPELINE):
    run, boxes, planes = Run(boxed(pipeline)), [], {"regions": []}
    for rgb in frames:
        boxes, planes = planes["regions"], run.step(rgb)
    return screen_picture(frames[-1], planes, boxes, view, pipeline.threshold)


def seen(*photos):
    return [as_seen(photo, OPTIONS) for photo in photos]


def desk(*photos, **camera):
    return CameraBench(design(PIPELINE, OPTIONS), Ov7670(photos, speedup=SPEEDUP, **camera))


def settled(board):
    board.wait(2 * board.frame_seconds)
    return board.look().rgb


def test_every_view_and_the_threshold_after_a_start_in_mid_frame():
    frames = seen(PHOTO, PHOTO)
    with desk(PHOTO, start=0.4) as board:
        board.await_live()
        board.wait(2 * board.frame_seconds)
        frame = board.look()
        assert frame.horizontal == MeasuredScan(64, front=16, sync=96, back=48, negative=True)
        assert frame.vertical == MeasuredScan(48, front=10, sync=2, back=33, negative=True)
        assert np.array_equal(frame.rgb, golden(*frames))
        assert (frame.rgb == (0, 255, 0)).all(2).any()
        for view in (View.PICTURE, View.LIKELIHOOD, View.MASK):
            board.press("right")
            assert np.array_equal(settled(board), golden(*frames, view=view)), view

        masks = [golden(*frames, view=View.MASK)[16:].sum()]
        for button, presses, threshold in ("up", 20, 248), ("down", 28, 24):
            for _ in range(presses):
                board.press(button)
            moved = skingate.load_model(PIPELINE, threshold=threshold)
            shown = settled(board)
            assert np.array_equal(shown, golden(*frames, view=View.MASK, pipeline=moved))
            masks.append(shown[16:].sum())
        assert masks[1] < masks[0] < masks[2]

        board.press("left")
        board.press("pattern")
        pattern = golden(pattern_picture(SIZE), view=View.LIKELIHOOD, pipeline=moved)
        assert np.array_equal(settled(board), pattern)
        assert board.leds == PATTERN
        board.press("pattern")
        assert np.array_equal(settled(board), golden(*frames, view=View.LIKELIHOOD, pipeline=moved))
        assert (board.leds, board.camera.violations) == (0, [])


def test_without_a_camera_the_pattern_shows_and_a_bouncing_button_counts_once():
    with desk(PHOTO) as board:
        board.camera.unplug()
        sample = round(SAMPLE_SECONDS / SPEEDUP * 100e6)
        bounce = np.random.default_rng(0).integers(0, 2, sample * 9 // 10)
        levels = np.concatenate([bounce, [1] * 9 * sample, bounce, [0] * 3 * sample, bounce, [0]])
        board.rig.run(clocks=len(levels), pins={"buttons_up": levels}, record=[])
        board.wait(0.0004)
        raised = skingate.load_model(PIPELINE, threshold=136)
        assert np.array_equal(
            board.look().rgb, golden(*[pattern_picture(SIZE)] * 2, pipeline=raised)
        )
        assert board.leds == MISSING | PATTERN


def test_a_short_line_and_a_camera_that_stops_and_returns():
    with desk(PHOTO, OTHER) as board:
        board.await_live()
        board.camera.pictures = [PHOTO]
        board.camera.damage += [lambda lines: [*lines[:20], lines[20][:40], *lines[21:]]] * 99
        board.wait(3 * board.frame_seconds)
        (cut,) = seen(PHOTO)
        cut[20, 20:] = 0
        assert np.array_equal(settled(board), golden(cut, cut))
        assert board.leds == BROKEN

        board.camera.damage.clear()
        board.camera.stopped = True
        for _ in range(30):
            board.wait(0.0005)
            if board.leds & PATTERN:
                break
        assert board.leds == SILENT | BROKEN | PATTERN
        board.wait(0.0004)
        assert np.array_equal(board.look().rgb, golden(*[pattern_picture(SIZE)] * 2))

        board.camera.stopped, board.camera.pictures = False, [OTHER]
        board.await_live()
        assert np.array_equal(settled(board), golden(*seen(OTHER, OTHER)))
        assert board.leds == BROKEN


def test_a_tunable_screen_in_4_2_2_keeps_its_registers_through_a_change_of_source():
    built, wanted = (
        skingate.load_model(rule=rule, stages=["smooth:3", "bbox"], input="ycbcr422", threshold=at)
        for rule, at in (("cr > 133", 128), ("cr > 150", 200))
    )
    options = replace(OPTIONS, format="yuv422")

    def expected(rgb, model):
        planes, shown = Run(model).step(rgb), as_seen(rgb, options)
        return screen_picture(shown, planes, planes["regions"], View.OVERLAY, model.threshold)

    camera = Ov7670([PHOTO], speedup=SPEEDUP)
    with CameraBench(screen_design(built, options, tunable=True), camera) as board:
        board.await_live()
        assert np.array_equal(settled(board), expected(PHOTO, built))
        pins = SimpleNamespace(
            run=lambda pins: board.rig.run(clocks=len(pins["rx"]), pins=pins, record=["tx"])
        )
        host = Host(SerialPort(pins, clocks_per_bit=4, baud=BAUD), wanted)
        with pytest.raises(LinkError, match="only --tune"):
            next(live.CameraBoard(host).watch())
        for rgb in pattern_picture(SIZE), PHOTO:
            board.press("pattern")
            board.wait(2 * board.frame_seconds)
            assert np.array_equal(settled(board), expected(rgb, wanted))
    assert not np.array_equal(
        expected(PHOTO, wanted), expected(PHOTO, replace(built, threshold=200))
    )


def test_the_monitor_needs_no_alignment_and_refuses_broken_lanes():
    with desk(PHOTO) as board:
        board.wait(0.0002)
        bits = board.listen()
    frame = first_frame(bits).rgb
    assert np.array_equal(first_frame(bits[7:]).rgb, frame)
    assert np.array_equal(frame, golden(*[pattern_picture(SIZE)] * 2))
    with pytest.raises(NoSignal, match="clock lane"):
        first_frame(bits[:, ::-1])
    with pytest.raises(NoSignal, match="blank together"):
        first_frame(bits[:, [2, 1, 0, 3]])
    with pytest.raises(NoSignal, match="begin together"):
        first_frame(np.column_stack([np.roll(bits[:, 0], 1), bits[:, 1:]]))
    with pytest.raises(NoSignal, match="no whole frame"):
        first_frame(bits[: len(bits) // 3])


def test_the_leds_count_overflows_and_never_wrap_to_none():
    # A frame that ends at once is filled in while the next one piles up behind it.
    broken = [lambda lines: lines[:1], lambda lines: lines]
    with desk(PHOTO, drift=1.6) as board:
        board.await_live()
        for more, shown in (0, 0), (1, 1), (2, 3), (13, 15):
            board.camera.damage += broken * more
            board.wait((more + 2) * 1.2 * board.frame_seconds)
            assert board.leds == shown << 4 | BROKEN * (shown > 0)
        assert np.array_equal(settled(board), golden(*seen(PHOTO, PHOTO)))


def test_every_threshold_has_its_digits():
    m, byte = Module(), Signal(8)
    digits = decimal_digits(m, byte)

    async def bench(sim):
        for value in range(256):
            sim.set(byte, value)
            assert "".join(str(sim.get(digit)) for digit in digits) == f"{value:03}"

    simulator = Simulator(m)
    simulator.add_testbench(bench)
    simulator.run()


def test_compare_from_python(monkeypatch):
    monkeypatch.setattr(circuit, "camera_options", lambda *_: OPTIONS)
    monkeypatch.setattr(
        "skingate.hardware.camera_bench.screen_design", lambda *given: design(*given[:2])
    )
    found = skingate.compare(PHOTO[..., ::-1], PIPELINE, order="bgr", design="camera")
    assert found.equal and found.cycles
    assert np.array_equal(found.hardware, golden(*seen(PHOTO, PHOTO)))
    with pytest.raises(skingate.InputError, match="--stalls does not apply"):
        skingate.compare(PHOTO, order="rgb", design="camera", stalls=True)


def test_the_pattern_has_four_skin_tones_to_box():
    planes = Run(boxed(skingate.load_model())).step(pattern_picture((640, 480)))
    assert sorted(each.x0 for each in planes["regions"]) == [0, 160, 320, 480]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--design", "camera", "--lanes", "2"], "--lanes does not apply to the camera design"),
        (["--design", "camera", "--sim", "amaranth"], "only in the compiled simulator"),
        (["--design", "camera", "--model", "ycbcr"], "only converts colours"),
        (["--design", "camera", "--model", "kmeans"], "software only"),
        (["--design", "camera", "--input", "ycbcr422", "--standard", "bt601"], "full range"),
        (["--swap-bytes"], "--swap-bytes does not apply to the core design"),
    ],
)
def test_compare_refuses(options, message, tmp_path, capfd):
    assert main(["compare", str(SAMPLES / "hopper.jpg"), "--out", str(tmp_path), *options]) == 2
    assert message in capfd.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "stages", "camera", "family"),
    [
        ("ellipse", ["regions:2", "overlay"], {"format": "yuv422", "swap_bytes": True}, "ecp5"),
        ("ellipse", ["gray-world", "adapt", "grow:2", "bbox"], {"invert_vsync": True}, None),
    ],
    ids=["regions in vendor RAMs", "stages that remember"],
)
def test_other_pipelines(model, stages, camera, family):
    pipeline = skingate.load_model(model, stages=stages)
    screening = CameraTarget(pipeline, CameraOptions(**{"size": (128, 96)} | camera), family)
    comparison = screening.compare(skingate.read_rgb(SAMPLES / "astronaut.jpg"))
    assert comparison.equal, comparison.first_mismatch


@pytest.mark.slow
@pytest.mark.parametrize("model", ["ellipse --stage regions:256 --stage track", "context"])
def test_compare_saves_the_whole_screen(model, tmp_path, capfd):
    photo = str(SAMPLES / "astronaut.jpg")
    options = ["--design", "camera", "--model", *model.split(), "--out", str(tmp_path), "--json"]
    assert main(["compare", photo, *options]) == 0
    figures = json.loads(capfd.readouterr().out)
    assert (figures["pixels"], figures["mismatches"], figures["errors"]) == (640 * 480, 0, [])
    assert figures["cycles"] > 0 < figures["sim_seconds"]
    screen = skingate.read_rgb(tmp_path / "astronaut.screen.png")
    assert np.array_equal(screen, skingate.read_rgb(tmp_path / "astronaut.sw.png"))
    colours = BOX_COLOURS[: 3 if "track" in model else 1]
    assert all((screen == each).all(2).any() for each in colours)


@pytest.mark.slow
@pytest.mark.parametrize(("board", "model"), [("ulx3s-25f", "ellipse"), ("ulx3s-45f", "context")])
def test_it_builds_with_every_clock_timed_at_its_own_rate(board, model, tmp_path):
    built = skingate.build(model, board=board, out=tmp_path, design="camera")
    assert built.timing_met and built.bitstream.name == f"{board}.camera.bit"
    assert built.fingerprint == boxed(skingate.load_model(model)).fingerprint
    rates = {name: clock["clock_mhz"] for name, clock in built.clocks.items()}
    assert rates == {"sync": 100, "shift": 125, "pixel": 25, "camera": 25}
    assert all(clock["fmax_mhz"] >= clock["clock_mhz"] for clock in built.clocks.values())
    log = (tmp_path / f"{board}.camera.placement.log").read_text()
    assert sorted(re.findall(r"PASS at (\d+)", log)[-4:]) == ["100", "125", "25", "25"]
