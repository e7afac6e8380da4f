"""What STORED packets carry, for the gateware and the host alike. docs/link.md explains it."""

from collections.abc import Mapping

import numpy as np

BANKS, BANK_BITS, WORDS = 4, 16, 1 << 14  # the store: an iCE40UP5K's four large RAMs
WORD_BYTES = BANKS * BANK_BITS // 8
PIXELS_PER_WORD = BANKS - 1  # the last bank has their mask bits
LARGEST_CROP = 256, 192
LONGEST_SIDE = 1024

# An item is two words. Its fields start at the lowest bit, and a tag is never 0, which is padding.
ITEM_BYTES = 2 * WORD_BYTES
REGION_TAG, STATUS_TAG = 1, 2
REGION = {"tag": 4, "x0": 10, "y0": 10, "x1": 10, "y1": 10, "area": 20, "sum_x": 32, "sum_y": 32}
STATUS = {
    "tag": 4,
    "closes": 1,  # the regions since the last such item are one frame's
    "identified": 1,
    "streaming": 1,
    "unused": 25,
    "overflows": 16,
    "faults": 16,
    "frames": 32,  # since WATCH, this one and any dropped ones included
    "found": 32,  # with `closes`: the frame's regions, any dropped ones included
}


def take_items(received: bytearray) -> list[dict[str, int]]:
    """Remove the whole items and the padding from `received`."""
    items: list[dict[str, int]] = []
    while True:
        del received[: len(received) - len(received.lstrip(b"\0"))]
        if len(received) < ITEM_BYTES:
            return items
        bits = int.from_bytes(received[:ITEM_BYTES], "little")
        del received[:ITEM_BYTES]
        is_region = _fields(bits, REGION)["tag"] == REGION_TAG
        items.append(_fields(bits, REGION if is_region else STATUS))


def _fields(bits: int, widths: Mapping[str, int]) -> dict[str, int]:
    fields = {}
    for name, width in widths.items():
        bits, fields[name] = divmod(bits, 1 << width)
    return fields


def crop_size(size: tuple[int, int]) -> tuple[int, int]:
    return min(size[0], LARGEST_CROP[0]), min(size[1], LARGEST_CROP[1])


def crop_words(size: tuple[int, int]) -> int:
    width, height = crop_size(size)
    return -(-width * height // PIXELS_PER_WORD)


def decode_crop(data: bytes | bytearray, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The 16-bit pixels and the mask of a snapshot, from frames of `size`."""
    words = np.frombuffer(data, "<u2", crop_words(size) * BANKS).reshape(-1, BANKS)
    mask = (words[:, -1:] >> np.arange(PIXELS_PER_WORD) & 1).astype(bool)
    width, height = crop_size(size)
    pixels, mask = (each.ravel()[: width * height] for each in (words[:, :-1], mask))
    return pixels.reshape(height, width), mask.reshape(height, width)
