"""Where one sequence lies in another."""

import numpy as np


def best_lag(wanted: np.ndarray, seen: np.ndarray, most: int) -> tuple[int, float]:
    """The lag of at most `most` at which `seen` is most like `wanted` or its inverse.

    With it comes their correlation, from 0 to 1.
    """
    wanted, seen = wanted - wanted.mean(), seen[: len(wanted) + most]
    seen = seen - seen.mean()
    size = 1 << (len(wanted) + most).bit_length()
    sums = np.fft.irfft(np.fft.rfft(seen, size) * np.fft.rfft(wanted, size).conj(), size)
    lag = int(np.abs(sums[: most + 1]).round(6).argmax())
    there = seen[lag : lag + len(wanted)][wanted[: max(0, len(seen) - lag)] != 0]
    scale = np.sqrt((wanted @ wanted) * (there @ there))
    return lag, float(abs(sums[lag]) / scale) if scale else 0.0
