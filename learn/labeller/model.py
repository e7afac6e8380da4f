"""The whole labeller: a photo in, and how surely each pixel is skin out."""

import os
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save

from ...support.errors import InputError
from ..cores import fastest_float
from .backbone import Backbone, fitted, resized
from .head import Head

_NOTE = {"software": "skingate"}


class Labeller:
    def __init__(self, backbone: Backbone, head: Head) -> None:
        self._backbone, self._head = backbone, head

    @torch.no_grad()
    def chances(self, rgb: np.ndarray) -> np.ndarray:
        """From 0 to 255, so skin is 128 and up."""
        picture = fitted(rgb)
        logits, _ = self._head(
            self._backbone.tokens(picture), torch.tensor(picture), fastest_float()
        )
        chances = logits[0].sigmoid().mul(255).round().byte().numpy()
        return resized(chances, rgb.shape[1], rgb.shape[0])


def read_head(path: str | os.PathLike[str]) -> Head:
    head = Head()
    try:
        head.load_state_dict(load(Path(path).read_bytes()))
    except SafetensorError, RuntimeError:
        raise InputError(f"{os.fspath(path)} is not a head from `train labeller`") from None
    return head


def head_file(head: Head) -> bytes:
    return save({name: each.half() for name, each in head.state_dict().items()}, _NOTE)
