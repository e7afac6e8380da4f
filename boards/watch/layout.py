"""How a snapshot's crop is stored and sent, for the gateware and the host alike."""

import numpy as np

from ...golden.stages.region import TrackedRegion

BANKS, BANK_BITS, WORDS = 4, 16, 1 << 14  # the ring buffer: an iCE40UP5K's four large RAMs
WORD_BYTES = BANKS * BANK_BITS // 8
PIXELS_PER_WORD = BANKS - 1  # the last bank has their mask bits
LARGEST_CROP = 256, 192


def takes_snapshots(record_fields: int) -> bool:
    """An iCE40UP5K has room for either a tracker or the logic that stores a crop."""
    return record_fields != len(TrackedRegion._fields)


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
