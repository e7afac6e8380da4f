"""Results that are right but in the wrong place, or wrong only at the frame's border."""

from dataclasses import replace

import numpy as np

from ..support.correlation import best_lag
from ..support.text import counted
from .result import Finding, Result, title

_EXPLAINED = 0.25  # of the error may be left, since a module's colours may be a little off as well
_FURTHEST = 8  # lines, beside the windows' own radius


def geometry_faults(result: Result) -> tuple[list[Finding], Result]:
    """The findings, and the result with them undone."""
    down, right = _likeliest_shift(result)
    if down or right:
        moved = {k: np.roll(v, (-down, -right), (1, 2)) for k, v in result.actual.items()}
        undefined = np.roll(result.undefined, (-down, -right), (1, 2))
        margins = abs(down) + 1, abs(right)  # a shift in the stream wraps to the next line
        aligned = replace(result, actual=moved, undefined=undefined).inside(*margins)
        before, after = _error(result.inside(*margins)), _error(aligned)
        if after < _EXPLAINED * before:
            return [_shifted(result, down, right)], aligned
    return _borders(result), result.inside()


def _error(result: Result) -> int:
    return sum(int(result.errors[name].sum(where=result.counted)) for name in result.judged)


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


def _shifted(result: Result, down: int, right: int) -> Finding:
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


def _borders(result: Result) -> list[Finding]:
    inner, radius = result.inside().counted, result.radius
    assert inner is not None
    wrong = result.wrong & ~result.undefined
    outer = wrong & ~inner
    if not (radius and inner.any() and outer.any()):
        return []
    if outer.sum() / (~inner).sum() <= 10 * wrong[inner].mean():
        return []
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
    return [
        Finding(
            "borders",
            f"The borders are wrong, within {counted(radius, 'pixel')} of the edge ({where})"
            f"{gives}: beyond the frame, golden repeats the edge pixel (BORDER_REPLICATE).",
        )
    ]
