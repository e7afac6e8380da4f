"""The usual mistakes in converting colours, as changes to golden's own conversion."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..golden import Pipeline
from ..golden.colour import studio_matrix
from ..golden.pixels import INPUTS, Pixels
from .result import Finding

_NAMES = {
    "opencv": "full-range BT.601",
    "bt601": "studio-range BT.601",
    "bt709": "studio-range BT.709",
}
_YCBCR = ("y", "cb", "cr")


@dataclass(frozen=True)
class Mistake:
    """`change` turns the channels so far into those of a module that makes it."""

    finding: Finding
    change: Callable[[Pixels], dict[str, np.ndarray]]

    def __call__(self, pixels: Pixels) -> Pixels:
        return Pixels(self.change(pixels), pixels.standard)


def mistakes(pipeline: Pipeline) -> list[Mistake]:
    """In the order in which they would act."""
    found = []
    if pipeline.input != "ycbcr422":
        text = "R and B are swapped at the input. OpenCV's arrays, for one, have the order B, G, R."
        found.append(Mistake(Finding("red-blue-swapped", text), _red_blue_swapped))
        if pipeline.input == "rgb565":
            text = "RGB565 is widened by repeating its top bits. Golden adds zeros, as OpenCV does."
            found.append(Mistake(Finding("rgb565", text), _widened))
        found += _other_standards(pipeline.engine.standard)
    signed = "Cb and Cr are signed: they lack the offset of 128."
    return [
        *found,
        Mistake(Finding("chroma-swapped", "Cb and Cr are swapped."), _chroma_swapped),
        Mistake(Finding("signed-chroma", signed), _signed),
    ]


def _other_standards(own: str) -> list[Mistake]:
    studio = {
        name: np.array([row for row, _ in studio_matrix(name)], float)
        for name in ("bt601", "bt709")
    }
    to_full = 255 / np.array([[219], [224], [224]])
    analogue = studio["bt601"] * to_full * [[1], [0.492 / 0.564], [0.877 / 0.713]]
    matrices = {
        _NAMES["opencv"]: (studio["bt601"] * to_full, 0),
        _NAMES["bt601"]: (studio["bt601"], 16),
        _NAMES["bt709"]: (studio["bt709"], 16),
        "full-range BT.709": (studio["bt709"] * to_full, 0),
        "the analogue YUV scale": (analogue, 0),
    }
    options = {name: f" If that is meant, give --standard {key}." for key, name in _NAMES.items()}
    return [
        Mistake(
            Finding(
                "standard",
                f"It converts by {name}, and the model by {own}.{options.get(name, '')}",
            ),
            partial(_converted, *matrix),
        )
        for name, matrix in matrices.items()
        if name != _NAMES[own]
    ]


def _red_blue_swapped(pixels: Pixels) -> dict[str, np.ndarray]:
    return {"r": pixels["b"], "g": pixels["g"], "b": pixels["r"]}


def _widened(pixels: Pixels) -> dict[str, np.ndarray]:
    return {name: pixels[name] | pixels[name] >> bits for name, bits in INPUTS["rgb565"].items()}


def _converted(matrix: np.ndarray, black: int, pixels: Pixels) -> dict[str, np.ndarray]:
    exact = np.stack([pixels[name] for name in "rgb"], axis=-1) @ matrix.T + (black, 128, 128)
    planes = np.moveaxis((exact + 0.5).clip(0, 255).astype(np.uint8), -1, 0)
    return {**pixels, **dict(zip(_YCBCR, planes, strict=True))}


def _chroma_swapped(pixels: Pixels) -> dict[str, np.ndarray]:
    return {**pixels, "y": pixels["y"], "cb": pixels["cr"], "cr": pixels["cb"]}


def _signed(pixels: Pixels) -> dict[str, np.ndarray]:
    return {**pixels, "y": pixels["y"], "cb": pixels["cb"] ^ 128, "cr": pixels["cr"] ^ 128}
