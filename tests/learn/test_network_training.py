"""PyTorch is imported inside the tests, so that `make test` can collect this file without it."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import skingate
from skingate.cli import main
from skingate.golden import Pipeline
from skingate.learn.crops import photo_cache
from skingate.learn.crops.crop import draw_crop
from skingate.learn.crops.mixture import Mixture
from skingate.learn.datasets import Dataset, Example, Labelled
from skingate.learn.network import recipe

pytestmark = pytest.mark.torch

GREEN = (60, 190, 90)  # no shipped model takes it for skin


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    for name in ("FINE_TUNING", "FROM_SCRATCH"):
        monkeypatch.setattr(recipe, name, replace(getattr(recipe, name), batch=4, side=64))


def martian(seed, height=72, width=96):
    """Noise with a green square of skin, and a strip that does not count."""
    random = np.random.default_rng(seed)
    rgb, skin = (
        random.integers(0, 256, (height, width, 3), np.uint8),
        np.zeros((height, width), bool),
    )
    top, left = random.integers(0, 30, 2)
    skin[top : top + 40, left : left + 40] = True
    rgb[skin] = GREEN
    counted = np.ones_like(skin)
    counted[:, -8:] = False
    return Labelled(rgb, skin & counted, counted)


def dataset(*photos):
    return Dataset("set", tuple(Example(str(at), lambda p=p: p) for at, p in enumerate(photos)))


MARTIANS = dataset(*map(martian, range(6)))


def scores(module, rgb, scored=slice(None)):
    from skingate.learn.network.batch import Batch

    return (
        module(Batch.of(module.network, module.table_levels(), [rgb], scored))[0].detach().numpy()
    )


def cache_of(*weighted, as_seen=lambda plane: plane):
    cache = photo_cache.PhotoCache(Mixture.of(weighted), as_seen, 0)
    cache.prepare(0)
    return cache


@pytest.mark.parametrize("seed", range(12))
def test_the_forward_pass_equals_golden(random_network, blotches, seed):
    from skingate.learn.network.model import LearningNetwork

    network = random_network(seed, depth=3 + seed % 5, top_level=seed % 4, guides=1 + seed % 3)
    module = LearningNetwork(network)
    assert module.described() == network
    for size in (1, 1), (7, 20), (64, 64), (93, 141):
        rgb = blotches(*size)
        golden, some = Pipeline(network).score(rgb), slice(min(size) % 4 // 2, None, 4)
        assert np.array_equal(scores(module, rgb), golden)
        assert np.array_equal(scores(module, rgb, some), golden[some, some])


@pytest.mark.parametrize("name", ["context", "context-small"])
@pytest.mark.parametrize("from_scratch", [False, True])
def test_what_was_learned_is_what_golden_runs(name, from_scratch):
    import torch

    from skingate.learn.descent import descend
    from skingate.learn.network.learner import NetworkLearner

    network = skingate.load_model(name).engine
    plan = replace(recipe.FROM_SCRATCH if from_scratch else recipe.FINE_TUNING, steps=40)
    learner = NetworkLearner(network, Mixture.of([(MARTIANS, 1)]), plan, torch.device("cpu"))
    descend(learner, plan.steps, None)
    learner.round_weights(1.0)
    rgb, learned = skingate.read_rgb("samples/astronaut.jpg"), learner.model.described()
    assert learned != network
    assert np.array_equal(scores(learner.model, rgb), Pipeline(learned).score(rgb))


@pytest.mark.parametrize("from_scratch", [False, True])
def test_it_learns(from_scratch):
    trained = skingate.train_network(
        "context-small", MARTIANS, from_scratch=from_scratch, steps=400
    )
    (apart,) = trained.apart
    assert (trained.f1 > 0.8, apart.photos, apart.f1 > 0.8) == (True, 1, True)
    assert apart.f1_before is None if from_scratch else apart.f1_before < 0.3
    assert trained.f1_before is None if from_scratch else trained.f1_before < 0.3


def test_a_resumed_run_gives_the_same_weights(tmp_path, monkeypatch):
    def train(photos=MARTIANS, **options):
        return skingate.train_network(
            "context-small", photos, from_scratch=True, steps=130, device="cpu", **options
        ).model

    from skingate.learn.checkpoint import Checkpoint

    def save_once(self, parts, step, save=Checkpoint.save):
        if step == 83:  # between two rounds, while weights are being rounded
            save(self, parts, step)

    monkeypatch.setattr("skingate.learn.descent.CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(Checkpoint, "save", save_once)
    path = tmp_path / "checkpoint"
    whole = train(checkpoint=path)
    assert train(checkpoint=path, resume=True) == whole
    assert train(seed=1) != whole
    with pytest.raises(skingate.InputError, match="other photos, options"):
        train(checkpoint=path, resume=True, seed=1)
    with pytest.raises(skingate.InputError, match="other photos, options"):
        train(dataset(*map(martian, range(1, 7))), checkpoint=path, resume=True)
    flipped = bytearray(path.read_bytes())
    flipped[len(flipped) // 2 :: 4001] = bytes(x ^ 1 for x in flipped[len(flipped) // 2 :: 4001])
    for damaged in flipped, path.read_bytes()[:5000], b"", b"text":
        path.write_bytes(damaged)
        with pytest.raises(skingate.InputError, match="damaged"):
            train(checkpoint=path, resume=True)


def test_a_set_beyond_the_pool_takes_turns(monkeypatch):
    monkeypatch.setattr(photo_cache, "MOST_PIXELS", 10_000)
    cache, heights = cache_of((dataset(*(martian(at, 72 + at) for at in range(6))), 1)), set()
    random = np.random.default_rng(0)
    for turn in range(20):
        cache.prepare(turn * photo_cache.STEPS_PER_TURN)
        drawn = {len(cache.draw(random).photo.pixels) for _ in range(50)}
        assert len(drawn) == 2
        heights |= drawn
    assert heights == {72, 73, 74, 75, 77}  # the fifth is kept apart


def test_a_weight_is_a_sets_share_of_the_crops():
    cache, random = cache_of((MARTIANS, 1), (dataset(martian(0, 80)), 3)), np.random.default_rng(0)
    share = np.mean([len(cache.draw(random).photo.pixels) == 80 for _ in range(2000)])
    assert 0.72 < share < 0.78


def test_ignored_pixels_do_not_count():
    photo, random = martian(0), np.random.default_rng(0)
    photo = replace(photo, soft=~photo.counted * np.uint8(255))
    held = cache_of((dataset(photo), 1)).draw(random)
    crops = [draw_crop(held, random, 64) for _ in range(32)]
    skin, counted = np.array([each.skin for each in crops]), [each.counted == 255 for each in crops]
    assert skin.any() and np.any(counted) and not (skin * counted).any()


def test_a_wide_photo_trains_as_its_half_does():
    def trained(photo):
        return skingate.train_network(
            "context-small", dataset(photo), from_scratch=True, steps=5
        ).model.engine

    small = martian(0, 72, 600)
    planes = (each.repeat(2, 0).repeat(2, 1) for each in (small.rgb, small.skin, small.counted))
    assert trained(Labelled(*planes)) == trained(small) != trained(martian(1, 72, 600))


def test_a_soft_mask_is_learned_as_a_chance():
    photos = [replace(each, soft=each.skin * np.uint8(190)) for each in map(martian, range(4))]
    hard, soft = (
        skingate.train_network("context-small", dataset(*each), steps=400).model
        for each in (map(martian, range(4)), photos)
    )
    sure, unsure = (np.median(each.score(photos[0].rgb)[photos[0].skin]) for each in (hard, soft))
    assert 128 < unsure < sure - 10


def test_pictures_without_skin_take_false_finds_away(tmp_path):
    wood = np.random.default_rng(0).normal((215, 160, 130), 1, (72, 96, 3)).astype(np.uint8)
    for at in range(5):
        Image.fromarray(wood).save(tmp_path / f"{at}.png")
    trained = skingate.train_network("context-small", MARTIANS, no_skin=[(tmp_path, 1)], steps=200)
    assert trained.apart[1].marked < 0.05 and trained.apart[1].marked_before > 0.5


def test_odd_sizes_train_and_a_set_without_skin_does_not():
    dot = Labelled(np.zeros((1, 1, 3), np.uint8), np.ones((1, 1), bool))
    skingate.train_network("context-small", dataset(dot, martian(0, 1500, 1600)), steps=3)
    with pytest.raises(skingate.InputError, match="labelled as skin"):
        skingate.train_network("context-small", dataset(replace(dot, skin=~dot.skin)), steps=3)


def test_the_command_writes_a_model_that_can_be_trained_again(tmp_path, capsys):
    for name, picture in ("images", martian(0).rgb), ("masks", martian(0).skin):
        (tmp_path / name).mkdir()
        Image.fromarray(picture).save(tmp_path / name / "a.png")
    out = str(tmp_path / "mine.toml")
    command = ["train", "context", str(tmp_path), "--out", out, "--steps", "5", "--json"]
    assert main(command) == main([*command, "--start", out]) == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert second["f1_before"] == first["f1_train"]
    assert not list(tmp_path.glob("*.checkpoint"))


def test_a_shape_is_trained_and_its_circuit_equals_golden(tmp_path, capsys):
    shape = tmp_path / "tiny.toml"
    shape.write_text("[network]\nlayers = [{ channels = 8 }, { channels = 2 }]")
    model = skingate.train_network("context-small", MARTIANS, from_scratch=shape, steps=200).model
    rgb = martian(9, 40, 48).rgb
    compared = skingate.compare(rgb, model, order="rgb", size=(48, 40))
    assert model.engine.channels == [8, 8, 2]
    assert compared.equal and 0 < compared.hardware.mean() < 1
