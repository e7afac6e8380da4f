"""Golden's integer operations on float tensors, with gradients that pass straight through."""

from typing import Any

import torch
from torch import Tensor

from ...golden.network import CELL


def floor(values: Tensor) -> Tensor:
    """In place, so it is for a result that nothing else needs."""
    values.detach().floor_()
    return values


class Clamp(torch.autograd.Function):
    """Beyond a limit, only a gradient that leads back passes. So a wrong score is never stuck."""

    @staticmethod
    def forward(context: Any, values: Tensor, top: int) -> Tensor:
        clamped = values.clamp(0, top)
        context.save_for_backward(values - clamped)
        return clamped

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient * (gradient * context.saved_tensors[0] >= 0), None


def between_cells(cells: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Interpolates to each picture's `rows` by `columns`, as two products with matrices."""
    down, across = _shares(rows, cells.shape[2]), _shares(columns, cells.shape[3])
    return floor(floor(down @ cells.contiguous()) @ across.mT)


def _shares(pixels: Tensor, cells: int) -> Tensor:
    places = ((pixels[:, None, :, None] - CELL // 2) / CELL).clamp(0, cells - 1)
    return (1 - (places - torch.arange(cells, device=pixels.device)).abs()).clamp(min=0)
