"""A picture and golden's answer as text, for a simulator or a board that skingate cannot drive."""

import hashlib
import re
from importlib.metadata import version
from pathlib import Path

import numpy as np

from ..golden import Pipeline
from ..golden.pixels import INPUTS
from .bundle import TEMPLATES

_SHEET = ".stimulus.md"
_DATA = [f".{side}.{form}" for side in ("stimulus", "expected") for form in ("hex", "txt")]


def stimulus_names(name: str) -> list[str]:
    """The sheet comes first: it lists the others' digests, by which they are known as ours."""
    return [name + ending for ending in (_SHEET, *_DATA)]


def word_layout(fields: dict[str, int]) -> dict[str, int]:
    """A pixel as one number, the first field highest. Beside a picture, the mask fills a byte."""
    return fields if len(fields) == 1 else {n: 8 if n == "skin" else b for n, b in fields.items()}


def stimulus_files(pipeline: Pipeline, output: str, rgb: np.ndarray, name: str) -> dict[str, bytes]:
    sides = {
        "stimulus": (pipeline.encode(rgb), INPUTS[pipeline.input]),
        "expected": (pipeline.predict(rgb, output), word_layout(pipeline.fields(output))),
    }
    data = {}
    for side, (planes, layout) in sides.items():
        data[f"{name}.{side}.hex"] = _hex(planes, layout)
        data[f"{name}.{side}.txt"] = _decimal([planes[each] for each in layout])
    sheet = TEMPLATES.get_template("stimulus.md.jinja").render(
        name=name,
        version=version("skingate"),
        height=rgb.shape[0],
        width=rgb.shape[1],
        passes=pipeline.passes,
        layouts={side: layout for side, (_, layout) in sides.items()},
        digests={each: hashlib.sha256(content).hexdigest() for each, content in data.items()},
    )
    return data | {name + _SHEET: sheet.encode()}


def is_listed(path: Path) -> bool:
    """Whether the sheet beside a data file has its digest. `hread` would trip on any header."""
    sheet = path.with_name(path.name.rsplit(".", 2)[0] + _SHEET)
    if not sheet.is_file():
        return False
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return bool(re.search(rf"\b{digest}\b".encode(), sheet.read_bytes()))


def _hex(planes: dict[str, np.ndarray], layout: dict[str, int]) -> bytes:
    words = np.zeros(planes[next(iter(layout))].size, np.uint32)
    for name, bits in layout.items():
        words = words << bits | planes[name].ravel()
    digits = -(-sum(layout.values()) // 4)
    rows = np.full((len(words), digits + 1), ord("\n"), np.uint8)
    for at in range(digits):
        rows[:, at] = np.frombuffer(b"0123456789abcdef", np.uint8)[
            words >> 4 * (digits - 1 - at) & 15
        ]
    return rows.tobytes()


def _decimal(planes: list[np.ndarray]) -> bytes:
    numbers = (
        np.array([f"{each} " for each in range(256)], "S4"),
        np.array([f"{each}\n" for each in range(256)], "S4"),
    )
    columns = [numbers[each is planes[-1]][each.ravel()] for each in planes]
    return np.stack(columns, axis=1).tobytes().replace(b"\0", b"")
