"""Each engine's keys in a model file, in the order in which they are saved."""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any

from ..golden import Axis, Converter, Ellipse, KMeans, LumaTransform, Network, Rule, Table
from ..golden.ellipse import CENTRE_BITS, MATRIX_BITS
from ..golden.network import FEATURES, MOST_LAYERS, MOST_WEIGHTS, Contrast, Layer, Taps
from ..golden.network.layer import MOST_INPUTS
from ..golden.table import MAX_ADDRESS_BITS
from ..support.errors import InputError
from .packing import packed, unpacked
from .schema import Number, list_of, only_one, section

_Pair = tuple[Number, Number]
_Curve = tuple[Number, Number, Number, Number]
_Ints = tuple[int, ...]
_CURVES = ("knots", "cb_centres", "cb_widths", "cr_centres", "cr_widths")


def _luma(knots: _Curve, **curves: _Curve) -> tuple[LumaTransform, ...]:
    pairs = ((curves[f"{each}_centres"], curves[f"{each}_widths"]) for each in ("cb", "cr"))
    return tuple(LumaTransform(knots, *pair) for pair in pairs)


def _ellipse(centre: _Pair, luma: Any = None, **shape: Any) -> Ellipse:
    unit = "degrees" if "degrees" in shape else "angle"
    known = ("matrix", "limit") if "matrix" in shape else ("axes", unit)
    for key in sorted(shape.keys() - known):
        raise InputError(f"unknown key 'ellipse.{key}' in an ellipse of {' and '.join(known)}")
    if "matrix" in shape:
        return replace(Ellipse.from_matrix(centre, **shape), luma=luma)
    if "axes" not in shape:
        raise InputError("the key 'ellipse.axes' is missing")
    angle = shape.get("angle", math.radians(shape.get("degrees", 0) % 360))
    return replace(Ellipse.from_axes(centre, shape["axes"], angle), luma=luma)


def _table(entries: str, **keys: Any) -> Table:
    return Table(entries=unpacked(entries, "table.entries", 1 << MAX_ADDRESS_BITS), **keys)


def _layer(weights: str, **keys: Any) -> Layer:
    return Layer(weights=unpacked(weights, "network.layers.weights", MOST_WEIGHTS), **keys)


ELLIPSE = section(
    _ellipse,
    centre=_Pair,
    axes=_Pair | None,
    angle=Number | None,
    degrees=Number | None,
    matrix=tuple[_Pair, _Pair] | None,
    limit=Number | None,
    luma=section(_luma, **dict.fromkeys(_CURVES, _Curve)) | None,
)
KMEANS = section(KMeans, seed=int | None)
AXIS = section(Axis, channel=str, bins=int, step=int, start=int | None)
TABLE = section(_table, score_bits=int, axes=list_of(AXIS, 3), entries=str)
_CONTRAST = section(Contrast, up=int | None, left=int | None, bits=int, step=int)


def feature_of(table: Any) -> Any:
    kinds = {"table": table | None, "axis": AXIS | None, "contrast": _CONTRAST | None}
    return section(lambda **keys: keys[only_one("feature", kinds, keys)], **kinds)


_TAPS = section(Taps, source=int, rows=_Ints | None, columns=_Ints | None)
_LAYER = section(
    _layer,
    level=int,
    shift=int,
    wait=int | None,
    taps=list_of(_TAPS, MOST_INPUTS),
    biases=_Ints,
    weights=str,
)
NETWORK = section(
    Network,
    activation_bits=int,
    weight_bits=int,
    word=int,
    halves_from=int | None,
    full_resolution=bool | None,
    group=int | None,
    dsps=int | None,
    features=list_of(feature_of(TABLE), FEATURES),
    layers=list_of(_LAYER, MOST_LAYERS),
)
_SECTIONS = {
    KMeans: ("kmeans", KMEANS),
    Table: ("table", TABLE),
    Axis: ("axis", AXIS),
    Contrast: ("contrast", _CONTRAST),
    Network: ("network", NETWORK),
    Layer: ("layers", _LAYER),
    Taps: ("taps", _TAPS),
}


def keys_of(part: Any) -> dict[str, Any]:
    """An engine, or a part of one, under the key that names its kind."""
    match part:
        case Converter():
            return {"converter": part.space}
        case Rule():
            return {"rule": part.text}
        case Ellipse():
            # Floats hold these binary fractions exactly, so reading them back rounds nothing.
            a, b, c = (each / (1 << MATRIX_BITS) for each in part.matrix)
            centre = [each / (1 << CENTRE_BITS) for each in part.centre]
            keys: dict[str, Any] = {"centre": centre, "matrix": [[a, b], [b, c]]}
            if part.luma:
                cb, cr = part.luma
                curves = cr.knots, cb.centres, cb.widths, cr.centres, cr.widths
                keys["luma"] = dict(zip(_CURVES, curves, strict=True))
            return {"ellipse": keys}
    name, schema = next(each for kind, each in _SECTIONS.items() if isinstance(part, kind))
    keys = {key: getattr(part, key) for key in schema.__struct_fields__}
    for key in getattr(part, "OPTIONAL", ()):
        if keys[key] == getattr(type(part), key):
            del keys[key]
    return {name: {key: _saved(key, value) for key, value in keys.items()}}


def _saved(key: str, value: Any) -> Any:
    match value:
        case bytes():
            return packed(value)
        case bool() | str():
            return value
        case Integral():
            return int(value)
        case tuple() | list():
            return [keys_of(each) if key == "features" else _saved(key, each) for each in value]
    return keys_of(value).popitem()[1]
