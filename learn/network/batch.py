"""What the network needs of some pictures, as tensors. All that no weight affects is done here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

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

    Only the pixels at `rows` by `columns` are scored. `addresses` has theirs in each table.
    """

    height: int
    means: Tensor
    addresses: dict[int, Tensor]
    rows: Tensor
    columns: Tensor

    @classmethod
    def of(
        cls, network: Network, pictures: Sequence[np.ndarray], scored: slice, device: torch.device
    ) -> Self:
        means, addresses = zip(*(_measure(network, rgb, scored) for rgb in pictures), strict=True)
        height, width, _ = pictures[0].shape

        def stacked(planes: Sequence[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.stack(planes)).to(device)

        by_table = {at: stacked([each[at] for each in addresses]).long() for at in addresses[0]}
        rows, columns = (torch.arange(side, device=device)[scored] for side in (height, width))
        return cls(height, stacked(means).float(), by_table, rows, columns)


def _measure(
    network: Network, rgb: np.ndarray, scored: slice
) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    channels = _Channels(rgb)
    sums = np.zeros((*(max(1, side // CELL) for side in rgb.shape[:2]), FEATURES), np.int32)
    bits, addresses = np.zeros(FEATURES, np.int32), {}
    for at, feature in enumerate(network.features):
        if isinstance(feature, Table):
            address = _address(feature.axes, channels)
            plane, addresses[at] = (
                feature.levels.take(address, mode="wrap"),
                address[scored, scored],
            )
        elif isinstance(feature, Contrast):
            plane = _contrast(feature, channels["y"])
        else:
            plane = cv2.LUT(channels[feature.channel], _bins(feature, 1, np.uint8))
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


@cache
def _bins(axis: Axis, stride: int, kind: type) -> np.ndarray:
    return (axis.bin_of(np.arange(256)) * stride).astype(kind)


def _address(axes: tuple[Axis, ...], channels: _Channels) -> np.ndarray:
    address, stride = np.zeros(channels[axes[0].channel].shape, np.int32), 1
    for axis in reversed(axes):
        np.add(address, cv2.LUT(channels[axis.channel], _bins(axis, stride, np.int32)), address)
        stride *= axis.bins
    return address


def _contrast(contrast: Contrast, luma: np.ndarray) -> np.ndarray:
    height, width = luma.shape
    other = cv2.copyMakeBorder(luma, contrast.up, 0, contrast.left, 0, cv2.BORDER_REPLICATE)
    return cv2.LUT(cv2.absdiff(luma, other[:height, :width]), _contrast_levels(contrast))


@cache
def _contrast_levels(contrast: Contrast) -> np.ndarray:
    return contrast.level_of(np.arange(256)).astype(np.uint8)


def _cell_sums(plane: np.ndarray) -> np.ndarray:
    if min(plane.shape) < CELL:
        plane = np.pad(plane, [(0, max(0, CELL - side)) for side in plane.shape])
    corners = cv2.integral(plane)[::CELL, ::CELL]
    down = corners[1:] - corners[:-1]
    return down[:, 1:] - down[:, :-1]
