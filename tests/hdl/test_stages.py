"""The window generator and the frames around it, through morphology and smoothing."""

from itertools import product

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skingate
from skingate.golden import Axis, Pipeline, Run, Table
from skingate.hdl import Options, top_level
from skingate.sim import Bench, Compiled
from skingate.support.errors import InputError, ToolError
from skingate.support.tools import run_tool

_SHAPES = st.lists(st.tuples(st.integers(1, 12), st.integers(1, 40)), min_size=1, max_size=3)


def model(*stages):
    return skingate.load_model(rule="r > 100", stages=stages)


@given(st.integers(1, 20), st.integers(1, 20), st.sampled_from([3, 5, 9, 15]), st.integers(0, 255))
def test_golden_equals_opencv(height, width, size, level):
    rgb = np.random.default_rng(level).integers(0, 256, (height, width, 3), np.uint8)
    plain = skingate.load_model(rule=f"r > {level}")
    mask = plain.score(rgb)
    found = skingate.load_model(plain, stages=[f"majority:{size}"]).mask(rgb)
    assert np.array_equal(found, cv2.medianBlur(mask, size) > 0)
    score = skingate.load_model().score(rgb // 4 + np.uint8([150, 100, 80]))
    mean = cv2.blur(score.astype(float), (size, size), borderType=cv2.BORDER_REPLICATE)
    found = skingate.load_model(stages=[f"smooth:{size}"]).score(
        rgb // 4 + np.uint8([150, 100, 80])
    )
    assert np.array_equal(found, np.rint(mean))


@pytest.mark.parametrize("shape", ["rect", "ellipse"])
@pytest.mark.parametrize("size", range(2, 16))
def test_morphology_equals_opencv(size, shape):
    kernel = cv2.getStructuringElement(getattr(cv2, f"MORPH_{shape.upper()}"), (size, size))
    random = np.random.default_rng(size)
    for name, iterations in product(("erode", "dilate", "open", "close"), (1, 2, 3)):
        pipeline = model(f"{name}:{size}{':ellipse' * (shape == 'ellipse')}:{iterations}")
        assert pipeline == model(str(*pipeline.stages))
        for sides in (random.integers(1, 9, 2), (6 * size, 7 * size)):
            mask = random.random(sides) < 0.5 / (size * iterations) ** 2 + 1 / np.prod(sides)
            mask = np.uint8(255) * (mask ^ (name in ("erode", "open")))
            operation = getattr(cv2, f"MORPH_{name.upper()}")
            expected = cv2.morphologyEx(mask, operation, kernel, iterations=iterations) > 0
            rgb = np.dstack([mask] * 3)
            assert np.array_equal(pipeline.mask(rgb), expected)
            assert np.array_equal(skingate.detect(rgb, pipeline, order="rgb"), expected)


@pytest.mark.parametrize(
    ("stages", "interface", "output", "lanes"),
    [
        ("smooth:3 majority:5 erode:3", "bare", "picture", 1),
        ("smooth:3 majority:3 dilate:3", "stream", "picture", 1),
        ("smooth:5", "axis", "score", 4),
        ("majority:7 close:3", "bare", "mask", 2),
        ("majority:3 erode:2:2 dilate:4:ellipse", "stream", "mask", 2),
        pytest.param("smooth:15", "stream", "score", 8, marks=pytest.mark.slow),
    ],
)
def test_any_sizes_gaps_stalls_and_resets(stages, interface, output, lanes, noise):
    options = Options(interface, output, lanes, max_size=(40, 12))
    with Bench(model(*stages.split()), options) as bench:

        @settings(max_examples=120)
        @given(_SHAPES, st.integers(1, 3), st.booleans(), st.none() | st.integers(0, 300))
        def run(shapes, repeats, stalls, reset_after):
            bench.stalls = stalls
            frames = [noise(*s, bench.result.cycles + n) for s in shapes for n in range(repeats)]
            bench.send(*frames, reset_after=reset_after)
            assert bench.result.first_mismatch is None

        run()
        bench.send(noise(12, 40))
    assert bench.result.first_mismatch is None and bench.result.pixels > 10_000


@pytest.mark.parametrize("stage", ["dilate:2:ellipse", "dilate:6", "dilate:11:ellipse"])
def test_a_circuit_has_every_cell_of_its_kernel(stage, check):
    frames = np.zeros((3, 13, 13, 3), np.uint8)
    frames[range(3), (6, 0, 12), (6, 0, 12)] = 255
    check(model(stage), *frames, simulator="amaranth", size=(13, 13))


def test_pcnn_follows_a_tunable_threshold(blotches):
    ramp = Table((Axis("r", 8, 32), Axis("g", 4, 64)), 8, bytes(range(0, 256, 8)))
    pipeline, frame = skingate.load_model(Pipeline(ramp), stages=["pcnn:2:3"]), blotches(12, 40)
    with Bench(pipeline, Options("stream", size=(40, 12), tunable=True), stalls=True) as bench:
        for threshold in (128, 0, 37, 200, 255):
            bench.tune(skingate.load_model(pipeline, threshold=threshold))
            bench.send(frame, frame[::-1])
        with pytest.raises(InputError, match="cannot be tuned"):
            bench.tune(skingate.load_model(Pipeline(ramp), stages=["pcnn:2:4"]))
    assert bench.result.first_mismatch is None
    assert pipeline.mask(frame).sum() > pipeline.per_pixel.mask(frame).sum()


@pytest.mark.parametrize("simulator", ["amaranth", "cocotb"])
@pytest.mark.parametrize(("size", "interface"), [((1, 1), "bare"), ((9, 7), "stream")])
def test_a_fixed_size_in_other_simulators(simulator, size, interface, check, noise):
    frames = noise(*size[::-1]), noise(*size[::-1], 1)
    check(model("majority:3"), *frames, simulator=simulator, interface=interface, size=size)


@pytest.mark.parametrize("interface", ["bare", "stream"])
@pytest.mark.parametrize("width", [7, 8, 20])
def test_marks_are_held_only_where_lines_are_long_enough(interface, width, check, noise):
    frames = [noise(3, width, seed) for seed in range(12)]
    for stalls in (False, True):
        pipeline = model("open:3", "majority:5", "bbox")
        check(pipeline, *frames, stalls=stalls, interface=interface, size=(width, 3))


def test_back_to_back_frames_overlap_their_flush(noise):
    options = Options("stream", max_size=(640, 480))
    with Bench(model("smooth:9", "open:9"), options) as bench:
        bench.send(*[noise(480, 640)] * 3)
    assert bench.result.mismatches == 0
    assert bench.result.cycles < bench.result.pixels + 13 * 640 + 400  # one flush, not three


@pytest.mark.parametrize("interface", ["bare", "stream"])
def test_a_narrower_frame_does_not_catch_up_with_a_stage_that_works_between_frames(
    interface, noise
):
    with Bench(model("erode:5", "regions"), Options(interface, max_size=(64, 8))) as bench:
        bench.send(*(noise(4, width, width) | 64 for width in (64, 1, 64, 5, 30, 2, 2, 64, 64)))
    assert bench.result.first_mismatch is None


def beats(frame, first=True):
    """A frame's beats as (first, last, r), a line at a time."""
    lines = [[(0, x == len(line) - 1, r) for x, r in enumerate(line)] for line in frame[..., 0]]
    lines[0][0] = (first, *lines[0][0][1:])
    return lines


FAULTS = {
    "short line": lambda lines: [*lines[:2], lines[2][4:], *lines[3:]],
    "long line": lambda lines: [*lines[:2], lines[2][:3] + lines[2], *lines[3:]],
    "short frame": lambda lines: lines[:3],
    "cut in a line": lambda lines: [*lines[:3], lines[3][:2]],
    "long frame": lambda lines: lines + lines[1:3],
    "no start": lambda lines: [lines[0][1:], *lines[1:]],
}


@pytest.mark.parametrize("fault", FAULTS)
def test_frames_around_a_broken_one_are_right(fault, noise):
    pipeline, before, after = model("majority:5"), noise(6, 10, 1), noise(6, 10, 2)
    lines = beats(before) + FAULTS[fault](beats(noise(6, 10))) + beats(after)
    sent = dict(zip(("i_first", "i_last", "i_r"), np.concatenate(lines).T, strict=True))
    with Compiled(top_level(pipeline, Options("stream", size=(10, 6)))) as circuit:
        seen = circuit.run(dict.fromkeys(("i_valid", "o_ready"), np.ones(400)), sent)
    masks = seen["o_skin"][seen["o_valid"] == 1].reshape(-1, 6, 10)
    assert len(masks) == (2 if fault == "no start" else 3)
    assert np.array_equal(masks[[0, -1]], [pipeline.mask(before), pipeline.mask(after)])


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("stages", ["bbox", "majority:5 regions"])
def test_on_bare_too_if_the_stated_blanking_is_kept(fault, stages, noise):
    pipeline, before, after = model(*stages.split()), noise(6, 10, 1), noise(6, 10, 2)
    design = top_level(pipeline, Options(size=(10, 6)))
    blanking, valid = design.component.blanking, []
    frames = beats(before), FAULTS[fault](beats(noise(6, 10))), beats(after)
    for lines in frames:
        pauses = [blanking.idle_after_line(10)] * (len(lines) - 1) + [blanking.idle_after_frame(10)]
        for line, pause in zip(lines, pauses, strict=True):
            valid += [1] * len(line) + [0] * (pause + max(0, 10 - len(line)))  # a line's full time
    columns = np.concatenate([line for lines in frames for line in lines]).T
    sent = dict(zip(("i_first", "i_last", "i_r"), columns, strict=True))
    with Compiled(design) as circuit:
        seen = circuit.run({"i_valid": np.array(valid + [0] * 99)}, sent)
    shown = seen["o_valid"] == 1
    _, *masks = np.split(seen["o_skin"][shown], np.flatnonzero(seen["o_first"][shown]))
    assert np.array_equal(masks[0], pipeline.mask(before).ravel())
    assert np.array_equal(masks[-1], pipeline.mask(after).ravel())
    assert fault != "short frame" or not seen["o_overrun"].any()

    records = np.array([seen[f"r_{name}"] for name in ("x0", "y0", "x1", "y1", "last")]).T
    records = records[seen["r_valid"] == 1]
    *_, last, _ = np.split(records[:, :4], np.flatnonzero(records[:, 4]) + 1)
    boxes = [region[:4] for region in Run(pipeline).step(after)["regions"]]
    assert sorted(tuple(each) for each in last.tolist() if each[0] <= each[2]) == sorted(boxes)


@pytest.mark.parametrize("stages", ["", "open:3 regions"])
@pytest.mark.parametrize("sizing", ["size", "max_size"])
def test_tready_comes_straight_from_a_register(stages, sizing, tmp_path):
    design = top_level(model(*stages.split()), Options("axis", **{sizing: (64, 48)}))
    (tmp_path / "top.v").write_text(design.verilog())
    cone = "w:s_axis_tready %ci*:-$dff"  # all that drives it, short of flip-flops
    script = (
        f"read_verilog top.v; proc; opt_clean; select -assert-none {cone} t:* %i {cone} i:* %i %u"
    )
    run_tool("yosys", ["-q", "-p", script], tmp_path)
    with pytest.raises(ToolError):  # the same check does see logic where there is some
        run_tool("yosys", ["-q", "-p", script.replace("-$dff", "-$and")], tmp_path)


@pytest.mark.parametrize("missing", [0, 1])
@pytest.mark.parametrize("stages", ["majority:5", "regions", "gray-world erode:3"])
@pytest.mark.parametrize("sizing", ["size", "max_size"])
def test_bare_raises_overrun_if_its_idle_clocks_are_not_kept(stages, sizing, missing, noise):
    design = top_level(model(*stages.split()), Options(**{sizing: (10, 6)}))
    blanking = design.component.blanking
    lines = ([1] * 10 + [0] * blanking.idle_after_line(10)) * 5 + [1] * 10
    idle = blanking.idle_after_frame(10) - missing
    sent = dict(
        zip(("i_first", "i_last", "i_r"), np.concatenate(beats(noise(6, 10)) * 2).T, strict=True)
    )
    with Compiled(design) as circuit:
        sizes = (
            {"i_width": np.full(120, 10), "i_height": np.full(120, 6)} if sizing != "size" else {}
        )
        seen = circuit.run(
            {"i_valid": np.array(lines + [0] * idle + lines + [0] * 99)}, sent | sizes
        )
    assert seen["o_overrun"][-1] == missing and not seen["o_overrun"][: len(lines) + idle].any()


@pytest.mark.parametrize("interface", ["bare", "stream"])
def test_a_wrong_stage_is_caught(interface, noise):
    options = Options(interface, size=(9, 7))
    design = top_level(model("erode:3"), options)
    with Bench(model("dilate:3"), options, "amaranth", design=design) as bench:
        bench.send(noise(7, 9))
    assert bench.result.first_mismatch.port == "o_skin"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: model("majority:4"), "odd size"),
        (lambda: model("erode:16"), "2 to 15, not 16"),
        (lambda: model("open:3:0"), "1 to 16, not 0"),
        (lambda: model("erode:x"), r"erode\[:SIZE\]\[:ellipse\]"),
        (lambda: model("erose"), "unknown stage"),
        (lambda: model("open:3", "smooth:3"), "smooth:3 must come before open:3"),
        (lambda: model(*["erode"] * 17), "16 stages"),
        (lambda: skingate.load_model("ycbcr", stages=["erode"]), "converter"),
        (lambda: skingate.export(model("erode")), "--size"),
        (lambda: skingate.export(model("erode"), interface="video"), "--size"),
    ],
)
def test_refusals(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
