"""Which files a batch reads, and what their results are called."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from .errors import InputError
from .ownership import is_result
from .pictures import PICTURE_ENDINGS, UNREADABLE_ENDINGS, unreadable
from .text import folded
from .video_names import VIDEO_ENDINGS, members, stem_of

_STEM_BYTES = 230  # leaves room for a number and an ending in a file name's 255 bytes


@dataclass(frozen=True)
class Item:
    """One input, and the folder and stem of its results."""

    source: Path
    out: Path
    stem: str

    def output(self, ending: str) -> Path:
        return self.out / (self.stem + ending)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs away from these results, while they grow."""
        self.out.mkdir(parents=True, exist_ok=True)
        path = self.out / f".{self.stem}.lock"
        try:
            held = FileLock(path, thread_local=False).acquire(blocking=False)
        except Timeout:
            busy = f"another run is writing {self.output('.*')}: choose another --out"
            raise InputError(f"{self.source}: {busy}") from None
        with held:
            try:
                yield
            finally:
                with suppress(OSError):  # Windows keeps an open file
                    path.unlink()


def find_pictures(
    inputs: Iterable[Path], refuse: Callable[[InputError], None], skip: Callable[[Path], None]
) -> list[Path]:
    """Each file that is named and each picture or video under a named folder, once, in order.

    `skip` is told of a folder's other files, but for hidden ones and earlier results.
    """
    found: dict[str, Path] = {}
    for given in inputs:
        paths = list(_walk(given, refuse, skip)) if os.path.isdir(given) else [given]
        if not paths:
            refuse(InputError(f"{given}: there are no pictures in this folder"))
        for path in paths:
            found.setdefault(_location(path), path)
    return list(found.values())


def name_outputs(
    sources: Sequence[Path], out: Path, endings: Sequence[str], shared: Sequence[str] = ()
) -> list[Item]:
    """Give each source a stem under which no result lands on another result or on an input.

    A source keeps its own stem if it can, and otherwise gets STEM-2, STEM-3 and so on.
    `shared` names the files that the batch writes once, such as a report.
    """
    folder = os.path.realpath(out)
    read = [each for path in sources for each in (path, *members(path))]
    taken = {folded(locate(path)) for path in read for locate in (_location, os.path.realpath)}
    for name in shared:
        if folded(os.path.join(folder, name)) in taken:
            raise InputError(f"{out / name} is an input and would be overwritten")

    def claim(stem: str) -> bool:
        wanted = {folded(os.path.join(folder, stem + ending)) for ending in endings}
        if free := taken.isdisjoint(wanted):
            taken.update(wanted)
        return free

    stems = list(map(short_stem, sources))
    # Every source tries its own stem first, so that a numbered one never displaces photo-2.jpg.
    clashes = [index for index, stem in enumerate(stems) if not claim(stem)]
    counters = {stems[index]: itertools.count(2) for index in clashes}
    for index in clashes:
        numbered = (f"{stems[index]}-{number}" for number in counters[stems[index]])
        stems[index] = next(filter(claim, numbered))
    return [Item(path, out, stem) for path, stem in zip(sources, stems, strict=True)]


def short_stem(source: Path) -> str:
    return os.fsencode(stem_of(source))[:_STEM_BYTES].decode(errors="ignore")


def _walk(
    top: Path, refuse: Callable[[InputError], None], skip: Callable[[Path], None]
) -> Iterator[Path]:
    def closed(error: OSError) -> None:
        refuse(InputError(f"{error.filename}: {error.strerror}"))

    for folder, subfolders, names in os.walk(top, onerror=closed):
        subfolders[:] = _visible(subfolders)
        links = [name for name in subfolders if os.path.islink(os.path.join(folder, name))]
        for path in (Path(folder, name) for name in _visible(names) + links):
            ending = path.suffix.lower()
            if path.is_fifo() or path.is_dir():  # a pipe would wait for ever, and a link may loop
                skip(path)
            elif is_result(path):
                continue
            elif ending in PICTURE_ENDINGS or ending in VIDEO_ENDINGS:
                yield path
            elif ending in UNREADABLE_ENDINGS:
                refuse(InputError(f"{path}: {unreadable(path)}"))
            else:
                skip(path)


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("."))


def _location(path: Path) -> str:
    """Where the name itself lies: unlike realpath, this does not follow a linked file."""
    return os.path.join(os.path.realpath(path.parent), path.name)
