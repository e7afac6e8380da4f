"""Skin detection for FPGAs: one description gives a numpy model, a circuit and a bitstream.

The names below load on first use, because every layer imports this package to reach `support`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .hardware.attached import run, self_test
    from .hardware.circuit import build, compare, export, verify
    from .hardware.comparison import Comparison
    from .hardware.dut import Dut
    from .hardware.live import snapshot, tune, watch
    from .labelled.evaluation import evaluate
    from .labelled.labelling import label
    from .labelled.network_training import train_network
    from .labelled.training import tabulate, train
    from .learn.datasets import open_dataset
    from .models import save_model
    from .software.detector import load_model
    from .software.finding import detect, detect_video, score
    from .support.errors import InputError, InputWarning, SkingateError, ToolError
    from .support.infrared import nir_pair
    from .support.pictures import read_rgb

_HOMES = {
    ".hardware.attached": ("run", "self_test"),
    ".hardware.circuit": ("build", "compare", "export", "verify"),
    ".hardware.comparison": ("Comparison",),
    ".hardware.dut": ("Dut",),
    ".hardware.live": ("snapshot", "tune", "watch"),
    ".labelled.evaluation": ("evaluate",),
    ".labelled.labelling": ("label",),
    ".labelled.network_training": ("train_network",),
    ".labelled.training": ("tabulate", "train"),
    ".learn.datasets": ("open_dataset",),
    ".models": ("save_model",),
    ".software.detector": ("load_model",),
    ".software.finding": ("detect", "detect_video", "score"),
    ".support.errors": ("InputError", "InputWarning", "SkingateError", "ToolError"),
    ".support.infrared": ("nir_pair",),
    ".support.pictures": ("read_rgb",),
}

__all__ = [
    "Comparison",
    "Dut",
    "InputError",
    "InputWarning",
    "SkingateError",
    "ToolError",
    "build",
    "compare",
    "detect",
    "detect_video",
    "evaluate",
    "export",
    "label",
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
    "tune",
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
