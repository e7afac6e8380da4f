"""White balance: each channel's gain comes from the frame before."""

from typing import Any

import numpy as np

from .stage import Phase, Planes, Stage

GAIN_BITS = 8  # after the binary point
UNITY = 1 << GAIN_BITS
MOST_GAIN = 4 * UNITY - 1


class Balance(Stage):
    phase, reads, writes = Phase.BALANCE, ("r", "g", "b"), {"r": 8, "g": 8, "b": 8}
    remembers = needs_a_frame_first = True

    def ratios(self, channels: list[np.ndarray]) -> list[tuple[int, int]]:
        """Each channel's gain, as the level that it should have and the level that it has."""
        raise NotImplementedError

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        channels = [planes[name] for name in self.reads]
        gains = memory.get("gains", [UNITY] * 3)
        memory["gains"] = [
            min(wanted * UNITY // found, MOST_GAIN) if found else UNITY
            for wanted, found in self.ratios(channels)
        ]
        return dict(zip(self.reads, map(_scaled, channels, gains, strict=True), strict=True))


class GrayWorld(Balance):
    """Brings each channel's mean to the mean of all three."""

    name = "gray-world"

    def ratios(self, channels: list[np.ndarray]) -> list[tuple[int, int]]:
        totals = [int(each.sum(dtype=np.int64)) for each in channels]
        return [(sum(totals), 3 * total) for total in totals]


class WhitePatch(Balance):
    """Brings each channel's largest value to 255."""

    name = "white-patch"

    def ratios(self, channels: list[np.ndarray]) -> list[tuple[int, int]]:
        return [(255, int(each.max())) for each in channels]


def _scaled(channel: np.ndarray, gain: int) -> np.ndarray:
    levels = (np.arange(256) * gain + UNITY // 2) >> GAIN_BITS
    return levels.clip(max=255).astype(np.uint8)[channel]
