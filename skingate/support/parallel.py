"""Work spread over the cores. Pillow and numpy release the GIL, so threads are enough."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import ContextVar

_ended: ContextVar[threading.Event] = ContextVar("ended")  # of the map that a thread works for
_share: ContextVar[int] = ContextVar("share")


def core_count() -> int:
    return os.process_cpu_count() or 1


def free_cores() -> int:
    """The threads of a `parallel_map` share them."""
    return _share.get(core_count())


def parallel_map[T, R](
    work: Callable[[T], R], items: Iterable[T], threads: int | None = None
) -> Generator[R]:
    """Like `map`, with one item in hand for each thread, so that memory stays flat.

    Executor.map would hold more items than that. By default there is a thread for each core.
    """
    threads = threads or core_count()
    pending: deque[Future[R]] = deque()
    ended, share = threading.Event(), max(1, free_cores() // threads)

    def start() -> None:
        _ended.set(ended)
        _share.set(share)

    with ThreadPoolExecutor(threads, initializer=start) as pool:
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
