"""A network's shape: the keys of a model file's `[network]`, with no weights."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..golden import Axis, Network, Table
from ..golden.network import FEATURES, MOST_LAYERS, Layer, Taps
from ..golden.network.layer import MOST_INPUTS
from ..golden.table import check_shape
from ..support.errors import InputError
from .engines import AXIS, feature_of
from .file import reading
from .schema import list_of, read, section

_Ints = tuple[int, ...]


def read_shape(path: Path, usual: Network) -> Network:
    """Keys that are left out are `usual`'s. Weights are random, so that no circuit is trimmed."""
    with reading(path) as keys:
        return _network(usual, **read(keys, _SHAPE)["network"])


def _network(usual: Network, layers: tuple[dict[str, Any], ...], **keys: Any) -> Network:
    limit = 1 << min(max(keys.get("weight_bits", usual.weight_bits), 2), 7) - 1
    made: list[Layer] = []
    for number, layer in enumerate(layers, 1):
        try:
            made.append(_layer([FEATURES, *(each.channels for each in made)], limit, **layer))
        except InputError as error:
            raise InputError(f"layer {number}: {error}") from None
    return replace(usual, layers=tuple(made), **keys)


def _layer(
    sources: list[int], limit: int, channels: int, level: int = 0, taps: Any = ({},), wait: int = 0
) -> Layer:
    """`sources` has the channels of the features and of each layer so far."""
    read = tuple(Taps(**{"source": len(sources) - 1} | each) for each in taps)
    if any(not 0 <= each.source < len(sources) for each in read):
        raise InputError("a source is an earlier layer's number, or 0 for the features")
    inputs = sum(len(each.rows) * len(each.columns) * sources[each.source] for each in read)
    if not (0 < channels <= MOST_INPUTS and 0 < inputs <= MOST_INPUTS):
        raise InputError(f"a layer has 1 to {MOST_INPUTS:,} channels, and as many inputs")
    random = np.random.default_rng(len(sources))
    weights = random.integers(-limit, limit, channels * inputs, np.int8).tobytes()
    return Layer(level, read, weights, tuple(random.integers(-32, 32, channels).tolist()), 5, wait)


def _table(axes: tuple[Axis, ...], score_bits: int) -> Table:
    check_shape(axes, score_bits)
    cells = 1 << sum(axis.bits for axis in axes)
    levels = np.random.default_rng(0).integers(0, 1 << score_bits, cells, np.uint8)
    return Table(axes, score_bits, levels.tobytes())


def _keys(**keys: Any) -> dict[str, Any]:
    return keys


_TAPS = section(_keys, source=int | None, rows=_Ints | None, columns=_Ints | None)
_LAYER = section(
    _keys, channels=int, level=int | None, taps=list_of(_TAPS, MOST_INPUTS) | None, wait=int | None
)
_FEATURE = feature_of(section(_table, score_bits=int, axes=list_of(AXIS, 3)))
_NUMBERS = ("activation_bits", "weight_bits", "word", "group", "dsps", "halves_from")
_NETWORK = section(
    _keys,
    **dict.fromkeys(_NUMBERS, int | None),
    full_resolution=bool | None,
    features=list_of(_FEATURE, FEATURES) | None,
    layers=list_of(_LAYER, MOST_LAYERS),
)
_SHAPE = section(_keys, format=int | None, about=str | None, network=_NETWORK)
