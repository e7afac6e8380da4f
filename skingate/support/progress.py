"""Progress on standard error, drawn only on a terminal and only once work has proved slow."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from .text import printable

_QUIET_SECONDS = 0.7

# Its own lock is for processes, and starts one more of them to look after it.
tqdm.set_lock(threading.RLock())


def progress(label: str, total: int | None, unit: str) -> tqdm:
    return tqdm(
        desc=printable(label),
        total=total,
        unit=unit,
        unit_scale=total is None or total >= 1000,
        delay=_QUIET_SECONDS,
        disable=None,
        leave=False,
    )


@contextmanager
def waiting(label: str) -> Iterator[None]:
    """Show the elapsed time of work whose length is unknown."""
    done = threading.Event()
    bar = tqdm(
        desc=label, bar_format="{desc} [{elapsed}]", delay=_QUIET_SECONDS, disable=None, leave=False
    )

    def tick() -> None:
        while not done.wait(0.25):
            bar.update()

    with bar:
        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
