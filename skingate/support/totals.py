"""What a run of some hardware against software came to."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Totals:
    """`mismatches` counts wrong outputs. `cycles` and `sim_seconds` stay 0 on a real board.

    `first_mismatch` prints as a sentence. A simulator's is a `Mismatch`, with its cycle and port.
    """

    pixels: int = 0
    mismatches: int = 0
    cycles: int = 0
    sim_seconds: float = 0.0
    first_mismatch: Any = None

    def __add__(self, other: Totals) -> Totals:
        return Totals(
            self.pixels + other.pixels,
            self.mismatches + other.mismatches,
            self.cycles + other.cycles,
            self.sim_seconds + other.sim_seconds,
            self.first_mismatch or other.first_mismatch,
        )
