"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

_PROBE_BYTES = 1 << 14


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a failed write under `path`: a full disk names no file, and a draft means nothing."""
    try:
        yield
    except OSError as error:
        if error.filename is not None and ".draft" not in str(error.filename):
            raise
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path, which takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{secrets.token_hex(8)}{path.suffix}")
    with writing(path):
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes) -> Path:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def require_room(folder: Path, size: int = 0) -> None:
    """Raise OSError unless a file in `folder` can grow beyond `size` bytes."""
    try:
        with TemporaryFile(dir=folder) as probe:
            probe.seek(size)
            probe.write(os.urandom(_PROBE_BYTES))  # which no file system can compress
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(folder)) from error
