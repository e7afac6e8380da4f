"""Golden's integer operations on float tensors, with gradients where training needs them."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ...golden.colour import CB_GAIN, CR_GAIN, LUMA_WEIGHTS, YCBCR_SHIFT
from ...golden.network import CELL, CELL_BITS, Contrast
from ...golden.table import Axis

_UNIT = 1 << YCBCR_SHIFT


class _Floor(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        return values.floor()

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        return gradients[0]


def floor(values: Tensor) -> Tensor:
    """Gradients pass straight through."""
    return _Floor.apply(values)


def channels_of(rgb: Tensor) -> dict[str, Tensor]:
    """RGB and OpenCV's YCbCr. Every sum fits a float's 24 bits."""
    r, g, b = rgb.split(1, 1)
    wr, wg, wb = (weight / _UNIT for weight in LUMA_WEIGHTS)
    y = (wr * r).add_(g, alpha=wg).add_(b, alpha=wb).add_(0.5).floor_()
    cb, cr = (
        (each - y).mul_(gain / _UNIT).add_(128.5).floor_().clamp_(0, 255)
        for each, gain in ((b, CB_GAIN), (r, CR_GAIN))
    )
    return {"r": r, "g": g, "b": b, "y": y, "cb": cb, "cr": cr}


def bin_of(axis: Axis, channels: dict[str, Tensor]) -> Tensor:
    return (channels[axis.channel] - axis.start).div_(axis.step).floor_().clamp_(0, axis.bins - 1)


def contrast_of(contrast: Contrast, luma: Tensor) -> Tensor:
    height, width = luma.shape[2:]
    other = functional.pad(luma, (contrast.left, 0, contrast.up, 0), "replicate")
    apart = (luma - other[..., :height, :width]).abs_()
    return apart.div_(contrast.step).floor_().clamp_(max=(1 << contrast.bits) - 1)


def cell_means(plane: Tensor, plane_bits: int, bits: int) -> Tensor:
    count, _, height, width = plane.shape
    if min(height, width) < CELL:
        plane = functional.pad(plane, (0, max(0, CELL - width), 0, max(0, CELL - height)))
    rows, columns = (side // CELL for side in plane.shape[2:])
    whole = plane[..., : rows * CELL, : columns * CELL]
    sums = whole.reshape(count, 1, rows, CELL, columns, CELL).sum(3).sum(4)
    return floor(sums * 2.0 ** (bits - plane_bits - 2 * CELL_BITS))


def between_cells(cells: Tensor, height: int, width: int) -> Tensor:
    """Products with matrices, since a GPU is slow at the gradient of its own interpolation."""
    down = _shares(height, cells.shape[2], cells.device)
    across = _shares(width, cells.shape[3], cells.device)
    return floor(floor(down @ cells.contiguous()) @ across.T)


def _shares(pixels: int, cells: int, device: torch.device) -> Tensor:
    places = ((torch.arange(pixels, device=device) - CELL // 2) / CELL).clamp(0, cells - 1)
    return (1 - (places[:, None] - torch.arange(cells, device=device)).abs()).clamp(min=0)
