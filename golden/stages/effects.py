"""Changes to the picture where the mask is set."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ...support.errors import InputError
from .stage import Phase, Planes, Stage
from .window import enlarged

TINT = {"r": 255, "g": 0, "b": 255}  # skin goes half way to this
LARGEST_BLOCK = 256


class OnPicture(Stage):
    phase, writes = Phase.PICTURE, {"r": 8, "g": 8, "b": 8}
    reads: ClassVar[tuple[str, ...]] = ("r", "g", "b")


class Effect(OnPicture):
    reads = ("r", "g", "b", "skin")

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        skin = planes["skin"].view(bool)
        return {k: np.where(skin, self._changed(k, planes[k]), planes[k]) for k in self.writes}

    def _changed(self, name: str, plane: np.ndarray) -> Any:
        raise NotImplementedError


class Tint(Effect):
    name = "tint"

    def _changed(self, name: str, plane: np.ndarray) -> Any:
        return (plane >> 1) + (TINT[name] + 1 >> 1)


class Blackout(Effect):
    name, hides = "blackout", True

    def _changed(self, name: str, plane: np.ndarray) -> Any:
        return 0


@dataclass(frozen=True)
class Pixelate(Effect):
    """Skin takes the colour of its block's top left pixel. A mean would need `size` lines held."""

    name, hides = "pixelate", True
    size: int = 16

    def __post_init__(self) -> None:
        if not 2 <= self.size <= LARGEST_BLOCK:
            raise InputError(f"pixelate takes a size from 2 to {LARGEST_BLOCK}, not {self.size}")

    def _changed(self, name: str, plane: np.ndarray) -> Any:
        return enlarged(plane[:: self.size, :: self.size], self.size, plane.shape)


@dataclass(frozen=True)
class FailSafe(OnPicture):
    """Makes the first `warm_up` frames black. It ends every pipeline that hides skin.

    A circuit also hides a broken frame, and as many after it.
    """

    name, remembers = "fail_safe", True
    warm_up: int

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        memory["frames"] = memory.get("frames", 0) + 1
        is_valid = memory["frames"] > self.warm_up and planes.get("has_context", True)
        return {} if is_valid else {name: np.zeros_like(planes[name]) for name in self.writes}


class NetworkFailSafe(FailSafe):
    """Also hides a frame for which a network has no context from the frame before."""

    reads = ("r", "g", "b", "has_context")
