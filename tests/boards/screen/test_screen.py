"""Pin to pin, on frames of 64x48 with the blanking of 640x480p60."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

import skingate
from skingate.boards.camera.options import CameraOptions, as_seen
from skingate.boards.screen.controls import SAMPLE_SECONDS
from skingate.boards.screen.look import View, boxed
from skingate.boards.screen.model import pattern_picture, screen_picture
from skingate.golden.pipeline import Run
from skingate.screening import fitted
from skingate.sim.camera import Ov7670
from skingate.sim.screen.desk import BROKEN, MISSING, PATTERN, SILENT, SPEEDUP, Desk, screen_design
from skingate.sim.screen.monitor import Axis

SIZE = 64, 48
OPTIONS = CameraOptions(size=SIZE)
PIPELINE = skingate.load_model("ellipse", stages=["majority:3", "regions:6"])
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
    return Desk(design(PIPELINE, OPTIONS), Ov7670(photos, speedup=SPEEDUP, **camera))


def settled(board):
    board.wait(2 * board.frame_seconds)
    return board.look().rgb


def test_every_view_and_the_threshold_after_a_start_in_mid_frame():
    frames = seen(PHOTO, PHOTO)
    with desk(PHOTO, start=0.4) as board:
        board.await_live()
        board.wait(2 * board.frame_seconds)
        frame = board.look()
        assert frame.horizontal == Axis(64, front=16, sync=96, back=48, negative=True)
        assert frame.vertical == Axis(48, front=10, sync=2, back=33, negative=True)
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
