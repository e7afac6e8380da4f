"""Whatever a model file holds, it is refused in a few words or it works."""

import random
import tomllib
from pathlib import Path

import pytest
import tomli_w

import skingate
from skingate import InputError, load_model, save_model

FILES = pytest.mark.parametrize(
    "source", sorted(Path(__file__).with_name("released").glob("*.toml")), ids=lambda p: p.stem
)
NUMBERS = [-1, 0, 1, 2, 3, 8, 16, 255, 256, 1 << 62, -(1 << 70), 1 << 2000]
NUMBERS += [1e-23, 1e-7, 0.001, 0.5, 15.9, 9e11, -9e11, float("inf"), float("nan")]
OTHERS = [True, "", "h", "r>g", "open:0", "smooth:999", "\0\x1b\n", [], [[1], 2], [{}], {}]


def _places(inner):
    for key, value in inner.items() if isinstance(inner, dict) else enumerate(inner):
        yield inner, key
        if isinstance(value, dict | list):
            yield from _places(value)


def _wrong_values(source, pick):
    keys = tomllib.loads(source.read_text())
    for inner, key in pick.choices(list(_places(keys)), k=pick.randint(1, 2)):
        is_number = isinstance(inner[key], int | float) and pick.random() < 0.8
        inner[key] = pick.choice(NUMBERS if is_number else OTHERS)
    return tomli_w.dumps(keys).encode()


def _wrong_bytes(source, pick):
    text = bytearray(source.read_bytes())
    at = pick.randrange(len(text))
    text[at : at + pick.choice([0, 1, 1, 5, 9999])] = pick.choices(b'019-.e"\n[]\\#\0\xff', k=1)
    return text


def _survivors(source, path, count):
    pick = random.Random(0)
    for _ in range(count):
        path.write_bytes(pick.choice([_wrong_values, _wrong_bytes])(source, pick))
        try:
            yield load_model(path)
        except InputError as fault:
            assert str(fault).startswith(f"{path}: ")


@FILES
@pytest.mark.filterwarnings("error")
def test_a_damaged_file_is_refused_or_runs_and_saves(source, tmp_path, noise):
    for model in _survivors(source, tmp_path / "a.toml", 100):
        model.predict(noise(5, 6))
        assert load_model(save_model(model, tmp_path / "b.toml")) == model


@FILES
@pytest.mark.slow
def test_the_circuit_of_a_damaged_file_is_refused_or_equal(source, tmp_path, noise):
    for model in set(_survivors(source, tmp_path / "a.toml", 100)):
        try:
            found = skingate.compare(noise(8, 8), model, order="rgb", simulator="amaranth")
        except InputError:
            continue
        assert found.mismatches == 0


@pytest.mark.parametrize("part", ["a", '"a"', " 'a' "])
def test_a_key_of_many_parts_is_refused_at_once(tmp_path, part):
    (tmp_path / "a.toml").write_text(".".join([part] * 5000) + " = 1")
    with pytest.raises(InputError, match="too many dotted parts"):
        load_model(tmp_path / "a.toml")
