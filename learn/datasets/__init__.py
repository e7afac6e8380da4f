"""Labelled data as people have it: folders of photos and masks, and pixel tables."""

import os
from pathlib import Path

from ...support.errors import InputError
from .dataset import Dataset, Example, Label, Labelled
from .encoding import MaskEncoding
from .pairing import Pair, pair_folders, pairs_under
from .photos import photo_dataset, skinless_dataset
from .table import TABLE_ENDINGS, table_dataset

__all__ = ["Dataset", "Example", "Labelled", "open_dataset", "skinless_dataset"]

Place = str | os.PathLike[str]


def open_dataset(
    path: Place | None = None,
    *,
    images: Place | None = None,
    masks: Place | None = None,
    black_is_skin: bool = False,
    soft_masks: bool = False,
    ignore: Label | list[Label] | None = None,
    columns: str | None = None,
    skin_label: Label | list[Label] | None = None,
    cut_out: str | None = None,
    masks_on: str | None = None,
) -> Dataset:
    """A folder with `images` and `masks` in it, those two folders, or a pixel table.

    `ignore` and `skin_label` are each a mask's value or colour, or a table's label, or a list
    of them. `cut_out` is the background, "black" or "white", of masks cut from the photos.
    `masks_on` says whether masks were drawn on the "shown" or "stored" pixels of turned photos.
    With `soft_masks`, grey is how surely a pixel is skin.
    `columns`, such as "r,g,b,label", describes a table.
    """
    source = _locate(path, images, masks)
    skin, ignored = _labels(skin_label), _labels(ignore)
    if both := [label for label in skin if label in ignored]:
        raise InputError(f"{both[0]} is given to both --skin-label and --ignore")
    if isinstance(source, Path):
        if black_is_skin:
            raise InputError(f"{source}: a table has no black; give --skin-label")
        if cut_out or masks_on or soft_masks:
            raise InputError("--soft-masks, --cut-out and --masks-on are not for pixel tables")
        return table_dataset(source, columns, skin, ignored)
    if columns:
        raise InputError("--columns is for pixel tables, not for photos")
    encoding = MaskEncoding(skin, ignored, black_is_skin, cut_out, soft_masks)
    return photo_dataset(os.fspath(path or images or ""), source, encoding, masks_on)


def _labels(given: Label | list[Label] | None) -> tuple[Label, ...]:
    labels = given if isinstance(given, list) else [] if given is None else [given]
    for label in labels:
        if isinstance(label, tuple) and len(label) != 3:
            raise InputError(f"{label} is not a colour; give several labels as a list")
    return tuple(labels)


def _locate(path: Place | None, images: Place | None, masks: Place | None) -> Path | list[Pair]:
    """A table's file, or the photos with their masks."""
    if images is not None and masks is not None:
        return pair_folders(_inside(path, images), _inside(path, masks))
    if path is None or images is not None or masks is not None:
        raise InputError("give a data set, or both --images and --masks")
    top = Path(path)
    if top.is_file():
        return top
    if not top.is_dir():
        raise InputError(f"{top}: no such folder or file")
    if pairs := pairs_under(top):
        return pairs
    tables = [
        each
        for each in sorted(top.iterdir())
        if each.suffix.lower() in TABLE_ENDINGS
        and not each.name.lower().startswith((".", "readme", "licen"))
    ]
    if len(tables) > 1:
        raise InputError(f"{top} has {len(tables)} tables: name one, such as {tables[0]}")
    if not tables:
        raise InputError(
            f"{top} has no images/ and masks/, and no pixel table; "
            "name other folders with --images and --masks"
        )
    return tables[0]


def _inside(top: Place | None, folder: Place) -> Path:
    """Beside a data set's name, a folder may be given relative to it."""
    inside = Path(top or "", folder)
    return inside if inside.is_dir() else Path(folder)
