"""What the network needs of some pictures, as tensors. It measures them as golden does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
import torch
from torch import Tensor

from ...golden import Table
from ...golden.network import CELL, FEATURES, Contrast, Network
from ...golden.network.features import bits_of
from ...golden.table import Axis


@dataclass(frozen=True, eq=False)
class Batch:
    """Pictures of one size. `means` is pictures x rows x columns x FEATURES, as golden's are.

    Only some pixels are scored. `levels` has theirs in each table and each guide. They take their
    context from each picture's `rows` by `columns`.
    """

    height: int
    means: Tensor
    levels: dict[int, Tensor]
    rows: Tensor
    columns: Tensor

    @classmethod
    def of(
        cls,
        network: Network,
        tables: dict[int, Tensor],
        pictures: Sequence[np.ndarray],
        scored: slice,
        moves: np.ndarray | None = None,
    ) -> Self:
        """`tables` take the place of the network's own. The batch is on their device.

        `moves` has the lines and pixels by which each picture has moved since its context was seen.
        """
        entries = {at: table.detach().byte().cpu().numpy() for at, table in tables.items()}
        measured = (_measure(network, entries, rgb, scored) for rgb in pictures)
        means, addresses = zip(*measured, strict=True)
        (height, width, _), device = pictures[0].shape, tables[0].device

        def stacked(planes: Sequence[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.stack(planes)).to(device)

        levels = {at: stacked([each[at] for each in addresses]) for at in addresses[0]}
        levels |= {at: table.take(levels[at].long()) for at, table in tables.items()}
        moves = np.zeros((1, 2), int) if moves is None else moves
        rows, columns = (
            stacked([np.arange(side)[scored] - each for each in moved])
            for side, moved in zip((height, width), moves.T, strict=True)
        )
        return cls(height, stacked(means).float(), levels, rows, columns)


def _measure(
    network: Network, entries: dict[int, np.ndarray], rgb: np.ndarray, scored: slice
) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    channels = _Channels(rgb)
    sums = np.zeros((*(max(1, side // CELL) for side in rgb.shape[:2]), FEATURES), np.int32)
    bits, addresses = np.zeros(FEATURES, np.int32), {}
    for at, feature in enumerate(network.features):
        if isinstance(feature, Table):
            address = _address(feature.axes, channels)
            plane, addresses[at] = (
                entries[at].take(address, mode="wrap"),
                address[scored, scored],
            )
        elif isinstance(feature, Contrast):
            plane = _contrast(feature, channels["y"])
        else:
            plane = _bins(feature, channels)
            if at < len(network.guides):
                addresses[at] = plane[scored, scored]
        sums[..., at], bits[at] = _cell_sums(plane), bits_of(feature)
    return (sums << network.activation_bits) // CELL**2 >> bits, addresses


class _Channels(dict[str, np.ndarray]):
    """Planes by name. Each colour space is converted when it is first needed."""

    def __init__(self, rgb: np.ndarray) -> None:
        self._rgb = rgb

    def __missing__(self, name: str) -> np.ndarray:
        if name in "rgb":
            self.update(zip("rgb", cv2.split(self._rgb), strict=True))
        else:
            planes = cv2.split(cv2.cvtColor(self._rgb, cv2.COLOR_RGB2YCrCb))
            self.update(zip(("y", "cr", "cb"), planes, strict=True))
        return self[name]


def _bins(axis: Axis, channels: _Channels) -> np.ndarray:
    plane = channels[axis.channel]
    above = plane - _at_most(plane, axis.start) if axis.start else plane
    return _steps(above, axis.step, axis.bits)


def _address(axes: tuple[Axis, ...], channels: _Channels) -> np.ndarray:
    kind = np.uint16 if sum(axis.bits for axis in axes) <= 16 else np.int32
    address: Any = _bins(axes[0], channels).astype(kind)
    for axis in axes[1:]:
        address *= axis.bins
        address += _bins(axis, channels)
    return address


def _contrast(contrast: Contrast, luma: np.ndarray) -> np.ndarray:
    height, width = luma.shape
    other = cv2.copyMakeBorder(luma, contrast.up, 0, contrast.left, 0, cv2.BORDER_REPLICATE)
    return _steps(cv2.absdiff(luma, other[:height, :width]), contrast.step, contrast.bits)


def _steps(plane: np.ndarray, step: int, bits: int) -> np.ndarray:
    return _at_most(plane // step if step > 1 else plane, (1 << bits) - 1)


def _at_most(plane: np.ndarray, most: int) -> np.ndarray:
    """Several times faster than numpy's `minimum`, or a look-up."""
    return cv2.threshold(plane, most, 0, cv2.THRESH_TRUNC)[1]


def _cell_sums(plane: np.ndarray) -> np.ndarray:
    if min(plane.shape) < CELL:
        plane = np.pad(plane, [(0, max(0, CELL - side)) for side in plane.shape])
    corners = cv2.integral(plane)[::CELL, ::CELL]
    down = corners[1:] - corners[:-1]
    return down[:, 1:] - down[:, :-1]
