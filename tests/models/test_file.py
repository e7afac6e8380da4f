import math
import re
from pathlib import Path

import pytest

from skingate.golden import Ellipse
from skingate.models import load_model, save_model, shipped
from skingate.models.file import MAX_BYTES
from skingate.support.errors import InputError

ELLIPSE = "[ellipse]\ncentre = [104.3, 160]\naxes = [32, 10.15]\n"


@pytest.fixture
def load(tmp_path):
    def through_a_file(content):
        path = tmp_path / "my model.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_model(path)

    return through_a_file


@pytest.mark.parametrize("name", shipped())
def test_a_saved_model_opens_unchanged(name, tmp_path):
    model = load_model(name)
    again = load_model(save_model(model, tmp_path / "copy.toml"))
    assert (again, again.fingerprint, again.about) == (model, model.fingerprint, model.about)


def test_ways_to_write_an_ellipse(load):
    expected = Ellipse.from_axes((104.3, 160), (32, 10.15), 2.374)
    assert load(ELLIPSE + "angle = 2.374").engine == expected
    assert load(ELLIPSE + f"degrees = {math.degrees(2.374)}").engine == expected
    circle = load("[ellipse]\ncentre = [1, 2]\nmatrix = [[2, 0], [0, 2]]\nlimit = 50")
    assert circle.engine == Ellipse.from_axes((1, 2), (5, 5), 0)


def test_a_file_from_notepad(load):
    text = 'threshold = 9\nrule = """\nr > 1\nand g > 2"""\n'
    assert load("\ufeff" + text.replace("\n", "\r\n")) == load(text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "exactly one of"),
        ('rule = "r > 1"\n' + ELLIPSE, "exactly one of"),
        ('rule = "r > 1"\ntreshold = 3', "unknown key 'treshold'"),
        (ELLIPSE + "threshold = 3", "unknown key 'ellipse.threshold'"),
        (ELLIPSE + "angle = 1\ndegrees = 2", "unknown key 'ellipse.angle'"),
        (ELLIPSE + "angle = nan", "out of range"),
        (ELLIPSE + "angle = 1e-320", "'ellipse.angle' is out of range"),
        ("[ellipse]\ncentre = [1, 2]", "'ellipse.axes' is missing"),
        ("[ellipse]\ncentre = [1, 2]\nmatrix = [1, 2]", "must be 2 lists of 2 numbers"),
        ('rule = "r > 1"\nstages = "open"', "'stages' must be a list of texts"),
        ("[kmeans]\nsead = 1", "unknown key 'kmeans.sead'; known here: seed"),
        ('"x` - at `$[0].y" = 1', "unknown key 'x` - at `$[0].y'"),
        (ELLIPSE + "angle = 136", "radians"),
        ("[ellipse]\ncentre = [104,3, 160]\naxes = [1, 2]", "'ellipse.centre' must be 2 numbers"),
        ("[ellipse]\naxes = [1, 2]", "'ellipse.centre' is missing"),
        ('format = 2\nfuture = "x"', "has format 2"),
        ('rule = "r > 1"\nthreshold = 256', "0 to 255"),
        ('rule = "r > 1"\nthreshold = true', "whole number"),
        ('rule = "r > 1"\nstandard = "pal"', "unknown standard"),
        ('rule = "r > q"', "column 5"),
        ("rule = r > 1", "line 1"),
        ("rule = \u201cr > 1\u201d", r"'rule = \u201cr > 1"),
        ('rule = "r > 1"\nthreshold = 0x' + "f" * 5000, "thousands of digits"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ('rule = "r > 1"'.encode("utf-16"), "UTF-8"),
        (b" " * (MAX_BYTES + 1), "at most"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_its_name_and_the_cause(load, content, cause):
    with pytest.raises(InputError, match=r"my model\.toml") as error:
        load(content)
    assert cause in str(error.value)


def test_an_unknown_name_lists_the_models():
    with pytest.raises(InputError, match="kovac"):
        load_model("kovak")


def test_the_docs_examples_load(load):
    page = (Path(__file__).parents[2] / "docs/reference.md").read_text("utf-8")
    examples = re.findall(r"```toml\n(.*?)```", page, re.S)
    assert len({load(text) for text in examples}) == len(examples) > 1
