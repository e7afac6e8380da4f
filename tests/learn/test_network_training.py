"""PyTorch is imported inside the tests, so that `make test` can collect this file without it."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import skingate
from skingate.cli import main
from skingate.golden import Pipeline
from skingate.learn.datasets import Dataset, Example, Labelled
from skingate.learn.network import recipe

pytestmark = pytest.mark.torch

GREEN = (60, 190, 90)  # no shipped model takes it for skin


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    import torch

    torch.set_num_threads(1)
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


def scores(module, rgb):
    import torch

    return module(torch.tensor(rgb).permute(2, 0, 1)[None].float())[0, 0].detach().numpy()


@pytest.mark.parametrize("seed", range(12))
def test_the_forward_pass_equals_golden(random_network, blotches, seed):
    from skingate.learn.network.model import LearningNetwork

    network = random_network(seed, depth=3 + seed % 5, top_level=seed % 4)
    module = LearningNetwork(network)
    assert module.described() == network
    for size in (1, 1), (7, 20), (64, 64), (93, 141):
        rgb = blotches(*size)
        assert np.array_equal(scores(module, rgb), Pipeline(network).score(rgb))


def test_the_colour_conversion_equals_golden(every_colour):
    import torch

    from skingate.golden.colour import ycbcr
    from skingate.learn.network.exact import channels_of

    for part in np.split(every_colour.reshape(-1, 3), 16):
        channels = channels_of(torch.tensor(part.copy()).float())
        for name, plane in zip(("y", "cb", "cr"), ycbcr(part), strict=True):
            assert np.array_equal(channels[name][:, 0], plane)


@pytest.mark.parametrize("name", ["context", "context-small"])
@pytest.mark.parametrize("from_scratch", [False, True])
def test_what_was_learned_is_what_golden_runs(name, from_scratch):
    import torch

    from skingate.learn.network.batches import Batches
    from skingate.learn.network.learner import Learner

    network = skingate.load_model(name).engine
    plan = recipe.recipe_for(from_scratch, 40, None, 0)
    batches = Batches(MARTIANS, plan, torch.device("cpu"))
    batches.seek(0)
    learner = Learner(network, plan, batches.crops)
    for step in range(plan.steps):
        learner.begin_round(step)
        learner.learn(step)
    learner.round_weights(1.0)
    rgb, learned = skingate.read_rgb("samples/astronaut.jpg"), learner.model.described()
    assert learned != network
    assert np.array_equal(scores(learner.model, rgb), Pipeline(learned).score(rgb))


@pytest.mark.parametrize("from_scratch", [False, True])
def test_it_learns(from_scratch):
    trained = skingate.train_network(
        "context-small", MARTIANS, from_scratch=from_scratch, steps=400
    )
    assert trained.f1 > 0.8
    assert trained.f1_before is None if from_scratch else trained.f1_before < 0.3


def test_a_resumed_run_gives_the_same_weights(tmp_path, monkeypatch):
    def train(**options):
        return skingate.train_network(
            "context-small", MARTIANS, from_scratch=True, steps=130, device="cpu", **options
        ).model

    monkeypatch.setattr("skingate.learn.network.fitting.CHECKPOINT_SECONDS", 0)
    path = tmp_path / "checkpoint"
    whole = train(checkpoint=path)  # leaves its last round behind
    monkeypatch.setattr("skingate.learn.network.fitting.CHECKPOINT_SECONDS", 999)
    assert train(checkpoint=path, resume=True) == whole
    assert train(seed=1) != whole
    with pytest.raises(skingate.InputError, match="other photos, options"):
        train(checkpoint=path, resume=True, seed=1)
    flipped = bytearray(path.read_bytes())
    flipped[len(flipped) // 2 :: 4001] = bytes(x ^ 1 for x in flipped[len(flipped) // 2 :: 4001])
    for damaged in flipped, path.read_bytes()[:5000], b"", b"text":
        path.write_bytes(damaged)
        with pytest.raises(skingate.InputError, match="damaged"):
            train(checkpoint=path, resume=True)


def test_a_set_beyond_the_pool_takes_turns(monkeypatch):
    import torch

    from skingate.learn.network import photo_cache

    monkeypatch.setattr(photo_cache, "MOST_PIXELS", 20_000)
    photos = dataset(*(martian(at, 72 + at) for at in range(6)))
    held, heights = photo_cache.PhotoCache(photos, torch.device("cpu"), 0), set()
    for turn in range(20):
        held.prepare(turn * photo_cache.STEPS_PER_TURN)
        drawn = set(held.draw(100)[1].tolist())
        assert len(drawn) == 2
        heights |= drawn
    assert len(heights) == 6


def test_ignored_pixels_do_not_count():
    import torch

    from skingate.learn.network.crops import draw_crops
    from skingate.learn.network.photo_cache import PhotoCache
    from skingate.learn.network.sampler import RandomSampler

    photo = martian(0)
    photo.rgb[:] = 255 * ~photo.counted[..., None]
    photo_cache = PhotoCache(dataset(photo), torch.device("cpu"), 0)
    photo_cache.prepare(0)
    crops = draw_crops(photo_cache, RandomSampler(32, torch.device("cpu")), 64)
    assert crops.rgb.any() and crops.counted.any() and not (crops.rgb * crops.counted).any()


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
