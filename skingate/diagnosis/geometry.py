"""Results that are right but in the wrong place, or wrong only at the frame's border."""

from dataclasses import replace

import numpy as np

from ..support.correlation import best_lag
from ..support.text import counted
from .result import Finding, Result, title

_FURTHEST = 8  # lines, beside the windows' own radius


def likely_shifts(result: Result) -> list[tuple[int, int]]:
    """Lines down and pixels right. A window that ends at its newest pixel is late by its radius."""
    shifts = dict.fromkeys([(result.radius, result.radius), _likeliest_shift(result)])
    return [each for each in shifts if any(each)]


def unshifted(result: Result, down: int, right: int) -> Result:
    moved = {name: np.roll(each, (-down, -right), (1, 2)) for name, each in result.actual.items()}
    undefined = np.roll(result.undefined, (-down, -right), (1, 2))
    # A shift in the stream wraps to the next line.
    return replace(result, actual=moved, undefined=undefined).inside(abs(down) + 1, abs(right))


def _likeliest_shift(result: Result) -> tuple[int, int]:
    frame, lines = result.band(1 << 19)
    name, width = result.judged[0], result.wrong.shape[2]
    actual, expected = (
        side[name][frame, lines].ravel() for side in (result.actual, result.expected)
    )
    most = min((_FURTHEST + 2 * result.radius) * width, len(actual) // 2)
    lag = best_lag(expected, np.pad(actual.astype(float), most, "mean"), 2 * most)[0] - most
    down = round(lag / width)
    return down, lag - down * width


def shift_fault(result: Result, down: int, right: int) -> Finding:
    moves = [
        f"{counted(abs(by), unit)} {ways[by > 0]}"
        for by, unit, ways in ((down, "line", ("up", "down")), (right, "pixel", ("left", "right")))
        if by
    ]
    what = title(result.judged[0]) if len(result.judged) == 1 else "the picture"
    cause = (
        "a window's result belongs to its centre pixel, so valid and the syncs must wait for it"
        if result.radius and min(down, right) >= 0
        else "the pixels were taken out of step with the data"
    )
    return Finding("shifted", f"{what.capitalize()} is shifted {' and '.join(moves)}: {cause}.")


def border_faults(result: Result) -> tuple[list[Finding], int]:
    """Also gives the pixels by which the wrong border is wider than the windows' radius."""
    wrong = result.wrong & ~result.undefined
    for margin in (*range(result.radius + 2), 0):  # the first that leaves no error, or else none
        inner = result.inner(margin, margin)
        if inner.any() and not wrong[inner].any():
            break
    outer, radius = wrong & ~inner, result.radius + margin
    if not (result.radius and inner.any() and outer.any()):
        return [], 0
    if outer.sum() / (~inner).sum() <= 10 * wrong[inner].mean() or (margin and outer.sum() < 8):
        return [], 0
    across, down = slice(radius, -radius), (slice(None, radius), slice(-radius, None))
    sides = {
        "top": outer[:, down[0], across],
        "bottom": outer[:, down[1], across],
        "left": outer[:, across, down[0]],
        "right": outer[:, across, down[1]],
    }
    where = ", ".join(side for side, each in sides.items() if each.any()) or "corners"
    values = np.unique(result.actual[result.judged[0]][outer])
    gives = f", where it gives {values[0]}" if len(values) == 1 else ""
    text = (
        f"The borders are wrong, within {counted(radius, 'pixel')} of the edge ({where}){gives}: "
        "beyond the frame, golden repeats the edge pixel (BORDER_REPLICATE)."
    )
    return [Finding("borders", text)], margin
