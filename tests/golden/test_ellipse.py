import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skingate.golden import Ellipse, ycbcr
from skingate.models import load_model
from skingate.support.errors import InputError

_PLACE, _AXIS = st.floats(0, 255), st.floats(0.26, 200)


@settings(max_examples=30)
@given(st.tuples(_PLACE, _PLACE), st.tuples(_AXIS, _AXIS), st.floats(-3, 3))
def test_score_and_mask_equal_exact_fractions(centre, axes, angle):
    ellipse = Ellipse.from_axes(centre, axes, angle)
    a, b, c = (Fraction(each, 1 << 24) for each in ellipse.matrix)
    plane = ellipse.plane
    near = np.argwhere(abs(plane.astype(int) - 128) < 8)[:200]
    for cb, cr in [*near.tolist(), *np.random.default_rng(0).integers(0, 256, (100, 2)).tolist()]:
        u, v = (x - Fraction(x0, 256) for x, x0 in zip((cb, cr), ellipse.centre, strict=True))
        d = a * u * u + 2 * b * u * v + c * v * v
        assert plane[cb, cr] == max(0, 255 - math.ceil(127 * d))
        assert (plane[cb, cr] >= 128) == (d <= 1)


def test_points_on_the_boundary_are_inside():
    mask = Ellipse.from_axes((100, 150), (8, 4), 0).plane >= 128
    assert [mask[108, 150], mask[109, 150], mask[100, 146], mask[100, 145]] == [1, 0, 1, 0]


def test_the_angle_turns_from_cb_towards_cr():
    mask = Ellipse.from_axes((100, 100), (30, 2), math.pi / 4).plane >= 128
    assert mask[115, 115] and not mask[115, 85]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Ellipse.from_axes((300, 1), (5, 5), 0),
        lambda: Ellipse.from_axes((1, 1), (0, 5), 0),
        lambda: Ellipse.from_axes((1, 1), (5, 5), 136),
        lambda: Ellipse.from_matrix((1, 1), [[1, 2], [2, 1]]),
        lambda: Ellipse.from_matrix((1, 1), [[1, 0], [0.5, 1]]),
        lambda: Ellipse.from_matrix((1, 1), [[1, 0], [0, 1]], 0),
        lambda: Ellipse.from_matrix((1, 1), [[100, 0], [0, 1]]),
    ],
)
def test_bad_ellipses_are_refused(make):
    with pytest.raises(InputError):
        make()


def test_fixed_point_moves_the_stated_number_of_colours_in_hsu(every_colour):
    def transformed(y, chroma, centres, widths):
        knots = [16, 125, 188, 235]
        gain = widths[1] / np.interp(y, knots, widths)
        return (chroma - np.interp(y, knots, centres)) * gain + centres[1]

    hsu, moved, skin = load_model("hsu"), 0, 0
    cos, sin = math.cos(2.53), math.sin(2.53)
    for rgb in np.split(every_colour, 64):
        y, cb, cr = ycbcr(rgb, "bt601")
        u = transformed(y, cb, [118, 108, 108, 118], [23, 46.97, 46.97, 14]) - 109.38
        v = transformed(y, cr, [144, 154, 154, 176], [20, 38.76, 38.76, 10]) - 152.02
        along, across = u * cos + v * sin - 1.60, v * cos - u * sin - 2.41
        paper = (along / 25.39) ** 2 + (across / 14.03) ** 2 <= 1
        moved += np.count_nonzero(paper != hsu.mask(rgb))
        skin += np.count_nonzero(paper)
    assert (moved, skin) == (1719, 897275)  # docs/reference.md
