"""An earlier run's report must not pass for the result of a run that failed."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..support.ownership import is_result


def discard(reports: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Delete those that skingate wrote. Call it first, since a killed run cannot tidy up."""
    kept = set(map(os.path.realpath, inputs))
    for path in reports:
        with suppress(OSError):  # writing the new one will tell the cause
            if path.is_file() and os.path.realpath(path) not in kept and is_result(path):
                path.unlink()
