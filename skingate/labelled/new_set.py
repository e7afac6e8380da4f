"""The data set that `label` writes: its files' names, and what it already holds."""

import hashlib
import itertools
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ..learn.datasets.label_log import LABELLER_NOTE, SOFT_NOTE, Entry, append, read_log
from ..learn.datasets.pairing import photo_names
from ..support.batch import short_stem
from ..support.errors import InputError
from ..support.files import write_whole
from ..support.ownership import protect
from ..support.pictures import PICTURE_ENDINGS, is_signed, read_with_doubt, write_png
from ..support.text import folded

_UNSURE = 26, 230  # chances of 10 % to 90 %


@dataclass(frozen=True, eq=False)
class Unlabelled:
    """A photo, or frame number `frame` of a video."""

    source: Path
    rgb: np.ndarray
    frame: int | None = None

    @cached_property
    def stem(self) -> str:
        stem = short_stem(self.source).lstrip(".") or "picture"  # a set's hidden files do not count
        return stem if self.frame is None else f"{stem}-{self.frame:06d}"

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.rgb.tobytes()).hexdigest()[:24]


class NewSet:
    """`settings` must be those of the pictures that `folder` already holds."""

    def __init__(self, folder: Path, settings: str, soft: bool, force: bool) -> None:
        self._folder, self._settings, self._soft, self._force = folder, settings, soft, force
        self._images, self._masks = folder / "images", folder / "masks"
        self._entries: list[Entry] = []
        self._known: set[tuple[str, str]] = set()
        self._logged: set[str] = set()
        for entry in read_log(folder):
            if entry.settings != settings:
                raise InputError(
                    f"{folder} was labelled with another head, or another choice of --soft: "
                    "choose another --out"
                )
            self._note(entry)
        files = [*self._images.rglob("*"), *self._masks.rglob("*")]
        self._taken = {folded(name) for path in files for name in (path.stem, path.name)}
        drawn = (each for each in self._masks.rglob("*.*") if not is_signed(each))
        self._drawn = {(each.parent, name) for each in drawn for name in photo_names(each)}
        self.drawn_before = 0  # photos in images/ that have been passed over for a person's mask

    def wants(self, picture: Unlabelled) -> bool:
        """Whether it is neither done nor has a mask of a person's own."""
        if (inside := self._inside(picture)) is None:
            return (picture.stem, picture.digest) not in self._known
        if (f"images/{inside.as_posix()}", picture.digest) in self._known:
            return False
        folders, names = (self._masks, self._masks / inside.parent), (inside.stem, inside.name)
        is_drawn = not self._drawn.isdisjoint(itertools.product(folders, map(folded, names)))
        self.drawn_before += is_drawn
        return not is_drawn

    def add(self, picture: Unlabelled, chances: np.ndarray, labeller: str) -> None:
        image = self._place(picture)
        unsure = np.count_nonzero((chances >= _UNSURE[0]) & (chances < _UNSURE[1]))
        doubt = unsure / (np.count_nonzero(chances >= _UNSURE[0]) + chances.size / 1000)
        name = image.relative_to(self._images).as_posix()
        entry = Entry(name, picture.stem, picture.digest, round(float(doubt), 3), self._settings)
        protect([mask := self.mask_of(entry)], self._force)
        if not image.exists():
            if _is_copied(picture):
                write_whole(image, picture.source.read_bytes())
            else:
                write_png(image, picture.rgb)
        notes = {LABELLER_NOTE: labeller} | ({SOFT_NOTE: "yes"} if self._soft else {})
        write_png(mask, chances if self._soft else chances >= 128, notes)
        append(self._folder, entry)
        self._note(entry)

    def kept(self) -> list[Entry]:
        """The pictures of which nobody has deleted a file."""
        return [e for e in self._entries if self.image_of(e).exists() and self.mask_of(e).exists()]

    def image_of(self, entry: Entry) -> Path:
        return self._images / entry.image

    def mask_of(self, entry: Entry) -> Path:
        return self._masks / f"{entry.stem}.png"

    def _note(self, entry: Entry) -> None:
        self._entries.append(entry)
        # The copy in images/ is known too, as a later run's folders may hold the set itself.
        self._known |= {(name, entry.digest) for name in (entry.source, f"images/{entry.image}")}
        self._logged |= {folded(entry.stem), folded(entry.image)}

    def _inside(self, picture: Unlabelled) -> Path | None:
        """Where in images/ a photo lies, if it does."""
        source, images = Path(os.path.abspath(picture.source)), os.path.abspath(self._images)
        is_inside = _is_copied(picture) and source.is_relative_to(images)
        return source.relative_to(images) if is_inside else None

    def _place(self, picture: Unlabelled) -> Path:
        """A photo in images/ stays there. Any other gets a stem that no file of the set has."""
        if inside := self._inside(picture):
            if folded(inside.with_suffix("").as_posix()) in self._logged:
                raise InputError(f"{picture.source}: the set has had another photo of this stem")
            return self._images / inside
        ending = picture.source.suffix if _is_copied(picture) else ".png"
        for number in itertools.count(1):
            path = self._images / f"{picture.stem}{f'-{number}' * (number > 1)}{ending}"
            names = {folded(path.stem), folded(path.name)}
            if not names & self._logged and (not names & self._taken or _holds(path, picture)):
                break
        return path


def _is_copied(picture: Unlabelled) -> bool:
    is_file = picture.frame is None and picture.source.is_file()
    return is_file and picture.source.suffix.lower() in PICTURE_ENDINGS


def _holds(path: Path, picture: Unlabelled) -> bool:
    """As it does if a run was killed before it had logged the picture."""
    return path.is_file() and np.array_equal(read_with_doubt(path)[0], picture.rgb)
