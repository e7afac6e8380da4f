"""Picture files, read the way a viewer shows them."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageFile, PngImagePlugin, UnidentifiedImageError

from .errors import InputError
from .files import replacing

MAX_PIXELS = 256_000_000

# Pillow reads many more formats, but some of them start outside programs.
_FORMATS = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "PNG": (".png",),
    "BMP": (".bmp",),
    "GIF": (".gif",),
    "PPM": (".ppm", ".pgm", ".pbm", ".pnm"),
    "TIFF": (".tif", ".tiff"),
    "WEBP": (".webp",),
}
PICTURE_ENDINGS = frozenset(ending for endings in _FORMATS.values() for ending in endings)

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_STRIP_PIXELS = 1 << 18  # converting a strip at a time saves several copies of a large picture
_SIGNATURE = ("Software", "skingate")
_TOO_LARGE = f"over the limit of {MAX_PIXELS // 10**6} million pixels in a frame"

# Pillow's own limit is lower than ours, and it has no setting for a single call.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def read_rgb(path: str | os.PathLike[str]) -> np.ndarray:
    """Read a picture as a height x width x 3 array of uint8, in R, G, B order."""
    with opened(path) as image:
        return image_to_rgb(image)


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[ImageFile.ImageFile]:
    """Whatever goes wrong in the block is reported under the file's name."""
    try:
        with Image.open(path, formats=list(_FORMATS)) as image:
            yield image
    except Exception as error:  # Pillow's decoders report damage with many kinds of error
        raise InputError(f"{os.fspath(path)}: {_cause(Path(path), error)}") from error


def image_to_rgb(image: Image.Image) -> np.ndarray:
    """Turn a Pillow image upright, bring it to 8 bits and lay it over white."""
    check_size(*image.size)
    image = upright(image)
    width, height = image.size
    rgb = np.empty((height, width, 3), np.uint8)
    rows = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        rgb[top : top + rows] = _flatten(image.crop((0, top, width, min(top + rows, height))))
    return rgb


def check_size(width: int, height: int) -> None:
    if width * height == 0:
        raise InputError(f"{width}x{height} holds no pixels")
    if width * height > MAX_PIXELS:
        raise InputError(f"{width}x{height} is {_TOO_LARGE}")


def to_image(pixels: np.ndarray) -> Image.Image:
    """A Pillow image of a grey or RGB array, or of a mask as 0 and 255."""
    return Image.fromarray(pixels * np.uint8(255) if pixels.dtype == bool else pixels)


def write_png(path: Path, pixels: np.ndarray) -> Path:
    """Write a result, signed so that a later run over its folder does not take it for a photo."""
    notes = PngImagePlugin.PngInfo()
    notes.add_text(*_SIGNATURE)
    with replacing(path) as draft:
        to_image(pixels).save(draft, "PNG", pnginfo=notes, compress_level=1)
    return path


def is_signed(path: Path) -> bool:
    """Whether `write_png` wrote this file."""
    key, value = _SIGNATURE
    try:
        with PngImagePlugin.PngImageFile(path) as image:
            return image.info.get(key) == value
    except (OSError, SyntaxError, ValueError):
        return False


def upright(image: Image.Image) -> Image.Image:
    """ImageOps.exif_transpose also rewrites the other tags, and fails if one is mistyped."""
    image.load()  # a TIFF turns itself as it loads
    try:
        turn = TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, ValueError, struct.error):
        turn = None  # viewers pass over metadata that they cannot read
    return image if turn is None else image.transpose(turn)


def _flatten(image: Image.Image) -> np.ndarray:
    if image.mode.startswith(("I", "F")):
        image = _narrow_grey(image)
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", layer.size, "white")
        image.paste(layer, mask=layer)
    return np.asarray(image.convert("RGB"))


def _narrow_grey(image: Image.Image) -> Image.Image:
    """Scale deep grey to 8 bits, which Pillow's own conversion would clip to white."""
    deep = np.asarray(image)
    # The high byte is what Pillow keeps of 16-bit colour, and OpenCV of both.
    scaled = np.nan_to_num(deep) * 255 + 0.5 if image.mode == "F" else deep >> 8
    grey = scaled.clip(0, 255).astype(np.uint8)
    if "transparency" in image.info:
        grey[deep == image.info["transparency"]] = 255
    return Image.fromarray(grey)


def _cause(path: Path, error: Exception) -> str:
    match error:
        case InputError():
            return str(error)
        case Image.DecompressionBombError():
            return f"the picture is {_TOO_LARGE}"
        case MemoryError():
            return "there is not enough memory to read it"
        case UnidentifiedImageError() if path.stat().st_size == 0:
            return "the file is empty"
        case UnidentifiedImageError():
            return f"not a picture ({', '.join(_FORMATS)}), or its header is damaged or cut off"
        case OSError(strerror=str(reason)):
            return reason
        case _:
            return f"the picture is cut off or damaged ({error})"
