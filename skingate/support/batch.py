"""Which files a batch reads, and what their results are called."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError
from .pictures import PICTURE_ENDINGS, is_signed
from .text import folded
from .video import is_recording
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


def find_pictures(inputs: Iterable[Path], refuse: Callable[[InputError], None]) -> list[Path]:
    """Each file that is named and each picture or video under a named folder, once, in order."""
    found: dict[str, Path] = {}
    for given in inputs:
        paths = list(_walk(given, refuse)) if os.path.isdir(given) else [given]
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

    stems = [os.fsencode(stem_of(path))[:_STEM_BYTES].decode(errors="ignore") for path in sources]
    # Every source tries its own stem first, so that a numbered one never displaces photo-2.jpg.
    clashes = [index for index, stem in enumerate(stems) if not claim(stem)]
    counters = {stems[index]: itertools.count(2) for index in clashes}
    for index in clashes:
        numbered = (f"{stems[index]}-{number}" for number in counters[stems[index]])
        stems[index] = next(filter(claim, numbered))
    return [Item(path, out, stem) for path, stem in zip(sources, stems, strict=True)]


def _walk(top: Path, refuse: Callable[[InputError], None]) -> Iterator[Path]:
    """The pictures and videos under a folder, without hidden files and earlier results."""

    def unreadable(error: OSError) -> None:
        refuse(InputError(f"{error.filename}: {error.strerror}"))

    for folder, subfolders, names in os.walk(top, onerror=unreadable):
        subfolders[:] = _visible(subfolders)
        for path in (Path(folder, name) for name in _visible(names)):
            if path.is_fifo():  # opening it would wait for ever
                continue
            if path.suffix.lower() in PICTURE_ENDINGS and not is_signed(path):
                yield path
            if path.suffix.lower() in VIDEO_ENDINGS and not is_recording(path):
                yield path


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("."))


def _location(path: Path) -> str:
    """Where the name itself lies: unlike realpath, this does not follow a linked file."""
    return os.path.join(os.path.realpath(path.parent), path.name)
