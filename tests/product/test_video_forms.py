"""Videos as phones, browsers and recorders write them."""

import json
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from PIL import Image

import skingate

OUTPUTS = ("mask.mkv", "overlay.mp4", "panels.mp4")
TONES = [(255, 219, 172), (224, 172, 140), (198, 134, 66), (141, 85, 36), (40, 90, 200)]
BT709_TO_BT2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]


def save(name, frames, codec="h264", times=None, matrix=None, form="yuv420p", **settings):
    """`times` are in milliseconds, and `settings` are the encoder's."""
    with av.open(name, "w") as container:
        stream = container.add_stream(codec, 25)
        encoder = stream.codec_context
        encoder.pix_fmt, (encoder.height, encoder.width) = form, frames[0].shape[:2]
        if times:
            stream.time_base = encoder.time_base = Fraction(1, 1000)
        for key, value in settings.items():
            setattr(encoder, key, value)
        if matrix:
            stream.set_display_matrix(matrix)
        colours = {f"dst_{k}": settings[k] for k in ("colorspace", "color_range") if k in settings}
        for number, rgb in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(rgb, "rgb24" if rgb.itemsize == 1 else "rgb48le")
            frame = frame.reformat(format=form, **colours)
            frame.pts = times[number] if times else number
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return Path(name)


def read(name):
    return [found.rgb for found in skingate.detect_video(name)]


def times_in(name):
    with av.open(name) as container:
        return [frame.time for frame in container.decode(video=0)]


@pytest.fixture
def patches():
    return np.array([TONES], np.uint8).repeat(16, 0).repeat(16, 1)


def hlg(light):
    scene = light * 0.265  # BT.2408 puts white at 75 % of the signal
    curved = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), curved)


def pq(light):
    power = (light * 203 / 10_000) ** 0.1593017578125  # and at 203 nits
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


@pytest.mark.parametrize(("curve", "code"), [(hlg, 18), (pq, 16)])
def test_hdr_is_mapped_to_sdr(here, patches, curve, code):
    light = (patches / 255) ** (2 if curve is hlg else 2.4) @ np.transpose(BT709_TO_BT2020)
    signal = (curve(light) * 65535).astype(np.uint16)
    tags = {"color_trc": code, "color_primaries": 9, "colorspace": 9, "color_range": 1}
    (shown,) = read(save("hdr.mkv", [signal], "ffv1", form="yuv420p10le", **tags))
    centres = np.s_[8, 8::16]
    expected = skingate.detect(patches, order="rgb")[centres]
    assert np.array_equal(skingate.detect(shown, order="rgb")[centres], expected)
    assert np.abs(shown.astype(int) - patches)[centres].mean() < 12
    assert np.abs((signal >> 8).astype(int) - patches)[centres].mean() > 20


@pytest.mark.parametrize("colorspace", [1, 5], ids=["bt709", "bt601"])
@pytest.mark.parametrize("color_range", [1, 2], ids=["studio", "full"])
def test_the_stated_matrix_and_range_are_used(here, patches, colorspace, color_range):
    name = save("a.mkv", [patches] * 2, "ffv1", colorspace=colorspace, color_range=color_range)
    assert np.abs(np.array(read(name), int) - patches)[:, 8, 8::16].max() <= 3


@pytest.mark.parametrize(
    ("a", "b", "c", "d"),
    [each for u in (1, -1) for v in (1, -1) for each in ((u, 0, 0, v), (0, u, v, 0))],
)
def test_all_eight_orientations(here, rgb, a, b, c, d):
    matrix = [a << 16, b << 16, 0, c << 16, d << 16, 0, 0, 0, 1 << 30]
    (shown,) = read(save("a.mov", [rgb], "png", matrix=matrix, form="rgb24"))
    y, x = np.mgrid[: rgb.shape[0], : rgb.shape[1]]
    across, down = a * x + c * y, b * x + d * y
    assert np.array_equal(shown[down - down.min(), across - across.min()], rgb)


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "h264"), ("a.webm", "vp8")])
def test_each_frame_keeps_its_time(cli, frames, name, codec):
    times = [0, 33, 67, 900, 1400, 3000]
    assert cli("detect", save(name, frames, codec, times), "--stage", "bbox").status == 0
    seconds = pytest.approx([each / 1000 for each in times], abs=1e-6)
    assert [times_in(f"out/a.{each}") for each in OUTPUTS] == [seconds] * 3
    lines = Path("out/a.regions.jsonl").read_text().splitlines()
    assert [json.loads(line)["time"] for line in lines] == seconds
    assert [found.time for found in skingate.detect_video(name)] == seconds


