"""texture, grow and ising, written again with SciPy, and the model that `texture` serves."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage, sparse

from skingate.golden.stages import parse_stage
from skingate.models import save_model
from skingate.software.detector import load_model
from skingate.support.errors import InputError

SHAPES = [(1, 1), (1, 23), (19, 1), (2, 2), (37, 41)]
SKIN = (200, 150, 125)


def through(stage, threshold, **planes):
    planes = {name: plane.astype(np.uint8) for name, plane in planes.items()}
    for part in parse_stage(stage).parts(threshold):
        written = part.apply({name: planes[name] for name in part.reads}, {})
        assert all(written[name].dtype == np.uint8 for name in part.writes)
        assert all(int(written[name].max()) >> bits == 0 for name, bits in part.writes.items())
        planes |= written
    return planes


@pytest.mark.parametrize("spread", [6, 12, 256])
@pytest.mark.parametrize("shape", SHAPES)
def test_texture(shape, spread):
    random = np.random.default_rng(spread)
    y, score = random.integers(0, spread, shape), random.integers(0, 256, shape)
    laplacians = [abs(ndimage.correlate1d(y, [1, -2, 1], axis, mode="nearest")) for axis in (0, 1)]
    rough = np.minimum(np.max(laplacians, axis=0) // 4, 3)
    total = ndimage.correlate(rough, np.ones((11, 11), int), mode="nearest")
    expected = np.maximum(score - np.maximum(total - 96, 0) // 2, 0)
    np.testing.assert_array_equal(through("texture", 128, y=y, score=score)["score"], expected)


@pytest.mark.parametrize(("steps", "threshold"), [(1, 128), (3, 70), (16, 255), (2, 0)])
@pytest.mark.parametrize("shape", SHAPES)
def test_ising(shape, steps, threshold):
    prior = expected = np.random.default_rng(steps).integers(0, 256, shape)
    for _ in range(steps):
        around = ndimage.correlate(expected, [[1, 1, 1], [1, 0, 1], [1, 1, 1]], mode="nearest")
        expected = np.clip(prior + 2 * (around // 8 - threshold), 0, 255)
    found = through(f"ising:{steps}", threshold, score=prior)["score"]
    np.testing.assert_array_equal(found, expected)


def test_ising_turns_lone_pixels():
    dot = np.pad([[255]], 2)
    assert through("ising:1", 128, score=dot)["score"].max() < 128
    assert through("ising:1", 128, score=255 - dot)["score"].min() >= 128


@pytest.mark.parametrize("steps", [1, 2, 16])
@pytest.mark.parametrize("shape", SHAPES)
def test_grow_reaches_what_lies_so_many_steps_from_a_seed(shape, steps):
    random = np.random.default_rng(steps)
    score = random.integers(140, 206, shape)
    colours = {name: random.integers(0, n, shape) for name, n in (("y", 9), ("cb", 4), ("cr", 4))}
    seeds, maybe = score >= 201, score.ravel() >= 151
    points = np.stack([*np.indices(shape), *colours.values()]).reshape(5, -1)
    down, right, y, cb, cr = abs(points[:, :, None] - points[:, None, :])
    edges = (down + right == 1) & (y <= 6) & (cb <= 2) & (cr <= 2) & maybe
    distances = sparse.csgraph.dijkstra(edges, indices=np.flatnonzero(seeds), min_only=True)
    found = through(f"grow:{steps}", 201, score=score, skin=seeds, **colours)["skin"]
    np.testing.assert_array_equal(found, distances.reshape(shape) <= steps)


@pytest.mark.parametrize("text", ["grow:0", "grow:17", "ising:0", "ising:2:2", "texture:3"])
def test_bad_arguments(text):
    with pytest.raises(InputError, match=text.partition(":")[0]):
        parse_stage(text)


def test_clean_keeps_smooth_skin_and_drops_rough_skin_and_dots():
    picture = np.zeros((40, 120, 3), np.uint8)
    picture[:, :80] = picture[18:22, 100:104] = SKIN
    picture[::2, 40:80] -= 16
    plain, clean = (load_model(name, threshold=128).mask(picture) for name in ("bayes", "clean"))
    assert plain[:, :80].all()
    assert plain[20, 102]
    assert clean[:, :35].all()
    assert not clean[:, 50:].any()


def test_a_borrowed_classifier_is_saved_in_full(tmp_path):
    assert "[table]" in save_model(load_model("clean"), tmp_path / "mine.toml").read_text()
    (tmp_path / "a.toml").write_text('classifier = "hsu"\nthreshold = 9')
    assert load_model(tmp_path / "a.toml") == replace(load_model("hsu"), threshold=9)
    (tmp_path / "a.toml").write_text('classifier = "a.toml"')
    with pytest.raises(InputError, match="is one of bayes"):
        load_model(tmp_path / "a.toml")
