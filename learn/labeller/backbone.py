"""DINOv2-small (Oquab et al., 2023), frozen: a picture's patches as tokens."""

import math
import os

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...support.errors import InputError, ToolError
from ..cores import fastest_float
from . import BACKBONE

PATCH = 16  # pixels of a `fitted` picture along a patch's side
LAYERS, WIDTH = (3, 6, 9, 12), 384
TOKEN_UNIT = 16  # tokens are bytes, so that a whole training set's fit in memory

_PATCHES, _OWN_PATCH = 900, 14
_MEAN, _SPREAD = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


class Backbone:
    def __init__(self, source: str | os.PathLike[str] | None = None) -> None:
        """`source` is a folder with the model's files. Without one, Hugging Face has them."""
        from transformers import Dinov2Model
        from transformers.utils import logging

        if source is not None and not os.path.isdir(source):
            raise InputError(f"{os.fspath(source)}: no such folder")
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._model, found = Dinov2Model.from_pretrained(
                source or BACKBONE,
                dtype=fastest_float(),
                use_safetensors=True,
                output_loading_info=True,
            )
        except Exception as error:  # each of its libraries has errors of its own
            raise _unloaded(source, " ".join(str(error).split())) from error
        config = self._model.config
        if found["missing_keys"] or (config.hidden_size, config.num_hidden_layers) != (WIDTH, 12):
            raise _unloaded(source, "it is another model")

    @torch.no_grad()
    def tokens(self, picture: np.ndarray) -> Tensor:
        """Of a `fitted` picture: rows x columns x the channels of all LAYERS."""
        rows, columns = (side // PATCH for side in picture.shape[:2])
        seen = resized(picture, columns * _OWN_PATCH, rows * _OWN_PATCH)
        pixels = ((torch.from_numpy(seen) / 255 - _MEAN) / _SPREAD).permute(2, 0, 1)[None]
        states = self._model(pixels.to(self._model.dtype), output_hidden_states=True).hidden_states
        chosen = torch.stack([states[layer][0, 1:] for layer in LAYERS], 1).float()
        scaled = functional.layer_norm(chosen, [WIDTH]) * TOKEN_UNIT
        return scaled.round_().clamp_(-127, 127).char().view(rows, columns, -1)


def fitted(picture: np.ndarray) -> np.ndarray:
    """At the one size that the model sees, in whole patches and nearly the same shape."""
    height, width = picture.shape[:2]
    rows = min(max(round(math.sqrt(_PATCHES * height / width)), 2), _PATCHES // 2)
    return resized(picture, round(_PATCHES / rows) * PATCH, rows * PATCH)


def resized(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    shrinks = width * height < picture.shape[0] * picture.shape[1]
    how = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return cv2.resize(picture, (width, height), interpolation=how)


def _unloaded(source: str | os.PathLike[str] | None, cause: str) -> Exception:
    files = "config.json and model.safetensors"
    if source is not None:
        return InputError(f"{os.fspath(source)} must hold the {files} of {BACKBONE} ({cause})")
    return ToolError(
        f"the weights of {BACKBONE} could not be fetched from Hugging Face: check the connection, "
        f"or copy its {files} into a folder and give --backbone FOLDER ({cause})"
    )
