import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import skingate
from skingate.cli import main
from skingate.golden import Axis
from skingate.learn.balance import balanced
from skingate.learn.counting import count_colours
from skingate.learn.counts import ColourCounts
from skingate.learn.datasets import open_dataset

TONE = np.array([200, 150, 120])


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr("skingate.learn.counting._SAMPLES", 200_000)
    monkeypatch.setattr("skingate.learn.counting._PIECE", 100_000)
    monkeypatch.setattr("skingate.labelled.training._TABULATED_COLOURS", 200_000)


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """Noise, whose left half is one tone of skin."""
    folder, random = tmp_path_factory.mktemp("set"), np.random.default_rng(0)
    for name in ("images", "masks"):
        (folder / name).mkdir()
    for index in range(3):
        rgb = random.integers(0, 256, (60, 80, 3))
        rgb[:, :40] = TONE + random.normal(0, 4, (60, 40, 3)) + random.normal(0, 8, (60, 40, 1))
        Image.fromarray(rgb.astype(np.uint8)).save(folder / f"images/{index}.png")
        Image.fromarray(np.tile(np.arange(80) < 40, (60, 1))).save(folder / f"masks/{index}.png")
    return folder


def found(model, *colours):
    return model.mask(np.array(colours, np.uint8)).tolist()


def test_every_pixel_is_counted_once(photos):
    counts = count_colours(open_dataset(photos), balance=False)
    pixels = np.array([skingate.read_rgb(each) for each in (photos / "images").iterdir()])
    colours, times = np.unique(pixels[:, :, :40].reshape(-1, 3), axis=0, return_counts=True)
    assert np.array_equal(counts.colours[counts.skin > 0], colours)
    assert np.array_equal(counts.skin[counts.skin > 0], times)
    assert counts.other.sum() == 3 * 60 * 40


def test_dim_light_is_learnt_unless_that_is_turned_off(photos):
    colours = TONE, TONE // 2, (0, 0, 255), (128, 128, 128)
    assert found(skingate.train("bayes", photos).model, *colours) == [1, 1, 0, 0]
    assert found(skingate.train("bayes", photos, vary=False).model, *colours) == [1, 0, 0, 0]


def test_a_group_that_would_be_missed_weighs_more():
    colours = np.array([[60, 50, 45], [220, 170, 140], [0, 0, 255]], np.uint8)
    groups = np.array([[10, 0, 0], [0, 0, 0], [0, 0, 0], [0, 100, 0]])
    counts = balanced(colours, groups, np.array([25, 5, 500], np.float32))
    assert counts.skin[0] > 20
    assert counts.skin.sum() == pytest.approx(110)


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_thinning_keeps_the_weights_and_the_best_cut_is_best(seed):
    random = np.random.default_rng(seed)
    colours = random.integers(0, 256, (20_000, 3), np.uint8)
    counts = ColourCounts(colours, *random.pareto(2, (2, 20_000)))
    thin = counts.thinned(4000, random)
    assert len(thin.colours) <= 4000
    assert thin.skin.sum() == pytest.approx(counts.skin.sum(), rel=0.1)
    scores = thin.colours[:, 0] // 16 + (thin.skin > thin.other) * 3
    assert thin.best_cut(scores)[1] == pytest.approx(max(thin.f1(scores >= t) for t in range(19)))


@pytest.mark.parametrize("memory", [100, 5000, 1 << 20])
def test_a_table_keeps_to_its_budget(memory, photos):
    table = skingate.train("bayes", photos, memory=memory).model.engine
    assert table.memory_bits <= memory
    assert table.memory_bits > memory / 2 or all(axis.step == 1 for axis in table.axes)


def test_a_histogram_on_the_tables_own_bins_loses_nothing(photos):
    trained = skingate.train("bayes", photos, space="rgb", bins=16, score_bits=2)
    assert trained.model.engine.axes == tuple(Axis(name, 16, 16) for name in "rgb")
    assert trained.quantisation_cost == pytest.approx(0, abs=1e-6)


def test_any_function_of_colour(photos, noise):
    def redness(rgb):
        return rgb[:, 0] - 0.5 * rgb[:, 1] - 0.5 * rgb[:, 2]

    rgb = noise(100, 100)
    wanted = redness(rgb.reshape(-1, 3)).reshape(100, 100) >= 40
    assert (skingate.tabulate(redness, 40, index="rgb").mask(rgb) == wanted).mean() > 0.98
    trained = skingate.train(lambda rgb: -abs(rgb - TONE).sum(axis=1), photos, vary=False)
    assert trained.f1 > 0.98
    with pytest.raises(skingate.InputError, match="N finite numbers"):
        skingate.tabulate(lambda rgb: rgb)


@pytest.mark.parametrize("method", ["bayes", "ellipse", "box"])
def test_a_trained_file_is_seeded_and_goes_to_hardware(method, photos, tmp_path, capsys):
    first, again = tmp_path / "a.toml", tmp_path / "b.toml"
    for path in (first, again):
        assert main(["train", method, str(photos), "--out", str(path), "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["f1_train"] > 0.9
    assert first.read_bytes() == again.read_bytes()
    comparison = skingate.compare(photos / "images/0.png", first)
    assert comparison.equal and comparison.hardware[:, :40].mean() > 0.9


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("box --memory 8k", "gives no table"),
        ("bays", "unknown method"),
        ("ellipse --space lab", "takes no space"),
        ("bayes --space labb", "labb"),
        ("bayes --bins 12", "power of two"),
        ("bayes --bins 64 --memory 1k", "budget"),
        ("bayes --score-bits 9", "1 to 8"),
        ("bayes --dimmed 2", "0 to 1"),
        ("fusion", "needs members"),
        ("bayes --out .", "is a folder"),
        ("bayes --out images/0.png", "not written by skingate"),
    ],
)
def test_bad_options_get_one_line(line, cause, photos, monkeypatch, capsys):
    monkeypatch.chdir(photos)
    method, *options = line.split()
    assert main(["train", method, ".", *options]) == 2
    assert cause in capsys.readouterr().err
