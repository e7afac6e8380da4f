"""A network's part of a model file: its shape in plain TOML, and each layer's weights packed."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

from ..golden import Axis, Network, Table
from ..golden.network import FEATURES, MOST_LAYERS, MOST_WEIGHTS, Contrast, Feature, Layer, Taps
from ..golden.network.layer import MOST_INPUTS
from ..support.errors import InputError
from .section import Section, packed
from .table_file import read_axis, read_table, table_keys

_SIZES = "activation_bits", "weight_bits", "word"
_Item = TypeVar("_Item")


def read_network(network: Section) -> Network:
    network.allow(*_SIZES, "halves_from", "features", "layers")
    features = _numbered("feature", _feature, network.sections("features", FEATURES))
    layers = _numbered("layer", _layer, network.sections("layers", MOST_LAYERS))
    sizes: dict[str, Any] = {key: network.value(key, int) for key in _SIZES}
    return Network(features, layers, **sizes, halves_from=network.value("halves_from", int, 0))


def network_keys(network: Network) -> dict[str, Any]:
    return {
        **{key: int(getattr(network, key)) for key in (*_SIZES, "halves_from")},
        "features": [_feature_keys(each) for each in network.features],
        "layers": [_layer_keys(each) for each in network.layers],
    }


def _numbered(
    noun: str, read: Callable[[Section], _Item], sections: list[Section]
) -> tuple[_Item, ...]:
    items = []
    for number, section in enumerate(sections, 1):
        try:
            items.append(read(section))
        except InputError as fault:
            raise InputError(f"{noun} {number}: {fault}") from None
    return tuple(items)


def _feature(feature: Section) -> Feature:
    feature.allow(*_FEATURES)
    kinds = [kind for kind in _FEATURES if kind in feature]
    if len(kinds) != 1:
        raise InputError(f"a feature has exactly one of {', '.join(_FEATURES)}")
    return _FEATURES[kinds[0]](feature.section(kinds[0]))


def _contrast(contrast: Section) -> Contrast:
    contrast.allow("up", "left", "bits", "step")
    offsets = contrast.value("up", int, 0), contrast.value("left", int, 0)
    return Contrast(*offsets, contrast.value("bits", int), contrast.value("step", int))


def _layer(layer: Section) -> Layer:
    layer.allow("level", "shift", "wait", "taps", "biases", "weights")
    return Layer(
        layer.value("level", int),
        tuple(_taps(each) for each in layer.sections("taps", MOST_INPUTS)),
        layer.unpacked("weights", MOST_WEIGHTS),
        layer.whole_numbers("biases"),
        layer.value("shift", int),
        layer.value("wait", int, 0),
    )


def _taps(taps: Section) -> Taps:
    taps.allow("source", "rows", "columns")
    rows, columns = (taps.whole_numbers(key, [0]) for key in ("rows", "columns"))
    return Taps(taps.value("source", int), rows, columns)


def _feature_keys(feature: Feature) -> dict[str, Any]:
    if isinstance(feature, Table):
        return {"table": table_keys(feature)}
    return {"axis" if isinstance(feature, Axis) else "contrast": asdict(feature)}


def _layer_keys(layer: Layer) -> dict[str, Any]:
    return {
        **{key: int(getattr(layer, key)) for key in ("level", "shift", "wait")},
        "taps": [asdict(each) for each in layer.taps],
        "biases": [int(each) for each in layer.biases],
        "weights": packed(layer.weights),
    }


_FEATURES: dict[str, Callable[[Section], Feature]] = {
    "table": read_table,
    "axis": read_axis,
    "contrast": _contrast,
}
