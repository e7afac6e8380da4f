"""The boxes that the overlay draws. Records come at least 2 clocks apart."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from amaranth import Cat, Module, Mux, Signal, Value

from ...golden.stages.region import MOST_REGIONS
from ..flops import delayed
from .records import exceeds

SORTING_CLOCKS = 2 * MOST_REGIONS


class Place(NamedTuple):
    """In the clock in which it `closes`, `box` is the frame's, if the place is `taken`."""

    closes: Value
    taken: Value
    box: Any


def in_order(m: Module, came: Value, box: Any, closes: Value) -> Iterator[Place]:
    """The first 16 boxes. A place follows the input until it is taken."""
    taken, closes = Signal(MOST_REGIONS), delayed(m, closes, 1, "closes", reset=True)
    m.d.sync += taken.eq(Mux(closes, 0, Mux(came, Cat(1, taken), taken)))
    for is_taken in taken:
        kept = Signal.like(box, name="kept", reset_less=True)
        with m.If(~is_taken):
            m.d.sync += kept.eq(box)
        yield Place(closes, is_taken, kept)


def largest(
    m: Module, came: Value, box: Any, area: Value, closes: Value, runs: Value
) -> Iterator[Place]:
    """The 16 largest boxes, in a systolic array, so that no signal goes to every place.

    Each place keeps the greater of its own and a new one, and passes the other on 2 clocks later.
    `area` must stay for a clock after it `came`. Boxes break ties, and so follow a clock behind.
    It is empty after a clock without `runs`.
    """
    box = delayed(m, box, 1, "box")
    for _ in range(MOST_REGIONS):
        taken = _register(came, "taken")
        kept_area, kept = _register(area, "kept_area"), _register(box, "kept")
        # The conditions are further digits, so that no gate follows a carry chain.
        is_larger = _flag(m, exceeds(Cat(area, 1, came), Cat(kept_area, taken, 1)), "is_larger")
        is_as_large = _flag(m, exceeds(Cat(1, area, came), Cat(0, kept_area, 1)), "is_as_large")
        new, own = (Cat(each.x1, each.x0, each.y0) for each in (box, kept))
        wins = _flag(m, exceeds(Cat(new, is_as_large, is_larger), Cat(own, 1, 0)), "wins")

        compared, closed = _flag(m, runs & came, "compared"), _flag(m, runs & closes, "closed")
        area = _exchange(m, compared, is_larger, area, kept_area)
        box = _exchange(m, _flag(m, compared, "decided"), wins, box, kept)
        m.d.sync += taken.eq(runs & ~closed & (taken | compared))
        yield Place(closed, taken, kept)
        came, closes = _flag(m, runs & compared & taken, "came"), _flag(m, runs & closed, "closes")


def _exchange(m: Module, when: Value, swaps: Value, new: Any, kept: Any) -> Any:
    """Returns the one that is passed on."""
    passed = _register(new, "passed")
    with m.If(swaps):
        m.d.sync += kept.eq(new)
    with m.If(when):
        m.d.sync += passed.eq(Mux(swaps, kept, new))
    return passed


def _register(like: Any, name: str) -> Any:
    return Signal.like(like, name=name, reset_less=True)


def _flag(m: Module, value: Value, name: str) -> Value:
    return delayed(m, value, 1, name)
