"""The text that a fingerprint hashes.

Boards and exported cores carry fingerprints, so this text must never change. The names in it are
part of that format: they stay as they are when a class or a field is renamed.
"""

import hashlib
from typing import TYPE_CHECKING

import numpy as np

from .colour import Converter
from .ellipse import Ellipse
from .kmeans import KMeans
from .luma_transform import LumaTransform
from .network import Contrast, Layer, Network, Taps
from .rule import Rule
from .stages import Stage
from .table import Axis, Table

if TYPE_CHECKING:
    from .pipeline import Pipeline

# By stage name and argument count. Any other stage is written as in a model file, 'outline:5'.
_STAGE_FORMATS = {
    ("texture", 0): "Texture()",
    ("gray-world", 0): "GrayWorld()",
    ("white-patch", 0): "WhitePatch()",
    ("adapt", 0): "Adapt()",
    ("smooth", 1): "Smooth(size={})",
    ("ising", 1): "Ising(steps={})",
    ("grow", 1): "Grow(steps={})",
    ("erode", 1): "Erode(size={})",
    ("dilate", 1): "Dilate(size={})",
    ("open", 1): "Open(size={})",
    ("close", 1): "Close(size={})",
    ("majority", 1): "Majority(size={})",
    ("bbox", 0): "Bbox()",
    ("regions", 2): "Regions(min_area={}, shape={})",
    ("overlay", 0): "Overlay()",
}


def fingerprint(pipeline: Pipeline) -> str:
    text = _record(
        "Pipeline",
        engine=pipeline.engine,
        threshold=pipeline.threshold,
        input=pipeline.input,
        stages=pipeline.stages,
        **_changed(pipeline, "previous_frame"),
    )
    return hashlib.sha256(text.encode()).hexdigest()


def serialise(value: object) -> str:
    """An engine, a stage or any part of one as text. Plain values are written as in Python."""
    match value:
        case np.generic():
            return serialise(value.item())
        case bytes():
            return serialise(hashlib.sha256(value).hexdigest())
        case None | int() | float() | str():
            return f"{value!r}"
        case tuple():
            return f"({', '.join(map(serialise, value))}{',' * (len(value) == 1)})"
        case list():
            return f"[{', '.join(map(serialise, value))}]"
        case Stage():
            form = _STAGE_FORMATS.get((value.name, len(value.arguments)))
            return form.format(*map(serialise, value.arguments)) if form else serialise(str(value))
    return _engine_part(value)


def _engine_part(part: object) -> str:
    match part:
        case Converter():
            return _record("Converter", space=part.space, standard=part.standard)
        case Rule():
            return _record("Rule", text=part.text, standard=part.standard)
        case KMeans():
            return _record("KMeans", seed=part.seed, standard=part.standard)
        case Ellipse():
            return _record(
                "Ellipse",
                centre=part.centre,
                matrix=part.matrix,
                standard=part.standard,
                luma=part.luma,
            )
        case LumaTransform():
            return _record(
                "LumaTransform", knots=part.knots, centres=part.centres, widths=part.widths
            )
        case Table():
            return _record(
                "Table",
                axes=part.axes,
                score_bits=part.score_bits,
                standard=part.standard,
                digest=part.entries,
            )
        case Axis():
            return _record(
                "Axis", channel=part.channel, bins=part.bins, step=part.step, start=part.start
            )
        case Network():
            return _record(
                "Network",
                features=part.features,
                layers=part.layers,
                activation_bits=part.activation_bits,
                weight_bits=part.weight_bits,
                word=part.word,
                standard=part.standard,
                halves_from=part.halves_from,
                **_changed(part, *Network.OPTIONAL),
            )
        case Contrast():
            return _record("Contrast", up=part.up, left=part.left, bits=part.bits, step=part.step)
        case Layer():
            return _record(
                "Layer",
                level=part.level,
                taps=part.taps,
                biases=part.biases,
                shift=part.shift,
                wait=part.wait,
                digest=part.weights,
            )
        case Taps():
            return _record("Taps", source=part.source, rows=part.rows, columns=part.columns)
    raise TypeError(f"a fingerprint cannot hold a {type(part).__name__}")


def _changed(part: object, *names: str) -> dict[str, object]:
    """Those of these fields that are not at their defaults, so that a new field changes no text."""
    return {k: getattr(part, k) for k in names if getattr(part, k) != getattr(type(part), k)}


def _record(name: str, **values: object) -> str:
    return f"{name}({', '.join(f'{key}={serialise(each)}' for key, each in values.items())})"
