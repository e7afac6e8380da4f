"""The fast software path gives exactly what golden does."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skingate
from skingate.golden import Rule, Run, Table, all_colours
from skingate.golden.colour import CHANNELS
from skingate.golden.stages import STAGES
from skingate.golden.table import Axis
from skingate.models import shipped
from skingate.software.fast import FastRun
from skingate.software.rules import bounds_of

MODELS = [name for name in shipped() if not skingate.load_model(name).is_converter]


@pytest.mark.parametrize(
    "name",
    [
        *("ellipse", "bayes", "bayes-small", "box", "hsu", "kovac", "pitas"),
        *("3 <= h <= 20 and 48 <= s <= 200 and v > 80", "r > 95 and 40 < g < 200 and b > 20"),
    ],
)
def test_all_colours(name):
    model = skingate.load_model(name) if name in MODELS else skingate.load_model(rule=name)
    colours = all_colours()
    golden = model.score(colours)
    assert np.array_equal(skingate.score(colours, model, order="rgb"), golden)
    bgr = colours[..., ::-1].copy()
    assert np.array_equal(skingate.detect(bgr, model, order="bgr"), golden >= model.threshold)


@pytest.mark.parametrize("options", [{}, {"standard": "bt709"}, {"input": "rgb565"}])
@pytest.mark.parametrize("name", MODELS)
def test_every_shipped_model(rgb, name, options):
    model = skingate.load_model(name, **options)
    for frame in (rgb, rgb[::-1, ::-2], np.rot90(rgb), rgb[:1, :1], np.asfortranarray(rgb)):
        assert np.array_equal(skingate.detect(frame, model, order="rgb"), model.mask(frame))


@pytest.mark.parametrize("name", ["clean", "context-small"])
def test_a_frame_of_several_strips(rgb, name):
    model = skingate.load_model(name)
    frame = np.resize(rgb, (701, 803, 3))
    assert np.array_equal(skingate.score(frame, model, order="rgb"), model.score(frame))


@pytest.mark.parametrize("channels", [("r", "g", "b"), ("h", "s"), ("cr", "v", "y")])
def test_tables_on_any_axes(channels):
    random = np.random.default_rng(0)
    axes = tuple(Axis(channel, 16, 8, 20 * at) for at, channel in enumerate(channels))
    model = skingate.golden.Pipeline(Table(axes, 8, random.bytes(16 ** len(axes))))
    frame = random.integers(0, 256, (99, 101, 3), np.uint8)
    assert np.array_equal(skingate.score(frame, model, order="rgb"), model.score(frame))


@pytest.mark.parametrize("name", ["ellipse", "bayes"])
@pytest.mark.parametrize("stage", STAGES)
def test_every_stage_over_several_frames(rgb, name, stage, monkeypatch):
    monkeypatch.setattr("skingate.software.fast._STRIP", 70)  # so that windows reach across strips
    model = skingate.load_model(
        name, stages=["regions"] * (stage in ("overlay", "track")) + [stage]
    )
    fast, golden = FastRun(model), Run(model)
    for frame in (rgb, rgb // 2, rgb[::-1], rgb):
        found, expected = fast.step(frame), golden.step(frame)
        for field in expected:
            assert np.array_equal(found[field], expected[field]), field


@pytest.mark.parametrize(
    ("rule", "bounds"),
    [
        ("77 <= cb <= 127 and 133 <= cr <= 173", ("ycrcb", (0, 133, 77), (255, 173, 127))),
        ("h < 20.5 and not s < 48 and 2 * s < 400", ("hsv", (0, 48, 0), (20, 199, 255))),
        ("abs(g - 100) < 3", ("bgr", (0, 98, 0), (255, 102, 255))),
        ("h < 10 or h > 170", None),
        ("r > 300", None),
        ("r > 3 and cb > 3", None),
        ("r > g", None),
        ("1 > 0", None),
    ],
)
def test_only_plain_bounds_go_to_in_range(rule, bounds):
    assert bounds_of(Rule(rule)) == bounds


TERMS = st.builds(
    "{} {} {}".format,
    st.sampled_from([*CHANNELS, "r - g", "2 * s", "255 / v", "abs(cb - 100)"]),
    st.sampled_from(["<", "<=", ">", ">=", "!="]),
    st.sampled_from(["-1", "0", "20", "100.5", "128", "255", "256"]),
)


@given(st.lists(TERMS, min_size=1, max_size=3), st.sampled_from([" and ", " or "]))
def test_any_rule_on_colours_both_new_and_met_before(terms, joint):
    model = skingate.load_model(rule=joint.join(terms))
    frame = np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8)
    frame[0, :2] = [[0], [255]]
    for rgb in frame[:20], frame, frame[::-1, ::2]:
        assert np.array_equal(skingate.score(rgb, model, order="rgb"), model.score(rgb))
        bgr = rgb[..., ::-1].copy()
        assert np.array_equal(skingate.detect(bgr, model, order="bgr"), model.mask(rgb))


@pytest.mark.parametrize("rule", ["r > 99", "s > 99", "r > g"])
def test_frames_so_small_that_opencv_might_take_them_for_scalars(rgb, rule):
    model = skingate.load_model(rule=rule, stages=["close:3"])
    for height, width in np.ndindex(5, 5):
        frame = rgb[: height + 1, : width + 1]
        assert np.array_equal(skingate.detect(frame, model, order="rgb"), model.mask(frame))
