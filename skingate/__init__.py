"""Skin detection for FPGAs: one description gives a numpy model, a circuit and a bitstream.

The names below load on first use, because every layer imports this package to reach `support`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import build, compare, detect, detect_video, export, score, verify
    from .attached import run, self_test
    from .comparison import Comparison
    from .detector import load_model
    from .evaluation import evaluate
    from .learn.datasets import open_dataset
    from .live import snapshot, watch
    from .models import save_model
    from .network_training import train_network
    from .support.errors import InputError, SkingateError, ToolError
    from .support.infrared import nir_pair
    from .support.pictures import read_rgb
    from .training import tabulate, train

_HOMES = {
    ".api": ("build", "compare", "detect", "detect_video", "export", "score", "verify"),
    ".attached": ("run", "self_test"),
    ".comparison": ("Comparison",),
    ".detector": ("load_model",),
    ".evaluation": ("evaluate",),
    ".learn.datasets": ("open_dataset",),
    ".live": ("snapshot", "watch"),
    ".models": ("save_model",),
    ".network_training": ("train_network",),
    ".training": ("tabulate", "train"),
    ".support.errors": ("InputError", "SkingateError", "ToolError"),
    ".support.infrared": ("nir_pair",),
    ".support.pictures": ("read_rgb",),
}

__all__ = [
    "Comparison",
    "InputError",
    "SkingateError",
    "ToolError",
    "build",
    "compare",
    "detect",
    "detect_video",
    "evaluate",
    "export",
    "load_model",
    "nir_pair",
    "open_dataset",
    "read_rgb",
    "run",
    "save_model",
    "score",
    "self_test",
    "snapshot",
    "tabulate",
    "train",
    "train_network",
    "verify",
    "watch",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
