"""Reading a photo together with its mask."""

from functools import partial
from pathlib import Path

from PIL import Image

from ...support.errors import InputError
from ...support.pictures import TURNS, opened, orientation, read_rgb
from .dataset import Dataset, Example, Labelled
from .encoding import MaskEncoding
from .masks import read_mask
from .pairing import Pair


def photo_dataset(
    name: str, pairs: list[Pair], encoding: MaskEncoding, masks_on: str | None
) -> Dataset:
    if masks_on not in (None, "shown", "stored"):
        raise InputError(f"--masks-on is shown or stored, not {masks_on!r}")
    turns = [_mask_turn(pair, masks_on) for pair in pairs]  # headers are cheap, so they come first
    encoding = encoding.resolved(name, [pair.mask for pair in pairs])
    loads = (partial(_load, pair, turn, encoding) for pair, turn in zip(pairs, turns, strict=True))
    return Dataset(name, tuple(map(Example, (pair.name for pair in pairs), loads)))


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


def _header(path: Path) -> tuple[tuple[int, int], int]:
    """A picture's size as it is shown, and its EXIF orientation."""
    with opened(path) as image:
        # PNG's own getexif decodes all the pixels, in case the tags lie behind them.
        is_plain = image.format == "PNG" and b"eXIf" not in path.read_bytes()
        tag = orientation(partial(Image.Image.getexif, image) if is_plain else image.getexif)
        return image.size if image.format == "TIFF" else _turned(image.size, tag), tag


def _turned(size: tuple[int, int], tag: int) -> tuple[int, int]:
    return size[::-1] if tag in (5, 6, 7, 8) else size
