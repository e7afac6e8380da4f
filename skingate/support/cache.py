"""A cache of folders, each named by the hash of everything that went into it."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

from .files import writing


def cache_root() -> Path:
    return Path(os.environ.get("SKINGATE_CACHE") or user_cache_path("skingate")).absolute()


def cached(kind: str, content: Iterable[str | bytes], make: Callable[[Path], object]) -> Path:
    """Return the folder for `content`, calling `make` to fill it if there is none yet.

    The folder gets its name only once it is complete, and parallel runs wait for each other.
    What a read-only cache lacks is made elsewhere, and lasts as long as the process.
    """
    digest = hashlib.sha256()
    for part in content:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    name = Path(kind, digest.hexdigest()[:32])
    if (entry := cache_root() / name).exists():
        return entry
    nearest = next(each for each in entry.parents if each.exists())
    root = cache_root() if os.access(nearest, os.W_OK) else Path(_scratch().name)
    entry = root / name
    entry.parent.mkdir(parents=True, exist_ok=True)
    with writing(root), FileLock(entry.with_suffix(".lock")):
        if not entry.exists():
            draft = entry.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)  # left by a run that was killed
            draft.mkdir()
            try:
                make(draft)
                draft.rename(entry)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    return entry


@cache
def _scratch() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="skingate-", ignore_cleanup_errors=True)
