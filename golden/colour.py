"""8-bit colour conversions: OpenCV's YCbCr and HSV, and studio-range BT.601 and BT.709."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import lcm

import numpy as np

from ..support.errors import InputError

Planes = tuple[np.ndarray, np.ndarray, np.ndarray]

SPACES = {"rgb": ("r", "g", "b"), "ycbcr": ("y", "cb", "cr"), "hsv": ("h", "s", "v")}
CHANNELS = tuple(name for names in SPACES.values() for name in names)

# OpenCV's fixed-point constants (imgproc/src/color_yuv.simd.hpp and color_hsv.simd.hpp).
YCBCR_SHIFT = 14
LUMA_WEIGHTS = (4899, 9617, 1868)
CB_GAIN = 9241
CR_GAIN = 11682
_CHROMA_TO_RGB = ((0, 22987), (-5636, -11698), (29049, 0))
HSV_SHIFT = 12
HUE_STEPS = 180

# The shares of red and blue in luma.
_STUDIO = {"bt601": ("0.299", "0.114"), "bt709": ("0.2126", "0.0722")}
STANDARDS = ("opencv", *_STUDIO)


def check_standard(standard: str) -> None:
    if standard not in STANDARDS:
        raise InputError(f"unknown standard {standard!r}: choose from {', '.join(STANDARDS)}")


def planes(colours: np.ndarray | Planes) -> Planes:
    """Three int32 planes, from a tuple of planes or an array with channels on its last axis."""
    apart = colours if isinstance(colours, tuple) else np.moveaxis(colours, -1, 0)
    r, g, b = (each.astype(np.int32) for each in apart)
    return r, g, b


def opencv_chroma(difference: np.ndarray, gain: int) -> np.ndarray:
    """Cb from B - Y, or Cr from R - Y."""
    half = 1 << YCBCR_SHIFT - 1
    return np.clip(((difference * gain + half) >> YCBCR_SHIFT) + 128, 0, 255)


def studio_matrix(standard: str) -> list[tuple[list[Fraction], int]]:
    """The standard's exact weights on 8-bit R, G and B, and its offset, for Y, Cb and Cr."""
    kr, kb = map(Fraction, _STUDIO[standard])
    kg = 1 - kr - kb
    return [
        ([weight * 219 / 255 for weight in (kr, kg, kb)], 16),
        ([weight / (1 - kb) * 112 / 255 for weight in (-kr, -kg, 1 - kb)], 128),
        ([weight / (1 - kr) * 112 / 255 for weight in (1 - kr, -kg, -kb)], 128),
    ]


def ycbcr(rgb: np.ndarray | Planes, standard: str = "opencv") -> Planes:
    """Y, Cb and Cr. A studio standard gives its exact formula, with halves rounded up."""
    r, g, b = planes(rgb)
    if standard == "opencv":
        wr, wg, wb = LUMA_WEIGHTS
        y = (wr * r + wg * g + wb * b + (1 << YCBCR_SHIFT - 1)) >> YCBCR_SHIFT
        cb, cr = opencv_chroma(b - y, CB_GAIN), opencv_chroma(r - y, CR_GAIN)
    else:
        y, cb, cr = (_rounded(row, r, g, b) + offset for row, offset in studio_matrix(standard))
    return y.astype(np.uint8), cb.astype(np.uint8), cr.astype(np.uint8)


def inverse_matrix(standard: str) -> tuple[list[list[Fraction]], int]:
    """The weights on Y - black, Cb - 128 and Cr - 128 for R, G and B; and that black level."""
    if standard == "opencv":
        unit = Fraction(1, 1 << YCBCR_SHIFT)
        return [[Fraction(1), cb * unit, cr * unit] for cb, cr in _CHROMA_TO_RGB], 0
    kr, kb = map(Fraction, _STUDIO[standard])
    y, cb, cr = Fraction(255, 219), (1 - kb) * 255 / 112, (1 - kr) * 255 / 112
    green = [y, -cb * kb / (1 - kr - kb), -cr * kr / (1 - kr - kb)]
    return [[y, Fraction(0), cr], green, [y, cb, Fraction(0)]], 16


def from_ycbcr(colours: Planes, standard: str = "opencv") -> Planes:
    """R, G and B, rounded and clamped to 0..255."""
    (y, cb, cr), (rows, black) = planes(colours), inverse_matrix(standard)
    exact = (_rounded(row, y - black, cb - 128, cr - 128) for row in rows)
    r, g, b = (each.clip(0, 255).astype(np.uint8) for each in exact)
    return r, g, b


def _rounded(weights: list[Fraction], r: np.ndarray, g: np.ndarray, b: np.ndarray) -> np.ndarray:
    unit = 2 * lcm(*(weight.denominator for weight in weights))
    wr, wg, wb = (np.int64(int(weight * unit)) for weight in weights)
    return (wr * r + wg * g + wb * b + unit // 2) // unit


@cache
def reciprocals(numerator: int) -> np.ndarray:
    """OpenCV's division table: numerator / i in fixed point, and 0 for i = 0."""
    return np.rint(np.append(0, (numerator << HSV_SHIFT) / np.arange(1, 256))).astype(np.int32)


def quotient(top: np.ndarray, bottom: np.ndarray, scale: int) -> np.ndarray:
    """scale * top / bottom, as OpenCV rounds it."""
    return (top * reciprocals(scale)[bottom] + (1 << HSV_SHIFT - 1)) >> HSV_SHIFT


def hsv(rgb: np.ndarray | Planes) -> Planes:
    """OpenCV's H (0 to 179, half the angle), S and V."""
    r, g, b = planes(rgb)
    v = np.maximum(np.maximum(r, g), b)
    spread = v - np.minimum(np.minimum(r, g), b)
    s = quotient(spread, v, 255)
    turn = np.where(v == r, g - b, np.where(v == g, b - r + 2 * spread, r - g + 4 * spread))
    h = quotient(turn, spread, HUE_STEPS // 6)
    h = np.where(h < 0, h + HUE_STEPS, h)
    return h.astype(np.uint8), s.astype(np.uint8), v.astype(np.uint8)


def all_colours() -> np.ndarray:
    """A 4096x4096 frame that holds each colour once."""
    counted = np.arange(1 << 24, dtype="<u4").view(np.uint8).reshape(4096, 4096, 4)
    return counted[..., 2::-1]


@dataclass(frozen=True)
class Converter:
    """A colour conversion by itself, with no classifier behind it."""

    space: str = "ycbcr"
    standard: str = "opencv"

    def __post_init__(self) -> None:
        check_standard(self.standard)
        if self.space not in ("ycbcr", "hsv"):
            raise InputError(f"unknown converter {self.space!r}: choose ycbcr or hsv")
