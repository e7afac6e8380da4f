"""The errors that a user is meant to read."""

import re

_UNSAFE = re.compile(r"\n(?!  )|[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# How threads, the loader, OpenCV and PyTorch say what Python calls MemoryError.
_NO_MEMORY = re.compile(
    "can't start new thread|failed to map segment|Insufficient memory|bad_alloc"
    "|can't allocate memory|out of memory"
)


class SkingateError(Exception):
    """Bad input or a missing tool. The command line prints it and exits with status 2."""


class InputError(SkingateError, ValueError):
    """A file, rule or option that cannot be used."""


class ToolError(SkingateError):
    """An outside program that is missing or has failed."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


def explain(error: Exception) -> str | None:
    """What to tell the user, or None if the fault is the program's own."""
    if isinstance(error, SkingateError):
        return str(error)
    if isinstance(error, MemoryError) or _NO_MEMORY.search(str(error)):
        return "out of memory"
    if isinstance(error, OSError):
        name, reason = error.filename2 or error.filename, error.strerror or str(error)
        return f"{name}: {reason}" if name else reason
    return None


def printable(text: str) -> str:
    """`text` with all that would steer a terminal spelt out. Indented further lines stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
