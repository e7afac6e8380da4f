"""Picture files, read as cv2.imread gives them wherever that is what a viewer shows."""

import base64
import io
import os
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile, PngImagePlugin, UnidentifiedImageError

from .errors import InputError, InputWarning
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
    "AVIF": (".avif",),
}
PICTURE_ENDINGS = frozenset(ending for endings in _FORMATS.values() for ending in endings)
UNREADABLE_ENDINGS = frozenset(
    {".heic", ".heif", ".hif", ".jxl", ".jp2", ".j2k", ".exr", ".hdr", ".tga", ".psd"}
    | {".dng", ".raw", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2", ".pef", ".srw"}
)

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
GREY = "it is grey, and skin is found by its colour"
_END_OF_JPEG = b"\xff\xd9"
_SIGNATURE = ("Software", "skingate")
_TOO_LARGE = f"over the limit of {MAX_PIXELS // 10**6} million pixels in a frame"

# Pillow's own limit is lower than ours, and it has no setting for a single call.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # our own messages name the file

Check = Callable[[int, int], None]  # raises InputError for a width and height that will not do


def read_rgb(path: str | os.PathLike[str], check: Check | None = None) -> np.ndarray:
    """Read a picture as a height x width x 3 array of uint8, in R, G, B order.

    `check` is given the stored size before any pixel is decoded.
    """
    rgb, doubt = read_with_doubt(path, check)
    if doubt:
        warnings.warn(f"{os.fspath(path)}: {doubt}", InputWarning, stacklevel=2)
    return rgb


def read_with_doubt(
    path: str | os.PathLike[str], check: Check | None = None
) -> tuple[np.ndarray, str | None]:
    """The picture, and any reason why it may not be what its owner expects."""
    with opened(path) as image:
        check_size(*image.size)
        if check:
            check(*image.size)
        assert image.fp
        image.fp.seek(0)
        content = image.fp.read()  # through Pillow's file, because a pipe can be read only once
        rgb = image_to_rgb(image) if _opencv_misreads(image) else _decode(content, image)
        return rgb, _doubt(image, content, rgb)


def is_grey(rgb: np.ndarray) -> bool:
    """Whether it shows something, with no colour at all. A sample rules most pictures out."""
    views = rgb[::16, ::16], rgb
    return all((each == each[..., :1]).all() for each in views) and rgb.min() < rgb.max()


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


def unreadable(path: Path) -> str:
    return f"{path.suffix[1:].upper()} pictures cannot be read: save it as PNG or JPEG"


def to_image(pixels: np.ndarray) -> Image.Image:
    """A Pillow image of a grey or RGB array, or of a mask as 0 and 255."""
    return Image.fromarray(pixels * np.uint8(255) if pixels.dtype == bool else pixels)


def data_address(image: Image.Image, form: str) -> str:
    encoded = io.BytesIO()
    image.save(encoded, form, quality=85, compress_level=3)
    return f"data:image/{form.lower()};base64,{base64.b64encode(encoded.getvalue()).decode()}"


def write_png(path: Path, pixels: np.ndarray, texts: dict[str, str] | None = None) -> Path:
    """Write a result, signed so that a later run over its folder does not take it for a photo."""
    notes = PngImagePlugin.PngInfo()
    for note in _SIGNATURE, *(texts or {}).items():
        notes.add_text(*note)
    with replacing(path) as draft:
        to_image(pixels).save(draft, "PNG", pnginfo=notes, compress_level=1)
    return path


def is_signed(path: Path) -> bool:
    """Whether `write_png` wrote this file."""
    key, value = _SIGNATURE
    try:
        with PngImagePlugin.PngImageFile(path) as image:
            return image.info.get(key) == value
    except OSError, SyntaxError, ValueError:
        return False


def upright(image: Image.Image) -> Image.Image:
    """ImageOps.exif_transpose also rewrites the other tags, and fails if one is mistyped."""
    image.load()  # a TIFF turns itself as it loads
    turn = TURNS.get(orientation(image.getexif))
    return image if turn is None else image.transpose(turn)


def orientation(read_exif: Callable[[], Image.Exif]) -> int:
    try:
        return read_exif().get(ExifTags.Base.Orientation, 1)
    except SyntaxError, ValueError, struct.error:
        return 1  # viewers pass over metadata that they cannot read


def _opencv_misreads(image: Image.Image) -> bool:
    """OpenCV ignores transparency, an AVIF's turn and a PPM's range, and some TIFFs' depth."""
    if image.format in ("AVIF", "PPM") or (image.format == "TIFF" and image.mode[0] in "IF"):
        return True
    if image.mode.startswith("I"):
        return image.has_transparency_data
    return image.has_transparency_data and any(image.convert("RGBA").histogram()[-256:-1])


def _decode(content: bytes, image: Image.Image) -> np.ndarray:
    if image.format in ("JPEG", "MPO") and content.rfind(_END_OF_JPEG) < content.rfind(b"\xff\xda"):
        content = _ended(content)
    if image.format == "PNG":
        Image.open(io.BytesIO(content)).verify()  # libpng would print its complaint
    rgb = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB)
    if rgb is None:
        raise InputError("the picture is cut off or damaged")
    return rgb


def _ended(jpeg: bytes) -> bytes:
    """Some cameras leave the end marker out. All pixels are there if no filling changes one."""
    plain, filled = (Image.open(io.BytesIO(jpeg + f + _END_OF_JPEG)) for f in (b"", b"\x55" * 64))
    if plain.tobytes() != filled.tobytes():
        raise InputError("the picture is cut off")
    return jpeg + _END_OF_JPEG


def _doubt(image: Image.Image, content: bytes, rgb: np.ndarray) -> str | None:
    if rgb.max() <= 64:  # all that 14 bits of 16 come to
        deep = (
            np.asarray(image)
            if image.mode.startswith("I")
            else cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
        )
        if deep is not None and deep.dtype.kind == "u" and deep.itemsize == 2 and deep.any():
            return (
                f"its samples fill only {int(deep.max()).bit_length()} of their 16 bits, "
                "so it reads as nearly black: scale them to 16 bits, or save it with 8"
            )
    # A phone's JPEG holds a gain map or a preview as a further frame.
    if image.format != "MPO" and (count := getattr(image, "n_frames", 1)) > 1:
        return f"only the first of its {count:,} pages or frames was read"
    return GREY if is_grey(rgb) else None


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
        case UnidentifiedImageError() if path.suffix.lower() in UNREADABLE_ENDINGS:
            return unreadable(path)
        case UnidentifiedImageError() if path.suffix.lower() in _FORMATS["TIFF"]:
            return (
                "cut off, damaged, or a TIFF whose colours have neither 8 nor 16 bits, such as 12"
            )
        case UnidentifiedImageError():
            return f"not a picture ({', '.join(_FORMATS)}), or its header is damaged or cut off"
        case OSError(strerror=str(reason)):
            return reason
        case _:
            return f"the picture is cut off or damaged ({' '.join(str(error).split())})"
