"""Stages on DE, HSYNC and VSYNC. The first tests draw their own rasters, apart from the bench's."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skingate import InputError, load_model
from skingate.golden import Run
from skingate.golden.stages import STAGES
from skingate.hdl import Options, top_level
from skingate.hdl.timing import Scan, Timing
from skingate.sim import Bench, Compiled

slow = pytest.mark.slow
WIDE = 48, 9  # longer than the latency, so that counters delay VSYNC
PAUSE = 200  # the most clocks between two modes


def model(stages):
    return load_model(rule="r > 100", stages=stages.split())


@dataclass(frozen=True)
class Mode:
    """A sync is a start and a length in clocks, from the first blank clock of a line or frame."""

    width: int
    height: int
    blank_clocks: int = 12
    blank_lines: int = 3
    hsync: tuple = (2, 3)
    vsync: tuple = (5, 40)
    active_low: bool = False

    @property
    def line(self):
        return self.width + self.blank_clocks

    @property
    def frame(self):
        return self.line * (self.height + self.blank_lines)

    def pins(self, rgb, frames):
        """Each frame starts with its blanking, just after the last pixel of the one before."""
        clock = np.arange(frames * self.frame) % self.frame
        y, x = np.divmod(clock + self.width, self.line)
        de = (x < self.width) & (y > self.blank_lines)
        syncs = {"hsync": (clock % self.line, self.hsync), "vsync": (clock, self.vsync)}
        pins = {"i_de": de, "i_r": np.full(len(de), 255)}
        for name, (at, (start, length)) in syncs.items():
            pins[f"i_{name}"] = ((start <= at) & (at < start + length)) ^ self.active_low
        pins["i_r"][de] = np.tile(rgb[: self.height, : self.width, 0].ravel(), frames)
        return pins


@st.composite
def modes(draw, size):
    width, height = size or (draw(st.integers(1, WIDE[0])), draw(st.integers(2, WIDE[1])))
    clocks, lines = draw(st.integers(4, 30)), draw(st.integers(0, 6))
    pulses = []
    for room in (clocks, clocks + lines * (width + clocks)):
        start = draw(st.integers(0, room - 1))
        pulses.append((start, draw(st.integers(1, room - start))))
    return Mode(width, height, clocks, lines, *pulses, draw(st.booleans()))


def assert_follows(circuit, pipeline, mode, rgb, start=0):
    """From the third frame on, all that comes out is the input, a constant time later.

    VSYNC is timed by the last line that was measured. That may be a pause longer than these frames.
    """
    frames = 8 + PAUSE // mode.frame
    pins = mode.pins(rgb, frames)
    seen = circuit.run({port: column[start:] for port, column in pins.items()})
    chain = circuit.design.component
    late = chain.lines * mode.line + chain.latency - start
    pins["i_skin"] = np.zeros_like(pins["i_de"])
    mask = pipeline.mask(rgb[: mode.height, : mode.width])
    pins["i_skin"][pins["i_de"]] = np.tile(mask.ravel(), frames)
    for name in ("de", "hsync", "vsync", "skin"):
        since = 2 * mode.frame + (mode.frame + PAUSE) * (name == "vsync")
        shown = seen[f"o_{name}"][since + late :]
        assert len(shown) > mode.frame
        assert np.array_equal(shown, pins[f"i_{name}"][since:][: len(shown)]), name
    return seen


@pytest.mark.parametrize("sizing", ["size", "max_size"])
@pytest.mark.parametrize("stages", ["bbox", "open:3 bbox"])
def test_any_steady_raster_from_any_start(stages, sizing, noise):
    pipeline, rgb = model(stages), noise(*WIDE[::-1])
    design = top_level(pipeline, Options("video", **{sizing: WIDE}))

    @settings(max_examples=100)
    @given(modes(WIDE if sizing == "size" else None), st.floats(0, 1))
    def run(mode, share):
        mode = replace(mode, height=max(mode.height, 4))  # the last frames lie beyond the latency
        with Compiled(design) as circuit:
            seen = assert_follows(circuit, pipeline, mode, rgb, int(share * (mode.frame - 1)))
        assert not seen["o_overrun"].any()

    run()


@pytest.mark.parametrize("sizing", ["size", "max_size"])
def test_a_change_of_mode_or_a_pulled_cable_needs_no_reset(sizing, noise):
    pipeline, rgb = model("majority:5 bbox"), noise(*WIDE[::-1])
    design = top_level(pipeline, Options("video", **{sizing: WIDE}))
    any_size = modes(None)

    @settings(max_examples=100)
    @given(any_size, modes(WIDE) if sizing == "size" else any_size, st.data())
    def run(before, after, data):
        after = replace(after, height=max(after.height, 4))
        cut, silence = data.draw(st.integers(1, 3 * before.frame)), data.draw(st.integers(1, PAUSE))
        with Compiled(design) as circuit:
            circuit.run({port: column[:cut] for port, column in before.pins(rgb, 3).items()})
            circuit.run({"i_de": np.full(silence, data.draw(st.integers(0, 1)))})
            start = data.draw(st.integers(0, after.frame - 1))
            assert not assert_follows(circuit, pipeline, after, rgb, start)["o_overrun"][-1]

    run()


@pytest.mark.parametrize(
    ("stages", "lacking"),
    [("erode:3", "line"), ("regions", "line"), ("gray-world erode:3", "frame")],
)
def test_overrun_stays_high_just_while_the_blanking_is_too_short(stages, lacking, noise):
    pipeline, rgb = model(stages), noise(*WIDE[::-1])
    design = top_level(pipeline, Options("video", size=WIDE))
    blanking = design.component.blanking
    if lacking == "line":
        enough = Mode(*WIDE, blanking.idle_after_line(WIDE[0]), 5, (0, 1))
    else:
        enough = Mode(*WIDE, blanking.timed_gap(WIDE[0]), 0, vsync=(2, 3))
    with Compiled(design) as circuit:
        assert not circuit.run(enough.pins(rgb, 4))["o_overrun"].any()
        short = replace(enough, blank_clocks=enough.blank_clocks - 1)
        assert circuit.run(short.pins(rgb, 6))["o_overrun"][2 * short.frame :].all()
        assert not circuit.run(enough.pins(rgb, 5))["o_overrun"][3 * enough.frame :].any()


@pytest.mark.parametrize("sizing", ["size", "max_size"])
@pytest.mark.parametrize("size", [(49, 9), (48, 10)])
def test_so_it_does_for_too_large_a_frame(sizing, size, noise):
    mode = Mode(*size)
    with Compiled(top_level(model("erode:3"), Options("video", **{sizing: WIDE}))) as circuit:
        assert circuit.run(mode.pins(noise(10, 49), 6))["o_overrun"][2 * mode.frame :].all()


@pytest.mark.parametrize("blank_clocks", [4, 8])
def test_no_start_in_a_line_costs_the_next_frame(blank_clocks, noise):
    """A part of a line is measured as the period, and may divide the width."""
    design = top_level(model("bbox"), Options("video", size=WIDE))
    mode, rgb = Mode(*WIDE, blank_clocks, hsync=(0, 1)), noise(*WIDE[::-1])
    for start in range(5 * mode.line, 6 * mode.line):
        with Compiled(design) as circuit:
            seen = circuit.run({port: each[start:] for port, each in mode.pins(rgb, 3).items()})
        assert not seen["o_overrun"].any()
        assert seen["o_de"][mode.frame - start :][: mode.frame + 20].sum() >= rgb.size // 3


def test_vertical_blanking_need_not_be_whole_lines(noise):
    pipeline, rgb, mode = model("open:3"), noise(*WIDE[::-1]), Mode(*WIDE, blank_lines=4)
    pins = {k: np.tile(np.delete(v, range(200, 217)), 4) for k, v in mode.pins(rgb, 1).items()}
    with Compiled(top_level(pipeline, Options("video", size=WIDE))) as circuit:
        seen = circuit.run(pins)
    masks = seen["o_skin"][seen["o_de"] == 1][: 3 * rgb.size // 3]
    assert np.array_equal(masks, np.tile(pipeline.mask(rgb).ravel(), 3))


def skinlike(blotches, height, width, count):
    return [blotches(height, width, n) // 2 + np.uint8([100, 50, 30]) for n in range(count)]


@pytest.mark.parametrize(
    ("stages", "output", "more"),
    [
        ("gray-world texture adapt ising:1 grow:1 regions overlay", "picture", {}),
        ("white-patch smooth:3", "score", {"lanes": 2}),
        ("pcnn:2:4 close:4:ellipse", "mask", {"lanes": 2}),
        ("erode close majority:5 dilate open bbox overlay", "picture", {"lanes": 4}),
        ("steady regions track tint blackout pixelate:3", "picture", {"control": "spi"}),
    ],
)
def test_every_stage_through_faults_and_changes_of_mode(stages, output, more, blotches):
    pipeline = load_model("bayes-small", stages=stages.split())
    with Bench(pipeline, Options("video", output, max_size=(40, 20), **more)) as bench:
        for width, height in [(40, 20), (40, 12), (40, 17), (4, 2), (24, 17)]:
            found = bench.send(*skinlike(blotches, height, width, 4))
            bench.send(*skinlike(blotches, height, width, 1))
            bench.pull_cable(width, height)
            bench.send(*skinlike(blotches, height, width, 3))
    assert bench.result.first_mismatch is None
    assert all(np.ptp(plane) for plane in found[-1].values())


def test_those_cases_have_every_stage():
    (cases,) = test_every_stage_through_faults_and_changes_of_mode.pytestmark
    tried = {word.split(":")[0] for case in cases.args[1] for word in case[0].split()}
    assert tried == {name for name, stage in STAGES.items() if not stage.software_only}


@pytest.mark.parametrize("port", ["de", "hsync", "vsync", "skin"])
def test_the_bench_sees_any_output_a_clock_late(port, noise, monkeypatch):
    run = Compiled.run

    def late(self, pins, beats=None):
        seen = run(self, pins, beats)
        return seen | {f"o_{port}": np.roll(seen[f"o_{port}"], 1)}

    monkeypatch.setattr(Compiled, "run", late)
    with Bench(model("open:3 bbox"), Options("video", size=WIDE), "compiled") as bench:
        bench.send(*[noise(*WIDE[::-1]) | 64] * 2)
    assert bench.result.first_mismatch.port == f"o_{port}"


@pytest.mark.parametrize(
    ("stages", "options", "reason"),
    [
        ("erode", {"size": (9, 1)}, "two lines"),
        ("erode", {"max_size": (9, 4), "lanes": 2}, "part of its last beat"),
        ("", {"timing": "1280x720p60", "lanes": 4}, "no whole number of beats"),
        ("regions", {"timing": Timing("a", Scan(9, 1, 1, 2), Scan(9, 9, 9, 9))}, "after a line"),
        ("adapt", {"timing": Timing("a", Scan(9, 9, 9, 9), Scan(9, 1, 1, 1))}, "after a frame"),
        ("erode", {"timing": Timing("a", Scan(9, 9, 9, 5000), Scan(9, 1, 1, 1))}, "may have 4,096"),
    ],
)
def test_video_that_cannot_be_followed_is_refused(stages, options, reason):
    with pytest.raises(InputError, match=reason):
        top_level(model(stages), Options("video", **options))


@slow
@pytest.mark.parametrize(
    ("name", "stages", "options"),
    [
        ("clean", "regions overlay", {"timing": "1280x720p60", "output": "picture"}),
        ("box", "open:5 bbox", {"timing": "3840x2160p60", "lanes": 4}),
    ],
)
def test_standard_modes_at_full_size(name, stages, options, blotches):
    pipeline, options = load_model(name, stages=stages.split()), Options("video", **options)
    frames = skinlike(blotches, *options.size[::-1], 2)
    with Bench(pipeline, options) as bench:
        bench.send(*frames)
    assert bench.result.first_mismatch is None
    assert Run(pipeline).step(frames[0])["regions"]
