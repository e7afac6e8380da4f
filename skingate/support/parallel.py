"""Work spread over the cores. Pillow and numpy release the GIL, so threads are enough."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_ended: ContextVar[threading.Event] = ContextVar("ended")  # of the map that a thread works for


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def parallel_map(
    work: Callable[[T], R], items: Iterable[T], threads: int | None = None
) -> Generator[R, None, None]:
    """Like `map`, with one item in hand for each thread, so that memory stays flat.

    Executor.map would draw all the items at once. By default there is a thread for each core.
    """
    threads = threads or core_count()
    pending: deque[Future[R]] = deque()
    ended = threading.Event()
    with ThreadPoolExecutor(threads, initializer=lambda: _ended.set(ended)) as pool:
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) >= threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            ended.set()


def stop_if_unwanted() -> None:
    """For long work to call now and then, because Ctrl-C reaches only the main thread."""
    if (ended := _ended.get(None)) and ended.is_set():
        raise CancelledError
