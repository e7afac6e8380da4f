"""Files that released versions saved, and what they made of them. Never write them again."""

import hashlib
import json
from pathlib import Path

import pytest

from skingate import load_model

FOLDER = Path(__file__).with_name("released")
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
