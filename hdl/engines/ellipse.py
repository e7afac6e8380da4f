"""A fixed ellipse: column bounds for its mask, three tables for its score."""

from fractions import Fraction
from math import isqrt

import numpy as np

from ...golden import Ellipse, luma_transform
from ...golden.ellipse import CENTRE_BITS, LIMIT
from ..datapath import (
    Node,
    Sum,
    all_of,
    at_least,
    clamp,
    constant,
    negate,
    select,
    tabulate,
)
from ..datapath.conditions import Curve, in_range
from ..datapath.node import narrowed
from .colour import Colour

_EXACT_BITS = LIMIT.bit_length() - 1


def ellipse_mask(ellipse: Ellipse, colour: Colour, threshold: int) -> Node:
    """score >= threshold. For each Cb, a table holds the lowest and highest Cr that is inside."""
    if threshold == 0:
        return constant(1)
    cb, cr, fraction_bits = chroma_seen(ellipse, colour)
    across, along = curve_of(cb), curve_of(cr)
    step = 1 << CENTRE_BITS - fraction_bits
    v = np.array(along.table) * step - ellipse.centre[1]
    runs = {}
    for column, chroma in zip(across.argument.values, across.table, strict=True):
        lowest, highest = _column_span(ellipse, chroma * step - ellipse.centre[0], threshold)
        if lowest <= highest and len(inside := np.flatnonzero((lowest <= v) & (v <= highest))):
            runs[column] = along.argument.lo + int(inside[0]), along.argument.lo + int(inside[-1])
    if not runs:
        return constant(0)
    window = narrowed(across.argument, min(runs), max(runs))
    start = runs[window.lo][0]
    ends = [runs.get(column, (start, start - 1)) for column in window.values]
    # The tables hold negated ends, so that each test is a plain addition.
    found = colour.roms(window, [-a for a, _ in ends], [-b - 1 for _, b in ends])
    from_start, past_end = (Sum.of(along.argument) + Sum.of(each) for each in found)
    in_window = in_range(across.argument, (x in window.values for x in across.argument.values))
    return all_of(in_window, at_least(from_start, 0), negate(at_least(past_end, 0)))


def _column_span(ellipse: Ellipse, u: int, threshold: int) -> tuple[int, int]:
    """The whole v with a u^2 + 2 b u v + c v^2 <= limit, by the quadratic formula."""
    a, b, c = ellipse.matrix
    limit = (255 - threshold) * LIMIT // 127
    square = c * limit - (a * c - b * b) * u * u
    if square < 0:
        return 1, 0
    return -((isqrt(square) + b * u) // c), (isqrt(square) - b * u) // c


def ellipse_score(ellipse: Ellipse, colour: Colour) -> Sum:
    """2uv is (u + v)^2 - u^2 - v^2, so the distance is a sum of three functions of one number."""
    cb, cr, fraction_bits = chroma_seen(ellipse, colour)
    columns, rows = np.arange(int(cb.lo), int(cb.hi) + 1), np.arange(int(cr.lo), int(cr.hi) + 1)
    scoring = np.nonzero(ellipse.score_at(columns[:, None], rows, fraction_bits))
    if not len(scoring[0]):
        return Sum()
    x, y = columns[scoring[0]], rows[scoring[1]]
    spans = [np.arange(each.min(), each.max() + 1) for each in (x, y, x + y)]
    a, b, c = ellipse.matrix
    parts = zip(spans, (a - b, c - b, b), (*ellipse.centre, sum(ellipse.centre)), strict=True)
    exact = [
        127 * weight * ((span.astype(object) << CENTRE_BITS - fraction_bits) - centre) ** 2
        for span, weight, centre in parts
    ]
    tables, bits = _narrowest_tables(
        exact, spans, ellipse.score_at(spans[0][:, None], spans[1], fraction_bits)
    )
    score = Sum()
    tests: list[Node] = []
    for value, span, table in zip((cb, cr, (cb + cr).added_up()), spans, tables, strict=True):
        first, last = int(span[0]), int(span[-1])
        score += Sum.of(*colour.roms(*tabulate(value.within(first, last) - first, table.take)))
        tests += at_least(value, first), at_least(last, value)
    score = (score / (1 << bits)).floor()
    return select(all_of(*tests, at_least(score, 0)), score.within(0, 255), 0)


def _narrowest_tables(
    exact: list[np.ndarray], spans: list[np.ndarray], wanted: np.ndarray
) -> tuple[list[np.ndarray], int]:
    """Tables whose sum, rounded down, is the score: with as few fraction bits as keep it exact."""
    diagonal = spans[0][:, None] + spans[1] - spans[2][0]
    reached = (diagonal >= 0) & (diagonal < len(spans[2]))
    (i, j), k = np.nonzero(reached), diagonal[reached]
    wanted = wanted[reached]
    for bits in (*range(8, 31), _EXACT_BITS):
        half = 1 << _EXACT_BITS - bits >> 1
        tables = [(half - each) >> _EXACT_BITS - bits for each in exact]
        tables[0] += 255 << bits
        if bits < _EXACT_BITS:
            p, q, r = (each.astype(np.int64) for each in tables)
            if np.array_equal(np.maximum(p[i] + q[j] + r[k] >> bits, 0), wanted):
                break
    return tables, bits


def chroma_seen(ellipse: Ellipse, colour: Colour) -> tuple[Sum, Sum, int]:
    """The coordinates that the ellipse sees, and their fraction bits."""
    if ellipse.luma is None:
        return colour.cb, colour.cr, 0
    luma = colour.y.node()
    tables = (table for each in ellipse.luma for table in (-each.centre, each.gain))
    found = [*map(Sum.of, colour.roms(luma, *(each[luma.values].tolist() for each in tables)))]
    cb = _transformed(colour, colour.cb, ellipse.luma[0].target, *found[:2])
    cr = _transformed(colour, colour.cr, ellipse.luma[1].target, *found[2:])
    return cb, cr, luma_transform.FRACTION_BITS


def _transformed(colour: Colour, chroma: Sum, target: int, less_centre: Sum, gain: Sum) -> Sum:
    off_centre = chroma * (1 << luma_transform.CENTRE_BITS) + less_centre
    scaled = colour.multiply(off_centre, gain) / (1 << luma_transform.SHIFT)
    rounded, top = (scaled + Fraction(1, 2)).floor(), (256 << luma_transform.FRACTION_BITS) - 1
    unclamped = Curve(*tabulate(rounded, lambda each: np.clip(each + target, 0, top)))
    return Sum.of(unclamped.marking(clamp(rounded + target, 0, top).node()))


def curve_of(chroma: Sum) -> Curve:
    """The earliest node that determines a chroma (such as OpenCV's B - Y), with their table."""
    node, weight, offset = chroma.affine()
    argument, table = node.meaning if isinstance(node.meaning, Curve) else (node, node.values)
    return Curve(argument, tuple(int(weight * each + offset) for each in table))
