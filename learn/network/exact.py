"""Golden's integer operations on float tensors, with gradients that pass straight through."""

import torch
from torch import Tensor

from ...golden.network import CELL


def floor(values: Tensor) -> Tensor:
    """In place, so it is for a result that nothing else needs."""
    values.detach().floor_()
    return values


def between_cells(cells: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Interpolates to the pixels at `rows` by `columns`, as two products with matrices."""
    down, across = _shares(rows, cells.shape[2]), _shares(columns, cells.shape[3])
    return floor(floor(down @ cells.contiguous()) @ across.T)


def _shares(pixels: Tensor, cells: int) -> Tensor:
    places = ((pixels - CELL // 2) / CELL).clamp(0, cells - 1)
    return (1 - (places[:, None] - torch.arange(cells, device=pixels.device)).abs()).clamp(min=0)
