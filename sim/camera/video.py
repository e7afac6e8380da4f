"""What an OV7670 sends, given its registers. From the data sheet, version 1.4."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np

from ...golden.pixels import encode
from ..simulator import Columns

# The reset values of the registers that the model heeds, or that say what it is.
# fmt: off
DEFAULTS = {
    0x03: 0x00, 0x09: 0x01, 0x0A: 0x76, 0x0B: 0x73, 0x0C: 0x00, 0x11: 0x80, 0x12: 0x00, 0x13: 0x8F,
    0x15: 0x00, 0x17: 0x11, 0x18: 0x61, 0x19: 0x03, 0x1A: 0x7B, 0x1C: 0x7F, 0x1D: 0xA2, 0x1E: 0x01,
    0x32: 0x80, 0x3A: 0x0D, 0x3D: 0x88, 0x3E: 0x00, 0x40: 0xC0, 0x42: 0x00, 0x4F: 0x40, 0x50: 0x34,
    0x51: 0x0C, 0x52: 0x17, 0x53: 0x29, 0x54: 0x40, 0x58: 0x1E, 0x6B: 0x0A, 0x8C: 0x00, 0xB0: 0x00,
}
# fmt: on
_COLUMNS, _CORNER = 784, (158, 10)  # the sensor's line, and where drivers find its picture
# The data sheet does not say which colour matrix is true. These are OmniVision's, from Linux.
_MATRICES = {"rgb565": bytes.fromhex("b3b3003da7e4"), "ycbcr422": bytes.fromhex("808000225e80")}


@dataclass(frozen=True)
class Mode:
    """All that the registers say about the video. Without a `format`, the pixels are noise."""

    format: str | None
    window: tuple[int, int, int, int]  # left, top, width, height
    clock_ratio: float
    is_asleep: bool
    mirrored: bool
    flipped: bool
    swaps_bytes: bool
    cr_first: bool
    vsync_low: bool
    href_low: bool
    levels: tuple[int, int]

    @classmethod
    def of(cls, r: Mapping[int, int]) -> Self:
        left, right = r[0x17] << 3 | r[0x32] & 7, r[0x18] << 3 | r[0x32] >> 3 & 7
        top, bottom = r[0x19] << 2 | r[0x03] & 3, r[0x1A] << 2 | r[0x03] >> 2 & 3
        format = _format(r)
        chroma_first = format == "ycbcr422" and bool(r[0x3A] & 0x08)
        divider = 1 if r[0x11] & 0x40 else (r[0x11] & 0x3F) + 1
        return cls(
            format=format,
            window=(left, top, (right - left) % _COLUMNS, max(0, bottom - top)),
            clock_ratio=(1, 4, 6, 8)[r[0x6B] >> 6] / divider,
            is_asleep=bool(r[0x09] & 0x10),
            mirrored=bool(r[0x1E] & 0x20),
            flipped=bool(r[0x1E] & 0x10),
            swaps_bytes=bool(r[0x0C] & 0x40) ^ chroma_first,
            cr_first=bool(r[0x3D] & 0x01),
            vsync_low=bool(r[0x15] & 0x02),
            href_low=bool(r[0x15] & 0x08),
            levels=((0x10, 0xF0), (0x10, 0xF0), (0x01, 0xFE), (0x00, 0xFF))[r[0x40] >> 6],
        )

    def lines(self, picture: np.ndarray) -> list[np.ndarray]:
        """The bytes of each line of a frame. What the window takes beyond the picture is black."""
        left, top, width, height = self.window
        if self.format is None:
            return list(np.random.default_rng(0).integers(0, 256, (height, 2 * width), np.uint8))
        picture = picture[:: -1 if self.flipped else 1, :: -1 if self.mirrored else 1]
        rows = (np.arange(height) + top - _CORNER[1]).clip(-1, picture.shape[0])
        columns = (np.arange(width + width % 2) + left - _CORNER[0]).clip(-1, picture.shape[1])
        rgb = np.pad(picture, ((0, 1), (0, 1), (0, 0)))[rows][:, columns]
        if self.format == "rgb565":
            r, g, b = np.moveaxis(rgb, -1, 0)
            pair = [r & 0xF8 | g >> 5, g << 3 & 0xE0 | b >> 3]
        else:
            y, c = encode(rgb, "ycbcr422", "opencv").values()
            pair = [y, c[:, np.arange(len(columns)) ^ self.cr_first]]
        sent = np.stack(pair[::-1] if self.swaps_bytes else pair, axis=-1).clip(*self.levels)
        return list(sent[:, :width].reshape(height, 2 * width))

    def frame(self, lines: list[np.ndarray], size: tuple[int, int]) -> Columns:
        """The pins at each edge of PCLK, with the blanking of VGA scaled to a picture of `size`."""
        gap = 2 * max(16, ceil(144 * size[0] / 640))
        period = 2 * self.window[2] + gap
        pulse, before, after = (period * ceil(n * size[1] / 480) for n in (3, 17, 10))
        spans = [max(period, len(line) + gap) for line in lines]
        at = pulse + before
        vsync, href, data = np.zeros((3, at + sum(spans) + after), np.uint8)
        vsync[:pulse], data[:] = 1, 0xA5  # the data sheet promises nothing in blanking
        for line, span in zip(lines, spans, strict=True):
            href[at : at + len(line)], data[at : at + len(line)] = 1, line
            at += span
        return {"vsync": vsync ^ self.vsync_low, "href": href ^ self.href_low, "data": data}


def _format(r: Mapping[int, int]) -> str | None:
    is_rgb565 = r[0x12] == 0x04 and r[0x40] & 0x30 == 0x10 and not r[0x8C] & 0x02
    format = "rgb565" if is_rgb565 else "ycbcr422" if r[0x12] == 0x00 else None
    # Scaling, colour bars, a negative, and other ways to use PCLK and HREF are not modelled.
    is_plain = not (r[0x0C] & 0x0C or r[0x3E] or r[0x42] & 0x08 or r[0x3A] & 0x31 or r[0x15] & 0x70)
    matrix = bytes(r[at] for at in range(0x4F, 0x55))
    is_tuned = r[0xB0] == 0x84 and r[0x58] & 0x3F == 0x1E and r[0x13] & 0x05 == 0x05
    return format if format and is_plain and is_tuned and matrix == _MATRICES[format] else None
