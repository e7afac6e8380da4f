"""Options of our own circuit that mean nothing for someone else's hardware."""

import warnings
from collections.abc import Mapping
from typing import Any

from ..support.errors import InputError, InputWarning

_SHAPE_OURS = ("interface", "family", "tunable", "control")
_NEED_A_CIRCUIT = ("sim", "stalls", "trace", *_SHAPE_OURS, "max_size")


def warn_for_dut(given: Mapping[str, Any]) -> None:
    """Only a warning, so that the options of an `export` can be repeated to check its result."""
    for name in _SHAPE_OURS:
        if given.get(name):
            text = f"--{name} shapes skingate's own circuit, and has no effect with --dut"
            warnings.warn(text, InputWarning, stacklevel=3)


def refuse_for_dump(given: Mapping[str, Any]) -> None:
    unused = [name for name in _NEED_A_CIRCUIT if given.get(name)]
    if unused := unused + ["lanes"] * (given.get("lanes") not in (None, 1)):
        option = unused[0].replace("_", "-")
        raise InputError(f"--against simulates nothing, so it takes no --{option}")
