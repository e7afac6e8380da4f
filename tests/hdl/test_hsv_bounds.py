"""Bounds on H and S, which are tables and no division."""

import numpy as np
import pytest

from skingate.golden import Pipeline, Rule, hsv
from skingate.hdl import Chain, Options
from skingate.hdl.estimate import resources
from skingate.sim import Bench

slow = pytest.mark.slow


def in_range(low, high):
    return Pipeline(Rule.in_range("hsv", low, high))


@pytest.mark.parametrize(
    "rule",
    [
        "0 <= h <= 20 and 48 <= s <= 255 and 80 <= v <= 255",
        pytest.param("h < 20 and s > 40 or h > 170 and s > 50", marks=slow),
        "(30 < h <= 90 or 150 < h < 179) and s != 254",
        pytest.param("h == 30 or h == 60 or h == 150 or s < 1", marks=slow),
        pytest.param("h == 90 or h == 120 or h == 1 and r > g", marks=slow),
        pytest.param("not abs(h - 100) < 50 and s * s > 9000", marks=slow),
    ],
)
def test_all_colours(rule, check, every_colour):
    check(Pipeline(Rule(rule)), every_colour)


@pytest.mark.parametrize("seed", range(30))
def test_any_bounds_on_the_colours_beside_them(seed, check, noise):
    random = np.random.default_rng(seed)
    low, high = np.sort(random.integers(0, (181, 256), (2, 2)), axis=0).tolist()
    colours = noise(1, 200_000, seed)[0] >> random.integers(0, 7, (200_000, 1), np.uint8)
    planes = np.array(hsv(colours)[:2], int).T
    is_beside = np.minimum(abs(planes - low), abs(planes - high)).min(1) <= 1
    model = in_range([*low, 0], [*high, 255])
    check(model, colours[None, is_beside][:, :300], simulator="amaranth")


@pytest.mark.parametrize("hues", [(0, 20), (1, 178), (31, 90), (45, 61), (91, 150), (120, 179)])
def test_any_bounds_take_two_block_rams(hues):
    model = in_range((hues[0], 10, 80), (hues[1], 200, 250))
    assert resources(Chain(model, Options()), "ice40")[0] == 2


def test_terms_share_their_tables():
    terms = (f"h < 20 and s > 40 and r > {at} and g < {200 - at}" for at in range(8))
    assert resources(Chain(Pipeline(Rule(" or ".join(terms))), Options()), "ice40")[0] == 2


@pytest.mark.parametrize("high", [(20, 255, 255), pytest.param((1, 3, 255), marks=slow)])
def test_generic_verilog_keeps_its_tables_through_ice40_synthesis(high, noise):
    with Bench(in_range((0, 2, 0), high), Options(), "netlist") as bench:
        (found,) = bench.send(noise(100, 200) // 2 + 100, noise(100, 200))[:1]
    assert bench.result.first_mismatch is None
    assert high[1] < 255 or 0 < found["skin"].mean() < 1
