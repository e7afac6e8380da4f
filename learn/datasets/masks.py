"""Reads a mask, and finds the class values in it. `MaskEncoding` says which are skin."""

from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageFile

from ...support.errors import InputError
from ...support.pictures import opened, upright
from .dataset import Label

NOISE = 32  # how far lossy compression moves a value
_FEW = 16  # with more distinct values than this, thin lines count as JPEG ringing
_STRAY = 1e-4  # a value on a smaller share of the pixels is a drawing error, not a class
_AREA = 1e-3  # a patch on a smaller share of the pixels is noise

Value = tuple[float, ...]  # a number, or R, G and B
BLACK: Value = (0,)
WHITE: Value = (255,)
TRANSPARENT: Value = (-255,)


@dataclass(frozen=True, eq=False)
class Mask:
    path: Path
    values: np.ndarray  # height x width x (1 if grey, else 3)
    opaque: np.ndarray
    is_lossy: bool
    indices: np.ndarray | None  # the class numbers, if the mask has a coloured palette

    def matches(self, labels: tuple[Label, ...]) -> np.ndarray:
        found = np.zeros_like(self.opaque)
        for label in labels:
            if self.indices is not None and not isinstance(label, tuple):
                found |= self.indices == label
            elif not self.is_lossy:
                found |= distance(self.values, label) == 0
            elif 0 < np.asarray(label).max() <= NOISE:
                raise InputError(f"{self.path}: compression hides the gap between 0 and {label}")
            else:  # edges pass through the value too, so keep only its areas and their own edges
                gap = distance(self.values, label)
                areas = ~_dilated(gap > NOISE, 3)
                found |= _dilated(areas, 3) | _dilated(areas, 5) & (gap < 2 * NOISE)
        return found

    def classes(self, ignore: tuple[Label, ...]) -> list[Value]:
        """The class values, without those of anti-aliased edges, ringing and stray pixels."""
        if not (among := self.opaque & ~self.matches(ignore)).any():
            return []
        found = (_lossy_classes if self.is_lossy else _exact_classes)(self.values, among)
        values = [tuple(each[: 3 if np.ptp(each) else 1].tolist()) for each in found]
        return values if self.opaque.all() else [*values, TRANSPARENT]

    def shows(self, rgb: np.ndarray) -> bool:
        """Whether its coloured pixels are those of the photo."""
        if self.values.shape[2] == 1:
            return False
        coloured = self.opaque & (distance(self.values, self.values[..., :1]) > NOISE / 2)
        gaps = distance(self.values[coloured], rgb[coloured])
        return bool(coloured.mean() > _AREA and np.median(gaps) <= NOISE / 2)


def read_mask(path: Path, turn: Image.Transpose | None = None) -> Mask:
    with opened(path) as file:
        is_lossy = file.format in ("JPEG", "MPO", "AVIF") or (
            file.format == "WEBP" and b"VP8 " in path.read_bytes()
        )
        image = upright(_low_bytes(file, path) or file)
        image = image if turn is None else image.transpose(turn)
        values, opaque = _planes(image)
        if is_lossy and 0 < values.max() < NOISE and values.min() == 0:
            raise InputError(f"compression has blurred its values (0 to {values.max()}); use PNG")
        palette = np.reshape(image.getpalette() or [], (-1, 3))
        is_coloured = image.mode == "P" and np.ptp(palette, axis=1).any()
        return Mask(path, values, opaque, is_lossy, np.asarray(image) if is_coloured else None)


def distance(values: ArrayLike, other: ArrayLike) -> np.ndarray:
    gaps = np.abs(np.subtract(np.asarray(values), np.asarray(other), dtype=np.float32))
    return reduce(np.maximum, np.moveaxis(gaps, -1, 0))  # far faster than max(axis=-1)


def _planes(image: Image.Image) -> tuple[np.ndarray, np.ndarray]:
    opaque = np.ones((image.height, image.width), bool)
    if image.mode.startswith(("1", "I", "F")) or image.mode == "L":
        grey = np.asarray(image.convert("L") if image.mode == "1" else image)
        return (np.nan_to_num(grey) if image.mode == "F" else grey)[..., None], opaque
    r, g, b, alpha = map(np.asarray, (image := image.convert("RGBA")).split())
    values = np.dstack([r] if np.array_equal(r, g) and np.array_equal(g, b) else [r, g, b])
    if not alpha.any():  # some programs leave an unused alpha at zero, under a drawn mask
        opaque &= len(image.getcolors() or []) > 1
    elif np.ptp(alpha):
        opaque = alpha >= alpha.max() / 2
        if len(_exact_classes(alpha[..., None], np.ones_like(opaque))) > 2:
            raise InputError("the mask has half-clear areas: save its classes as opaque values")
    return values, opaque


def _low_bytes(file: ImageFile.ImageFile, path: Path) -> Image.Image | None:
    """Of 16-bit colour Pillow keeps the high bytes, in which a mask of 0 and 1 is all black."""
    if file.mode not in ("RGB", "RGBA") or ";16" not in str(file.tile):
        return None
    file.load()  # Pillow is the one that reports damage
    deep = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    if deep is None or deep.dtype != np.uint16 or not 0 < deep.max() < 256:
        return None
    return Image.fromarray(deep[..., ::-1].astype(np.uint8))


def _exact_classes(values: np.ndarray, among: np.ndarray) -> list[np.ndarray]:
    """Class values lie mostly in flat areas; anti-aliasing values lie mostly on gradients."""
    codes = values[..., 0] if values.shape[2] == 1 else values @ np.array([1 << 16, 1 << 8, 1])
    seen = codes.ravel() if among.all() else codes[among]
    found = np.unique([seen.min(), seen.max()])
    if ((seen != found[0]) & (seen != found[-1])).any():
        found, counts = np.unique(seen, return_counts=True)
        plane, square = codes.astype(np.float32), np.ones((3, 3), np.uint8)
        ends = cv2.erode(plane, square) == plane, cv2.dilate(plane, square) == plane
        has_ripples = len(found) > _FEW or 254 in found  # as a former JPEG has
        solid = _dilated(ends[0] & ends[1], 3) if has_ripples else ends[0] | ends[1]
        blends, soft = np.unique(codes[among & ~solid], return_counts=True)
        inside = counts.copy()
        inside[np.searchsorted(found, blends)] -= soft
        is_class = inside > np.maximum(counts / 2, _STRAY * codes.size)
        is_drawn = counts[is_class].sum() > len(seen) / 4  # otherwise too much is left to be edges
        found = found[is_class] if is_drawn else found[:256]
    return list(found[:, None] if values.shape[2] == 1 else found[:, None] >> [16, 8, 0] & 255)


def _lossy_classes(values: np.ndarray, among: np.ndarray) -> list[np.ndarray]:
    smooth = cv2.medianBlur(values, 3)
    spread = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, np.ones((4, 4), np.uint8))
    even = values[among & (distance(np.atleast_3d(spread), 0) < NOISE * 3 / 4)]
    found = []
    while len(even) > _AREA * among.size:
        sample, counts = np.unique(even[:: len(even) // 500 + 1], axis=0, return_counts=True)
        found.append(sample[counts.argmax()])
        even = even[distance(even, found[-1]) > 1.5 * NOISE]
    return found


def _dilated(where: np.ndarray, side: int) -> np.ndarray:
    return cv2.dilate(where.view(np.uint8), np.ones((side, side), np.uint8)).view(bool)
