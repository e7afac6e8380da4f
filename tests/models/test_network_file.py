import random
import tomllib
import tracemalloc
from dataclasses import replace

import pytest
import tomli_w

from skingate import InputError, load_model, save_model
from skingate.golden import Pipeline
from skingate.golden.stages import parse_stage
from skingate.models.packing import packed


@pytest.fixture
def keys(random_network, tmp_path):
    return tomllib.loads(save_model(Pipeline(random_network(1)), tmp_path / "a.toml").read_text())


@pytest.fixture
def load(tmp_path):
    def write_and_load(keys):
        (tmp_path / "b.toml").write_text(tomli_w.dumps(keys))
        return load_model(tmp_path / "b.toml")

    return write_and_load


@pytest.mark.parametrize("seed", range(12))
def test_a_network_comes_back_exactly(random_network, tmp_path, seed):
    network = random_network(seed, depth=2 + seed % 5, top_level=seed % 4)
    about = 'a "list" \\\n[\n    1,\n]'
    model = Pipeline(network, seed, about=about, stages=(parse_stage("open:3"),) * (seed % 2))
    model = model.with_standard(("opencv", "bt601", "bt709")[seed % 3])
    again = load_model(save_model(model, tmp_path / "a.toml"))
    assert (again, again.fingerprint, again.about) == (model, model.fingerprint, about)


def test_the_shape_can_be_read(random_network, tmp_path):
    network = random_network(1)
    text = save_model(Pipeline(network), tmp_path / "a.toml").read_text()
    assert f"biases = {list(network.layers[0].biases)}" in text
    assert f"columns = {list(network.layers[0].taps[0].columns)}" in text


def test_weights_are_in_the_fingerprint(random_network):
    network = random_network(1)
    first = replace(network.layers[0], weights=network.layers[0].weights[::-1])
    other = replace(network, layers=(first, *network.layers[1:]))
    assert Pipeline(other).fingerprint != Pipeline(network).fingerprint


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("depth", 1, "unknown key 'network.depth'"),
        ("word", "8", "'network.word' must be a whole number"),
        ("layers", [{}] * 25, "'network.layers' may have 24 items"),
        ("features.1", {}, "feature 2: a feature has exactly one of"),
        ("features.0.table.entries", "abc", "feature 1: .* damaged"),
        ("layers.1.bias", [1], "layer 2: unknown key 'network.layers.bias'"),
        ("layers.1.taps.0.row", [1], "layer 2: unknown key 'network.layers.taps.row'"),
        ("layers.1.taps.0.rows", [0.5], "layer 2: .* list of whole numbers"),
        ("layers.1.taps.0.source", 9, "layer 2: .* none a later one"),
        ("layers.0.weights", "eJz", "layer 1: .* damaged or cut off"),
    ],
)
def test_a_fault_is_named(keys, load, path, value, words):
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
    inner = keys["network"]
    for step in steps:
        inner = inner[step]
    inner[last] = value
    with pytest.raises(InputError, match=words):
        load(keys)


def test_too_many_weights_are_not_inflated(keys, load):
    keys["network"]["layers"][0]["weights"] = packed(bytes(32 << 20))
    tracemalloc.start()
    with pytest.raises(InputError, match="may hold 524,288 bytes"):
        load(keys)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 << 20


def _places(inner):
    for key, value in inner.items() if isinstance(inner, dict) else enumerate(inner):
        yield inner, key
        if isinstance(value, dict | list) and key != "biases":
            yield from _places(value)


def test_any_wrong_value_is_refused_or_works(keys, load, noise):
    values = [-1, 0, 1, 3, 8, 1 << 62, -(1 << 70), 0.5, True, "", "y", packed(b""), packed(b"a")]
    values += [[], [0], [1 << 70], [[1]], [{}], {}]
    pick, picture, refused = random.Random(0), noise(9, 17), 0
    for inner, key in list(_places(keys)):
        right = inner[key]
        for inner[key] in pick.sample(values, 4):
            try:
                assert load(keys).mask(picture).shape == (9, 17)
            except InputError as fault:
                assert "\n" not in str(fault) and "not valid TOML" not in str(fault)
                refused += 1
        inner[key] = right
    assert refused > 300
