"""A command's inputs: found, named and read, with the bad ones told and passed over."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from ..support.batch import Item, find_pictures, name_outputs
from ..support.errors import InputError
from ..support.infrared import nir_pair
from ..support.ownership import protect
from ..support.parallel import parallel_map
from ..support.pictures import Check, read_rgb
from ..support.progress import progress
from ..support.video import Video
from ..support.video_names import is_video
from .outcome import Outcome, complain, concluded


def any_size(width: int, height: int) -> None:
    pass


class Inputs:
    def __init__(
        self,
        given: Sequence[Path],
        out: Path,
        endings: Sequence[str],
        shared: Sequence[str] = (),
        nir: Path | None = None,
        check: Check = any_size,
        force: bool = False,
        kept: Sequence[Path] = (),
    ) -> None:
        """`nir` is the second band of a near-infrared pair, whose first is the one input.

        `check` raises InputError for a size of frame that the command cannot take. An input
        whose results would replace someone else's file is refused, unless `force` is given.
        """
        self._check, self._endings, self._force = check, endings, force
        self.errors: list[str] = []
        self._skipped: list[Path] = []
        protect((out / name for name in shared), force)
        sources = find_pictures(given, self.refuse, self._skipped.append)
        if nir and (len(sources) != 1 or is_video(sources[0])):
            raise InputError("--nir is the second band of one picture, so give exactly one picture")
        # The second band and the files in `kept` are named too, so that no output overwrites them.
        items = name_outputs([*sources, *filter(None, [nir]), *kept], out, endings, shared)
        self._items = list(filter(self._is_writable, items[: len(sources)]))
        self._read = partial(_read, nir=nir, check=check)

    def _is_writable(self, item: Item) -> bool:
        unused = (".png",) if is_video(item.source) else (".mkv", ".mp4")
        try:
            endings = (each for each in self._endings if not each.endswith(unused))
            protect(map(item.output, endings), self._force)
        except InputError as error:
            self.refuse(error)
            return False
        return True

    @property
    def sources(self) -> list[Path]:
        return [item.source for item in self._items]

    def __iter__(self) -> Iterator[tuple[Item, np.ndarray | Video]]:
        total = len(self._items)
        with progress("pictures", total, "picture") as bar:
            for item, rgb in zip(self._items, parallel_map(self._read, self._items), strict=True):
                # macOS lets only the main thread ask for a camera.
                found = _open_video(item) if rgb is None else rgb
                if isinstance(found, InputError):
                    self.refuse(found)
                elif self.fits(item, found, self._check):
                    yield from self._alone(item, found)
                bar.update()

    def _alone(
        self, item: Item, found: np.ndarray | Video
    ) -> Iterator[tuple[Item, np.ndarray | Video]]:
        """A picture's results appear whole, but two runs would mix up a video's."""
        with ExitStack() as stack:
            if isinstance(found, Video) and self._endings:
                try:
                    stack.enter_context(item.locked())
                except InputError as error:
                    return self.refuse(error)
            yield item, found

    def frames(self, video: Video, most: int | None) -> Iterator[np.ndarray]:
        """A video's frames, up to any damage."""
        total = min(filter(None, (video.count, most)), default=None)
        with progress(video.source.name, total, "frame") as bar:
            try:
                for rgb in islice(video, most):
                    yield rgb
                    bar.update()
            except InputError as error:
                self.refuse(error)

    def nothing(self) -> Outcome:
        """The outcome of a comparison that had no input to run."""
        return self.conclude(Outcome({"pixels": 0, "mismatches": 0, "files": []}, []))

    def conclude(self, outcome: Outcome) -> Outcome:
        return concluded(outcome, self.errors, self._skipped)

    def fits(self, item: Item, found: np.ndarray | Video, check: Check) -> bool:
        """Whether an input passes `check`. If not, it is refused."""
        try:
            check(found.shape[1], found.shape[0])
        except InputError as error:
            self.refuse(InputError(f"{item.source}: {error}"))
            return False
        return True

    def refuse(self, error: InputError) -> None:
        self.errors.append(str(error))
        complain(str(error))


def _open_video(item: Item) -> Video | InputError:
    try:
        return Video(item.source)
    except InputError as error:
        return error


def _read(item: Item, nir: Path | None, check: Check) -> np.ndarray | InputError | None:
    if is_video(item.source):
        return None
    try:
        if nir:
            return nir_pair(item.source, nir)
        return read_rgb(item.source, partial(_check_header, check))
    except InputError as error:
        return error


def _check_header(check: Check, width: int, height: int) -> None:
    """Refuse a picture before it is decoded, unless turning it upright might make it fit."""
    with suppress(InputError):
        return check(height, width)
    check(width, height)
