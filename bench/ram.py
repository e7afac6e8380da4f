# amaranth: UnusedElaboratable=no
"""Prints the clock rates of large tables."""

import numpy as np
from fabric import measure

from skingate.hdl import Design, Ram

TABLES = [  # part, family, width, depth, writable
    ("ecp5", "ecp5", 8, 32768, True),
    ("ecp5", None, 8, 32768, True),
    ("up5k", "ice40", 6, 16384, False),
    ("up5k", "ice40", 3, 32768, False),
    ("up5k", "ice40", 8, 12800, False),
]

if __name__ == "__main__":
    for part, family, width, depth, writable in TABLES:
        words = np.random.default_rng(0).integers(0, 1 << width, depth).tolist()
        found = measure(Design.of(Ram(width, depth, words, writable), family=family), part)
        print(f"{part}, {depth} x {width}, {family or 'generic'}: {found}")
