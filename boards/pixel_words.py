"""A pixel as one number, with its first field highest: so the link and a camera send it."""

import numpy as np

from ..golden.pixels import INPUTS


def pixel_bytes(input: str) -> int:
    return sum(INPUTS[input].values()) // 8


def to_words(fields: dict[str, np.ndarray], input: str) -> np.ndarray:
    words = np.zeros(next(iter(fields.values())).shape, np.uint32)
    for name, bits in INPUTS[input].items():
        words = words << bits | fields[name]
    return words


def from_words(words: np.ndarray, input: str) -> dict[str, np.ndarray]:
    fields = {}
    for name, bits in reversed(INPUTS[input].items()):
        words, fields[name] = words >> bits, (words % (1 << bits)).astype(np.uint8)
    return fields


def to_bytes(words: np.ndarray, input: str) -> bytes:
    """Each word with its high byte first."""
    return words.astype(">u4").reshape(-1, 1).view(np.uint8)[:, -pixel_bytes(input) :].tobytes()
