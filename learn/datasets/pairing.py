"""Which mask belongs to which photo."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...support.errors import InputError, InputWarning
from ...support.pictures import PICTURE_ENDINGS, UNREADABLE_ENDINGS, unreadable
from ...support.text import folded
from ...support.video_names import VIDEO_ENDINGS
from .label_log import read_log

_MARK = "(?:masks?|gt|seg|segmentation|labels?|skin)"
_MARKED = re.compile(f"[-_. ]{_MARK}$|^{_MARK}[-_. ]")
_PARTNERS = (("images", "masks"), ("masks", "images"))
_MEDIA = PICTURE_ENDINGS | UNREADABLE_ENDINGS | VIDEO_ENDINGS
_SYSTEM_FOLDERS = ("__macosx", "$recycle.bin", "system volume information", "@eadir")


@dataclass(frozen=True)
class Pair:
    name: str
    photo: Path
    mask: Path


def pairs_under(top: Path) -> list[Pair]:
    """The pairs of every images/ and masks/ below `top`, or else of a.jpg beside a_mask.png."""
    pairs, lone = [], []
    for folder, subfolders, _ in _walk(top):
        named = {folded(name): folder / name for name in subfolders}
        if "images" in named and "masks" in named:
            pairs += _pair(_media(named["images"]), _media(named["masks"]), named, top)
            subfolders[:] = [name for name in subfolders if folded(name) not in ("images", "masks")]
        else:
            lone += [(named[one], other) for one, other in _PARTNERS if one in named]
    if pairs and lone:
        raise InputError("{} has no {}/ beside it".format(*lone[0]))
    if not pairs and any(map(_is_marked, _media(top))):
        return pair_folders(top, top)
    return pairs


def pair_folders(images: Path, masks: Path) -> list[Pair]:
    photos, drawn = _media(images), _media(masks)
    outer, inner = images.resolve(), masks.resolve()
    if outer == inner:
        photos = [path for path in photos if not _is_marked(path)]
        drawn = [path for path in drawn if _is_marked(path)]
    elif inner.is_relative_to(outer):
        photos = [path for path in photos if not path.resolve().is_relative_to(inner)]
    elif outer.is_relative_to(inner):
        drawn = [path for path in drawn if not path.resolve().is_relative_to(outer)]
    return _pair(photos, drawn, {"images": images, "masks": masks}, images)


def pictures_under(top: Path) -> list[Path]:
    if not top.is_dir():
        raise InputError(f"{top}: no such folder")
    return _checked(_media(top), [], top)


def _checked(photos: list[Path], masks: list[Path], folder: Path) -> list[Path]:
    for path in photos + masks:
        if path.suffix.lower() in UNREADABLE_ENDINGS:
            raise InputError(f"{path}: {unreadable(path)}")
        if path.suffix.lower() in VIDEO_ENDINGS:
            raise InputError(f"{path}: a data set holds no videos: move it out of the folder")
    if not photos:
        raise InputError(f"{folder}: there are no photos in this folder")
    return photos


def _pair(photos: list[Path], masks: list[Path], folders: dict[str, Path], top: Path) -> list[Pair]:
    """A mask goes to the photo of its name; among several, to the one in the same subfolder."""
    photos, masks = _without_dropped(photos, masks, folders)
    _checked(photos, masks, folders["images"])
    by_name: dict[str, list[Path]] = defaultdict(list)
    for photo in photos:
        by_name[folded(photo.stem)].append(photo)
        by_name[folded(photo.name)].append(photo)  # for a.jpg.png

    found: dict[Path, Path] = {}
    spare = []
    for mask in masks:
        stem, unmarked = photo_names(mask)
        named = by_name.get(stem) or by_name.get(unmarked, [])
        if len(named) > 1:
            place = _place(mask, folders["masks"])
            beside = [each for each in named if _place(each, folders["images"]) == place]
            named = [each for each in beside if each.stem == mask.stem] or beside or named
        if len(named) > 1:
            raise InputError(f"{mask} could be the mask of {named[0]} or of {named[1]}")
        if not named:
            spare.append(mask)
        elif found.setdefault(named[0], mask) != mask:
            raise InputError(f"{named[0]} has two masks: {found[named[0]]} and {mask}")

    if alone := [photo for photo in photos if photo not in found]:
        raise InputError(f"{alone[0]} has no mask in {folders['masks']}{_more(alone)}")
    if spare:
        raise InputError(f"{spare[0]} has no photo in {folders['images']}{_more(spare)}")
    return [Pair(photo.relative_to(top).as_posix(), photo, found[photo]) for photo in photos]


def photo_names(mask: Path) -> tuple[str, str]:
    """What a mask's photo could be called, folded: as the mask, or that without its mark."""
    stem = folded(mask.stem)
    return stem, _MARKED.sub("", stem)


def _without_dropped(
    photos: list[Path], masks: list[Path], folders: dict[str, Path]
) -> tuple[list[Path], list[Path]]:
    """In a set that `label` wrote, deleting either file of a pair drops the picture."""
    top, present = folders["images"].parent, {*photos, *masks}
    logged = read_log(top) if folders["masks"] == top / "masks" else []
    stems = {path.with_suffix("") for path in present}  # a touched-up mask may have a new ending
    pairs = [(folders["images"] / each.stem, folders["masks"] / each.stem) for each in logged]
    left = {stem for pair in pairs if len(stems.intersection(pair)) == 1 for stem in pair}
    if left:
        count = f"{len(left) // 2:,} whose photo or mask was deleted"
        warnings.warn(f"{top}: of the pictures, left out {count}", InputWarning, stacklevel=2)

    def kept(paths: list[Path]) -> list[Path]:
        return [path for path in paths if path.with_suffix("") not in left]

    return kept(photos), kept(masks)


def _more(paths: list[Path]) -> str:
    return f", nor have {len(paths) - 1:,} more" if paths[1:] else ""


def _place(path: Path, top: Path) -> str:
    return folded(path.parent.relative_to(top).as_posix())


def _is_marked(path: Path) -> bool:
    return bool(_MARKED.search(folded(path.stem)))


def _media(top: Path) -> list[Path]:
    paths = (folder / name for folder, _, names in _walk(top) for name in names)
    return [path for path in paths if path.suffix.lower() in _MEDIA]


def _walk(top: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Like os.walk, but sorted. It follows links, and skips hidden and system files."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    def wanted(names: list[str]) -> list[str]:
        return sorted(
            name for name in names if name[0] != "." and name.lower() not in _SYSTEM_FOLDERS
        )

    for folder, subfolders, names in os.walk(top, onerror=refuse, followlinks=True):
        here = Path(folder).resolve()
        loops = {name for name in subfolders if here.is_relative_to((here / name).resolve())}
        subfolders[:] = [name for name in wanted(subfolders) if name not in loops]
        yield Path(folder), subfolders, wanted(names)
