# amaranth: UnusedElaboratable=no
"""The iCEBreaker's camera design, from the camera's pins to the host, on unrelated clocks."""

import json
import os
import sys
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import skingate
from skingate.boards import wire
from skingate.boards.camera.options import CameraOptions, as_seen
from skingate.boards.detectors import with_finder
from skingate.boards.host import Host, LinkError
from skingate.cli import main
from skingate.golden.pipeline import Run
from skingate.hardware import crops, live
from skingate.hardware.screening import fitted
from skingate.hardware.simulated_camera import PlaybackCamera, simulate
from skingate.sim.camera import Ov7670
from skingate.sim.serial import SerialPort

SMALL = CameraOptions(size=(40, 30))
MODEL = ["--model", "box", "--stage", "majority:3", "--stage", "regions:2"]
PIPELINE = skingate.load_model("box", stages=MODEL[3::2])


@pytest.fixture(scope="module")
def photos(pytestconfig):
    root = pytestconfig.rootpath
    return [skingate.read_rgb(root / "samples" / name) for name in ("hopper.jpg", "astronaut.jpg")]


@pytest.fixture
def small(photos):
    return [fitted(photo, SMALL.size) for photo in photos]


@pytest.fixture
def power_up():
    with ExitStack() as stack:

        def power_up(camera, pipeline=PIPELINE, options=SMALL, tunable=False):
            return stack.enter_context(simulate(pipeline, options, camera, 24.07, tunable))

        yield power_up


