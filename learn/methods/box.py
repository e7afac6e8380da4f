"""The best box in a space whose channels a rule can name."""

import numpy as np

from ...golden import Rule
from ...golden.colour import HUE_STEPS
from ...golden.pixels import Pixels
from ...support.errors import InputError
from ..counts import ColourCounts
from ..method import Settings
from ..spaces import SPACES
from .bounds import best_bounds

_SPACES = ("cbcr", "ycbcr", "rgb", "hsv")


def box(counts: ColourCounts, settings: Settings) -> Rule:
    space = settings.space or "cbcr"
    if space not in _SPACES:
        raise InputError(f"a box lies in one of {', '.join(_SPACES)}, not in {space}")
    names = SPACES[space].channels
    pixels = Pixels(dict(zip("rgb", counts.colours.T, strict=True)), "opencv")
    levels = [
        _turned(pixels[name].astype(np.int16)) if name == "h" else pixels[name] for name in names
    ]
    bounds = zip(names, best_bounds(counts, levels), strict=True)
    return Rule(" and ".join(_test(name, *bound) for name, bound in bounds))


def _turned(hue: np.ndarray) -> np.ndarray:
    """Rotates hue by half a turn, so that the bounds can lie on either side of red."""
    return (hue + HUE_STEPS // 2) % HUE_STEPS


def _test(name: str, low: int, high: int) -> str:
    if name == "h":
        low, high = _turned(np.array([low, high]))
    if low > high:
        return f"({name} >= {low} or {name} <= {high})"
    return f"{low} <= {name} <= {high}"
