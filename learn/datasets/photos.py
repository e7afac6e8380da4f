"""Reading a photo together with its mask."""

import os
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ...support.errors import InputError, InputWarning
from ...support.pictures import TURNS, opened, orientation, read_rgb
from .dataset import Dataset, Example, Labelled
from .encoding import MaskEncoding
from .label_log import LABELLER_NOTE, SOFT_NOTE
from .masks import read_mask
from .pairing import Pair, pictures_under


def photo_dataset(
    name: str, pairs: list[Pair], encoding: MaskEncoding, masks_on: str | None
) -> Dataset:
    if masks_on not in (None, "shown", "stored"):
        raise InputError(f"--masks-on is shown or stored, not {masks_on!r}")
    # Headers are cheap, so they come first.
    notes = [_notes(pair.mask) for pair in pairs]
    turns = [
        _mask_turn(pair, "shown" if LABELLER_NOTE in note else masks_on)
        for pair, note in zip(pairs, notes, strict=True)
    ]
    # What `label`'s masks mean is known, so that they can be mixed with any others.
    others = [pair.mask for pair, note in zip(pairs, notes, strict=True) if not note]
    if len(others) < len(pairs) and (encoding.skin or encoding.black_is_skin or encoding.cut_out):
        doubt = f"{name}: in its model-labelled masks white is skin, whatever the options say"
        warnings.warn(doubt, InputWarning, stacklevel=2)
    usual = encoding.resolved(name, others) if others else encoding
    examples = []
    for pair, turn, note in zip(pairs, turns, notes, strict=True):
        own = MaskEncoding((), encoding.ignore, False, None, soft=SOFT_NOTE in note)
        load = partial(_load, pair, turn, own if note else usual)
        examples.append(Example(pair.name, load, note.get(LABELLER_NOTE, "")))
    return Dataset(name, tuple(examples))


def skinless_dataset(folder: str | os.PathLike[str]) -> Dataset:
    """All the pictures in a folder, which hold no skin and so need no masks."""

    def load(path: Path) -> Labelled:
        rgb = read_rgb(path)
        return Labelled(rgb, np.zeros(rgb.shape[:2], bool))

    top = Path(folder)
    if (top / "masks").is_dir():
        raise InputError(f"{top} has masks/: give it as a data set, or name its images/ alone")
    paths = pictures_under(top)
    examples = (Example(path.relative_to(top).as_posix(), partial(load, path)) for path in paths)
    return Dataset(os.fspath(folder), tuple(examples))


def _load(pair: Pair, turn: Image.Transpose | None, encoding: MaskEncoding) -> Labelled:
    return encoding.apply(read_mask(pair.mask, turn), read_rgb(pair.photo))


def _mask_turn(pair: Pair, masks_on: str | None) -> Image.Transpose | None:
    """A mask that was drawn on the stored pixels is turned with its photo."""
    (size, tag), (drawn, own_tag) = _header(pair.photo), _header(pair.mask)
    fits_stored = tag in TURNS and own_tag not in TURNS and drawn == _turned(size, tag)
    if not fits_stored and drawn != size:
        sizes = "the mask is {}x{}, but {} is {}x{}".format(*drawn, pair.photo, *size)
        raise InputError(f"{pair.mask}: {sizes}")
    if fits_stored and drawn == size and masks_on is None:
        raise InputError(
            f"{pair.photo} is turned or mirrored by its EXIF tag, and its mask fits either way: "
            "give --masks-on shown if it matches what a viewer shows, or else --masks-on stored"
        )
    return TURNS[tag] if fits_stored and (drawn != size or masks_on == "stored") else None


def _notes(path: Path) -> dict[Any, Any]:
    with opened(path) as image:
        return {key: image.info[key] for key in (LABELLER_NOTE, SOFT_NOTE) if key in image.info}


def _header(path: Path) -> tuple[tuple[int, int], int]:
    """A picture's size as it is shown, and its EXIF orientation."""
    with opened(path) as image:
        # PNG's own getexif decodes all the pixels, in case the tags lie behind them.
        is_plain = image.format == "PNG" and b"eXIf" not in path.read_bytes()
        tag = orientation(partial(Image.Image.getexif, image) if is_plain else image.getexif)
        return image.size if image.format == "TIFF" else _turned(image.size, tag), tag


def _turned(size: tuple[int, int], tag: int) -> tuple[int, int]:
    return size[::-1] if tag in (5, 6, 7, 8) else size