@pytest.fixture
def run(tmp_path, monkeypatch, capfd, small):
    """The command, with a small camera behind --port sim."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(live, "VGA_CAMERA", SMALL)
    for name, rgb in zip("ab", small, strict=True):
        Image.fromarray(rgb).save(f"{name}.png")
    return lambda *arguments: (main(["run", *arguments]), *capfd.readouterr())


@pytest.fixture
def plug_in(monkeypatch):
    """Have the command take a running board for a real one."""

    def plug_in(board):
        @contextmanager
        def connect(device, expected, baud):
            yield Host(board.port, expected, timeout=0.02)

        monkeypatch.setattr(live, "connect", connect)
        return board

    return plug_in


@pytest.fixture
def device(plug_in, power_up, small):
    return plug_in(power_up(Ov7670(small[:1], speedup=100)))


def golden(rgb, pipeline=PIPELINE, options=SMALL):
    return Run(with_finder(pipeline)).step(as_seen(fitted(rgb, options.size), options))


def regions(rgb, *how):
    found = sorted(golden(rgb, *how)["regions"])
    assert found
    return found


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_watch_prints_what_detect_writes(run, small):
    status, out, err = run("a.png", "b.png", "--port", "sim", "--watch", *MODEL)
    assert (status, err) == (0, "")
    quiet = {"overflows": 0, "malformed_frames": 0, "dropped_regions": 0, "dropped_frames": 0}
    for frame, (line, rgb) in enumerate(zip(lines(out), small, strict=True)):
        (found,) = skingate.detect_video([as_seen(rgb, SMALL)], PIPELINE, order="rgb")
        expected = json.loads(found.regions_line(frame)) | {"camera": "streaming"} | quiet
        for each in line, expected:
            each["regions"].sort(key=str)
        assert line == expected and line["regions"]


@pytest.mark.slow
def test_watch_prints_ids(run, small, monkeypatch):
    # A smaller camera's blanking is too short for the tracker.
    monkeypatch.setattr(live, "VGA_CAMERA", CameraOptions(size=(240, 180)))
    Image.fromarray(small[0]).save("b.png")
    _, out, _ = run("a.png", "b.png", "--port", "sim", "--watch", *MODEL, "--stage", "track")
    first, second = ([(r["id"], r["age"]) for r in line["regions"]] for line in lines(out))
    assert len(dict(first)) == len(first) > 1
    assert second == [(id, age + 1) for id, age in first]
    status, _, err = run("a.png", "--port", "sim", "--snapshot", *MODEL, "--stage", "track")
    assert status == 2 and "no room for snapshots" in err


def test_a_running_board_is_joined_at_any_moment(run, device, small):
    for pause in (700, 4_000, 531, 777):  # long enough, once, for unread reports to pile up
        device.port.advance(pause)
        status, out, _ = run("--port", "board", "--watch", "--frames", "2")
        assert (status, [line["frame"] for line in lines(out)]) == (0, [0, 1])
        assert {len(line["regions"]) for line in lines(out)} == {len(regions(small[0]))}


def test_a_start_in_mid_frame_and_a_short_line(power_up, small):
    camera = Ov7670(small[:1], speedup=100, start=0.5)
    frames = live.CameraBoard(power_up(camera).host).watch()
    first = next(frames)
    assert (sorted(first.regions), first.malformed_frames) == (regions(small[0]), 0)

    camera.damage.append(lambda rows: [*rows[:12], rows[12][:30], *rows[13:]])
    cut = small[0].copy()
    cut[12, 15:] = 0
    assert regions(cut) != regions(small[0])
    hit = next(seen for seen in islice(frames, 20) if seen.malformed_frames)
    after = next(frames)
    assert sorted(hit.regions) == regions(cut)
    assert (sorted(after.regions), after.malformed_frames) == (regions(small[0]), 1)
    assert not camera.violations


@pytest.mark.parametrize("fault", ["silent", "missing"])
def test_a_camera_that_stops_and_returns(power_up, small, fault):
    camera = Ov7670(small[:1], speedup=100)
    board, states = power_up(camera), []

    def lights():
        return {k: v[0] for k, v in board.rig.run(clocks=1, record=["red", "green"]).items()}

    def on_camera(state):
        states.append(state)
        if state == fault:
            assert lights() == {"red": 1, "green": 0}
            camera.stopped, camera.pictures = False, small[1:]
            camera.plug()

    board.port.advance(5_000)
    frames = live.CameraBoard(board.host).watch(on_camera)
    next(frames)
    camera.stopped = True
    if fault == "missing":
        camera.unplug()
    back = next(seen for seen in islice(frames, 20) if states[-1:] == ["streaming"])
    assert fault in states
    assert (sorted(back.regions), back.dropped_frames) == (regions(small[1]), 0)
    assert lights() == {"red": 0, "green": 1}


def test_an_overflow_is_counted_and_shown(small):
    with simulate(PIPELINE, SMALL, Ov7670(small[:1], speedup=100), core_mhz=6) as slow:
        slow.rig.run(0.011, record=[])
        shown = slow.rig.run(0.008, record=["red", "green"])
        port = SerialPort(slow, clocks_per_bit=32, baud=1_500_000)  # as slow as its clock
        seen = next(live.CameraBoard(Host(port)).watch())
    assert seen.overflows > 0 and seen.malformed_frames > 0
    assert not shown["red"].any() and set(shown["green"]) == {0, 1}


def test_damaged_packets_cost_no_frame(power_up, small):
    board = power_up(PlaybackCamera(small * 10, SMALL.size))
    read, reads = board.port.read, iter(range(10**9))
    board.port.read = lambda size: read(size)[next(reads) % 9 == 8 :]
    board.port.timeout = 0.002
    seen = list(live.CameraBoard(board.host, board).watch())
    assert [sorted(each.regions) for each in seen] == [regions(rgb) for rgb in small] * 10
    assert board.host.recoveries


@pytest.mark.slow
def test_a_slow_host_is_told_of_the_frames_it_lost(power_up, small):
    board = power_up(Ov7670(small[:1], speedup=100))
    frames = live.CameraBoard(board.host).watch()
    next(frames)
    board.port.advance(40_000)
    for count, seen in enumerate(islice(frames, 400), 1):
        assert (sorted(seen.regions), seen.frame) == (
            regions(small[0]),
            count + seen.dropped_frames,
        )
    assert seen.dropped_frames


def test_the_camera_is_reported_on_standard_error(run, device, monkeypatch):
    device.rig.camera.unplug()
    watch = live.CameraBoard.watch

    def plugging(board, on_camera):
        return watch(board, lambda state: (on_camera(state), device.rig.camera.plug()))

    monkeypatch.setattr(live.CameraBoard, "watch", plugging)
    status, out, err = run("--port", "board", "--watch", "--frames", "1")
    assert (status, len(lines(out))) == (0, 1)
    assert "is missing" in err.splitlines()[0] and err.endswith("the camera sends frames\n")


def test_watching_ends_quietly(run, device, monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    device.port.advance(5_000)
    with open(writer, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert run("--port", "board", "--watch") == (0, "", "")

    def interrupt(size):
        raise KeyboardInterrupt

    monkeypatch.setattr(device.port, "advance", interrupt)
    assert run("--port", "board", "--watch") == (0, "", "")


def test_a_snapshot_is_saved_and_equal(run, small):
    status, out, _ = run("a.png", "--port", "sim", "--json", "--snapshot", *MODEL)
    figures = json.loads(out)
    assert (status, figures["pixels"], figures["mismatches"]) == (0, 40 * 30, 0)
    assert figures["checked"] and figures["cycles"] and os.path.exists(figures["report"])
    (file,) = figures["files"]
    assert np.array_equal(Image.open(file["picture"]), as_seen(small[0], SMALL))
    assert np.array_equal(Image.open(file["hardware"]).convert("1"), golden(small[0])["skin"])


def test_a_snapshot_has_one_frames_pixels_and_mask(power_up, small):
    board = live.CameraBoard(power_up(Ov7670(small, speedup=100)).host)
    for _ in range(3):
        assert board.snapshot(PIPELINE).comparison.equal


def test_a_tunable_board_in_4_2_2_takes_the_given_model_and_keeps_it(run, power_up, plug_in, small):
    built, wanted = (
        skingate.load_model(rule=rule, stages=["regions:2"], input="ycbcr422")
        for rule in ("cr > 133 and cb < 127", "cr > 150 and cb < 120")
    )
    found = [sorted(Run(each).step(small[0])["regions"]) for each in (built, wanted)]
    assert found[0] != found[1] != []
    options = CameraOptions("yuv422", size=SMALL.size)
    board = plug_in(power_up(Ov7670(small[:1], speedup=100), built, options, tunable=True))
    board.port.advance(5_000)

    def seen(model):
        return sorted(next(live.watch(model, port="board")).regions)

    for pause in range(100, 400, 37):  # so that the change comes in every part of a frame
        assert [seen(built), seen(wanted)] == found
        board.port.advance(pause)
    assert seen(None) == found[1]
    common = "--port", "board", "--stage", "regions:2", "--input", "ycbcr422", "--rule"
    assert run("--tune", *common, built.about)[0] == 0 and seen(None) == found[0]
    status, out, _ = run("--snapshot", "--json", *common, wanted.about)
    assert (status, json.loads(out)["pixels"]) == (0, 40 * 30)


def test_a_wrong_circuit_is_caught(run, device, monkeypatch):
    other = ["--model", "box", "--stage", "erode:3"]
    status, _, err = run("--port", "board", "--snapshot", *other)
    assert status == 2 and "build and program it again" in err
    monkeypatch.setattr(wire, "circuit_for", lambda *_: (PIPELINE.fingerprint, []))
    status, out, _ = run("--port", "board", "--snapshot", *other)
    assert status == 1 and "DIFFER" in out
    status, out, _ = run("--port", "board", "--snapshot", "--stage", "adapt")
    assert status == 0 and "NOT CHECKED" in out and "equals" not in out


def test_refusals(run, device, small):
    for *arguments, reason in (
        ("--port", "sim", "--watch", "needs a picture"),
        ("a.png", "--port", "board", "--watch", "only sim"),
        ("--port", "board", "--watch", "--json", "leave --json out"),
        ("a.png", "--port", "board", "--frames", "2", "is for --watch"),
        ("--port", "board", "--snapshot", "1,0", *MODEL, "not at 1,0"),
        ("--port", "board", "--snapshot", "a.png", "give a corner"),
        ("--port", "board", "--tune", *MODEL, "is not tunable"),
    ):
        status, _, err = run(*arguments)
        assert status == 2 and reason in err
    with pytest.raises(LinkError, match="use --watch"):
        device.host.process(small[0])
    with pytest.raises(LinkError, match="--design camera"):
        live.CameraBoard(SimpleNamespace(identity=wire.Identity("box", "", "mask", 2, 4)))
    device.rig.camera.unplug()
    assert "the camera is missing" in run("--port", "board", "--snapshot", *MODEL)[2]


@pytest.mark.parametrize(
    ("stages", "reach"),
    [([], 0), (["smooth:5", "open:3", "regions", "overlay"], 4), (["texture", "grow:2"], 9)],
)
def test_a_crop_is_checked_exactly_where_it_is_complete(photos, stages, reach):
    pipeline, rgb = skingate.load_model(stages=stages), fitted(photos[0], (120, 90))
    mask = pipeline.mask(rgb)
    assert crops.reach(pipeline) == reach
    for x, y, sides in (40, 20, (2, 2)), (0, 20, (1, 2)), (70, 50, (1, 1)):
        part = np.s_[y : y + 40, x : x + 50]
        check = partial(crops.check, pipeline, size=(120, 90))
        right, wrong = (check(crops.Snapshot((x, y), rgb[part], m[part])) for m in (mask, ~mask))
        assert right.comparison.equal
        assert wrong.comparison.mismatches == (50 - sides[0] * reach) * (40 - sides[1] * reach)
        assert right.pixels == wrong.comparison.mismatches


@pytest.mark.parametrize(("model", "stages"), [("box", ["gray-world"]), ("context-small", [])])
def test_some_models_have_no_reach(model, stages):
    assert crops.reach(skingate.load_model(model, stages=stages)) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("format", "stages", "at", "pixels"),
    [
        ("rgb565", [], (384, 288), 256 * 192),
        ("rgb565", ["open:3", "bbox"], (0, 0), 254 * 190),
        ("yuv422", ["smooth:3"], (202, 33), 254 * 190),
    ],
)
def test_at_full_size(power_up, photos, format, stages, at, pixels):
    pipeline, options = skingate.load_model(stages=stages), CameraOptions(format)
    simulation = power_up(PlaybackCamera(photos, options.size), pipeline, options)
    board = live.CameraBoard(simulation.host, simulation)
    for seen, photo in zip(board.watch(), photos, strict=True):
        fields = board.identity.record_fields
        assert sorted(seen.regions) == [each[:fields] for each in regions(photo, pipeline, options)]
        assert (seen.overflows, seen.malformed_frames, seen.dropped_regions) == (0, 0, 0)
    taken = board.snapshot(pipeline, at)
    whole = as_seen(fitted(photos[1], options.size), options)
    assert np.array_equal(taken.rgb, whole[at[1] :, at[0] :][:192, :256])
    assert (taken.pixels, taken.comparison.mismatches) == (pixels, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stages", "format"),
    [(["open:3"], "rgb565"), ([], "yuv422"), (["regions:256", "track"], "rgb565")],
)
def test_the_fuller_designs_that_the_docs_promise_fit(tmp_path, stages, format):
    model, choices = skingate.load_model(stages=stages), {"camera_format": format}
    built = skingate.build(model, board="icebreaker", design="camera", out=tmp_path, **choices)
    assert built.timing_met


@pytest.mark.slow
def test_it_builds_for_the_icebreaker(tmp_path):
    built = skingate.build(board="icebreaker", design="camera", out=tmp_path)
    assert built.timing_met and built.bitstream.exists()
    rates = {name: clock["clock_mhz"] for name, clock in built.clocks.items()}
    assert rates == {"sync": 48, "core": 24, "camera": 25}
    assert {"clock_mhz": built.clock_mhz, "fmax_mhz": built.fmax_mhz} == built.clocks["core"]
    assert built.fmax_mhz < built.clocks["sync"]["fmax_mhz"] != built.clocks["camera"]["fmax_mhz"]
    assert built.fingerprint == skingate.load_model(stages=["regions:256"]).fingerprint
