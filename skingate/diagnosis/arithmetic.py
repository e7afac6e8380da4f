"""What is left once the formula is right: overflow, truncation and coarse coefficients."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import product

import numpy as np

from ..golden import Pipeline
from ..golden.colour import SPACES
from ..golden.pixels import Pixels
from .conversions import Mistake
from .evidence import Evidence
from .result import Finding, title

_NEAR = 3  # what short coefficients and truncated terms come to
_TRUNCATION = "Truncation in place of rounding"
_COARSE = "The arithmetic is coarser than golden's"
_ADD_HALF = "Add half of the divisor before each shift, and round the coefficients."


def channel_faults(
    names: Sequence[str], apart: np.ndarray, weight: np.ndarray, tolerance: int
) -> list[Finding]:
    """`apart` has, for each of a converter's channels, the hardware's value less the model's."""
    kinds: dict[str, list[str]] = {}
    findings, largest = [], 0
    for name, off in zip(map(title, names), apart, strict=True):
        is_far, rest = np.abs(off) > _NEAR, (off + 32) % 64 - 32
        if np.abs(off).max() <= tolerance:
            continue
        if (usual := int(np.median(off))) and _share(off == usual, weight) > 0.99:
            way = "high" if usual > 0 else "low"
            findings.append(
                Finding("offset", f"{name} has an offset: it is {abs(usual)} too {way}.")
            )
            continue
        if is_far.any():
            if _share(np.abs(rest[is_far]) <= _NEAR, weight[is_far]) < 0.95:
                continue
            kinds.setdefault("overflow", []).append(name)
        near = ~is_far & (off != 0)
        if np.abs(off[near]).max(initial=0) > tolerance:
            is_low = _share(off[near] < 0, weight[near]) > 0.9
            kinds.setdefault("truncation" if is_low else "precision", []).append(name)
            largest = max(largest, int(np.abs(off[near]).max()))
    if "truncation" in kinds:  # a low Y, or a low term that is subtracted, raises the others
        kinds.pop("precision", None)
    texts = {
        "overflow": "Overflow in {}: a value wraps around, or loses its top bits. Widen the sum, "
        "and saturate at 0 and 255.",
        "truncation": _TRUNCATION + ": the errors in {} lie below golden. " + _ADD_HALF,
        "precision": f"{_COARSE}: the errors in {{}} are at most "
        f"{largest}, as short coefficients give. If that will do, give --tolerance {largest}.",
    }
    return findings + [Finding(k, texts[k].format(", ".join(each))) for k, each in kinds.items()]


def rounding_faults(
    evidence: Sequence[Evidence], pipeline: Pipeline, mistakes: Sequence[Mistake], is_inverted: bool
) -> list[Finding]:
    """A classifier's errors that a converter within 1 of golden's would explain."""

    def beyond(names: Sequence[str], steps: Sequence[int]) -> float:
        """The weight of the results that no such steps in those channels can give."""
        total = 0.0
        for each in evidence:
            low, high = (
                each.predicted(
                    pipeline,
                    each.pixels(pipeline, mistakes),
                    partial(_extreme, pipeline, names, steps, pick),
                )
                for pick in (np.minimum, np.maximum)
            )
            actual = each.actual ^ is_inverted
            total += float((((actual < low) | (actual > high)) * each.weight).sum())
        return total

    wrong = beyond(SPACES["ycbcr"], [0])
    for names in (SPACES["ycbcr"], SPACES["hsv"]):
        channels = "{}, {} or {}".format(*map(title, names))
        if beyond(names, [-1, 0, 1]) > 0.1 * wrong:
            continue
        if 3 * beyond(names, [-1, 0]) < 2 * beyond(names, [0, 1]):
            text = f"{_TRUNCATION}: it acts as if {channels} were at times 1 too low. {_ADD_HALF}"
            return [Finding("truncation", text)]
        text = (
            f"{_COARSE}: it acts as if {channels} were at times 1 away, as short coefficients give."
        )
        return [Finding("precision", text)]
    return []


def _share(flags: np.ndarray, weight: np.ndarray) -> float:
    return float(np.average(flags, weights=weight))


def _extreme(
    pipeline: Pipeline, names: Sequence[str], steps: Sequence[int], pick: np.ufunc, pixels: Pixels
) -> np.ndarray:
    """The least or the greatest score over those steps."""
    moved = [
        [(pixels[name].astype(np.int16) + by).clip(0, 255).astype(np.uint8) for by in steps]
        for name in names
    ]
    near = (
        Pixels({**pixels, **dict(zip(names, each, strict=True))}, pixels.standard)
        for each in product(*moved)
    )
    return reduce(pick, map(pipeline.engine.score, near))  # type: ignore[union-attr]