def test_a_browsers_recording_states_no_rate(cli, frames):
    whole = save("a.webm", frames, "vp8", [0, 90, 210, 290, 410, 500]).read_bytes()
    stated = whole.index(b"\x23\xe3\x83\x84")  # DefaultDuration, which becomes a Void
    Path("a.webm").write_bytes(whole[:stated] + b"\xec\x86" + whole[stated + 2 :])
    assert cli("detect", "a.webm", "--json").json["files"][0]["fps"] == 10
    assert times_in("out/a.overlay.mp4")[-1] == 0.5


def test_fps_times_the_frames_anew(cli, frames):
    cli("detect", save("a.mp4", frames[:3], times=[0, 40, 900]), "--fps", 10)
    assert times_in("out/a.overlay.mp4") == times_in("out/a.mask.mkv") == [0, 0.1, 0.2]


def test_a_broadcasts_clock_starts_at_zero_and_runs_on_past_a_join(here, frames):
    whole = save("a.ts", frames[:3], times=[50_000, 50_040, 50_080], max_b_frames=0).read_bytes()
    Path("a.ts").write_bytes(whole * 2)
    times = [found.time for found in skingate.detect_video("a.ts")]
    assert times == pytest.approx(np.arange(6) * 0.04)


def test_anamorphic_video_keeps_its_shape(cli, frames):
    cli("detect", save("a.mp4", frames, sample_aspect_ratio=Fraction(4, 3)))
    for name in OUTPUTS:
        with av.open(f"out/a.{name}") as container:
            assert container.streams.video[0].sample_aspect_ratio == Fraction(4, 3)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.y4m", "rawvideo"), ("a.avi", "mpeg4"), ("a.ts", "h264"), ("a.h264", "h264")],
)
def test_a_file_that_states_no_length_cannot_end_inside_a_frame(cli, noise, name, codec):
    whole = save(name, [noise(96, 96, seed) for seed in range(20)], codec).read_bytes()
    assert cli("detect", name, "--json").json["files"][0]["frames"] == 20
    Path(name).write_bytes(whole[: int(0.575 * len(whole))])
    ran = cli("detect", name)
    assert (ran.status, ran.err.count("\n"), "cut off" in ran.err) == (2, 1, True)


def test_a_grey_video_is_named(cli, frames):
    grey = [cv2.cvtColor(frame[..., 1], cv2.COLOR_GRAY2RGB) for frame in frames]
    ran = cli("detect", save("grey.mkv", grey), save("title.mkv", grey + frames))
    assert ran.err == "skingate: grey.mkv: it is grey, and skin is found by its colour\n"


def test_a_phones_folder_is_read_or_named_in_full(cli, photo, frames):
    photo("in/a.jpg"), Image.fromarray(frames[0]).save("in/b.avif")
    save("in/c.ts", frames[:1]), save("in/d.h264", frames)
    Path("in/e.HEIC").write_bytes(b"\0\0\0\x18ftypheic"), Path("in/e.AAE").write_text("<plist/>")
    ran = cli("detect", "in", "--json")
    assert [Path(file["input"]).stem for file in ran.json["files"]] == list("abcd")
    assert (ran.status, ran.json["skipped"]) == (2, ["in/e.AAE"])
    assert ran.err == "skingate: in/e.HEIC: HEIC pictures cannot be read: save it as PNG or JPEG\n"
    assert cli("detect", "in/e.HEIC").err == ran.err
    assert "Skipped 1 other file: in/e.AAE\n" in cli("detect", "in").out
