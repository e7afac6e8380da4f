"""Files that released versions saved, and what they made of them. Never write them again."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from skingate import load_model, read_rgb
from skingate.models.file import is_saved_model

FOLDER = Path(__file__).with_name("released")
PHOTO = Path(__file__).parents[2] / "samples/astronaut.jpg"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_file_opens_unchanged(name, every_colour):
    model = load_model(FOLDER / f"{name}.toml")
    rgb = every_colour.reshape(-1, 3)[::4099][: 63 * 64].reshape(63, 64, 3).copy()
    rgb[20:40, 10:50] = rgb[20:40, 10:50] // 16 + (190, 130, 110)  # a patch of skin
    planes = model.predict(rgb, "mask" if model.is_converter or model.stages else "score")
    results = hashlib.sha256(b"".join(plane.tobytes() for plane in planes.values())).hexdigest()
    # With another fingerprint, `run` would refuse the bitstreams that users have built.
    found = {"fingerprint": model.fingerprint, "about": model.about, "results": results}
    assert found == EXPECTED[name]


@pytest.mark.parametrize(
    ("name", "digest"), [("context", "5785dbc1b18e03d5"), ("context-small", "c1cabd23b502d115")]
)
def test_a_released_network_scores_a_narrow_and_a_wide_photo_as_it_did(name, digest):
    model, photo = load_model(FOLDER / f"{name}.toml"), read_rgb(PHOTO)
    scores = model.score(photo).tobytes() + model.score(np.tile(photo, (1, 3, 1))).tobytes()
    assert hashlib.sha256(scores).hexdigest()[:16] == digest


def test_a_released_network_is_saved_as_it_was():
    """Otherwise `train` would take it for a file made by hand, and not replace it."""
    assert is_saved_model(FOLDER / "network.toml")
