"""The fast software path gives exactly what golden does."""

import numpy as np
import pytest

import skingate
from skingate.golden import Run, Table, all_colours
from skingate.golden.stages import STAGES
from skingate.golden.table import Axis
from skingate.models import shipped
from skingate.software.fast import FastRun

MODELS = [name for name in shipped() if not skingate.load_model(name).is_converter]


@pytest.mark.parametrize("name", ["ellipse", "bayes", "bayes-small", "box", "hsu"])
def test_all_colours(name):
    model, colours = skingate.load_model(name), all_colours()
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
