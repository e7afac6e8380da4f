"""Which exceptions and warnings are the user's to hear of, and in what words."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..support.errors import InputWarning, SkingateError
from .outcome import complain

# How threads, the loader, OpenCV and PyTorch say what Python calls MemoryError.
_NO_MEMORY = re.compile(
    "can't start new thread|failed to map segment|Insufficient memory|bad_alloc"
    "|can't allocate memory|out of memory"
)


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or bool(_NO_MEMORY.search(str(error)))


def explain(error: Exception) -> str | None:
    """What to tell the user, or None if the fault is the program's own."""
    if isinstance(error, SkingateError):
        return str(error)
    if is_out_of_memory(error):
        return "out of memory"
    if isinstance(error, OSError):
        name, reason = error.filename2 or error.filename, error.strerror or str(error)
        return f"{name}: {reason}" if name else reason
    return None


@contextmanager
def told_warnings() -> Iterator[list[str]]:
    """Tell each warning about an input once, as a plain line, and collect them."""
    told: list[str] = []
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *more: Any, **named: Any) -> None:
        if category is not InputWarning:
            usual(message, category, *more, **named)
        elif str(message) not in told:
            told.append(str(message))
            complain(str(message))

    warnings.simplefilter("always", InputWarning)
    warnings.showwarning = show
    try:
        yield told
    finally:
        warnings.showwarning = usual
