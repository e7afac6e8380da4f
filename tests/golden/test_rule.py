import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skingate.golden import Pipeline, Rule, hsv
from skingate.golden.rule.syntax import MAX_LENGTH, MAX_NESTING
from skingate.support.errors import InputError


def holds(text, *colour):
    return bool(Pipeline(Rule(text)).score(np.array([colour], np.uint8))[0])


def test_random_rules_equal_exact_fractions(random_rule):
    varied = 0
    for seed in range(300):
        case = random_rule(seed)
        assert np.array_equal(Pipeline(Rule(case.text)).mask(case.colours), case.mask), case.text
        varied += 0 < case.mask.mean() < 1
    assert varied > 200


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 * r + 0.2 * r == 0.3 * r", True),
        ("r / 3 * 3 == r", True),
        ("r - g - b == -40 and r / g / b == 1 / 60", True),
        ("-r * -g == 200 and +r == 10", True),
        ("r < g < b", True),
        ("r < g > b", False),
        ("not r > 5 or g == 20", True),
        ("r > 5 or g > 50 and b > 50", True),
        ("(1 if r > 50 else 2 if g > 10 else 3) == 2", True),
        ("R ≥ 10 AND G ≤ 20\u00a0and b \u2212 r == 020.  # pasted\r\n and .5 < 1", True),
        ("g / (r - 10) > 0 or g / (r - 10) <= 0 or g / (r - 10) != 0", False),
        ("not g / (r - 10) > 0", True),
        ("1 / (g / (r - 10)) == 0", False),
        ("max(1, g / (r - 10)) >= 1", False),
        ("(0 if r == 10 else g / (r - 10)) == 0", True),
        ("g / (r - 12) == -10", True),
        ("r*r*r*r*r*r*r*r*r*r*r*r*r*r*r*r*r*r*r*r + 1 > 100000000000000000000", True),
        ("1 < 2", True),
    ],
)
def test_meaning(text, expected):
    assert holds(text, 10, 20, 30) is expected


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", 1, "found the end of the rule"),
        ("77 <= cd", 7, "unknown name 'cd'"),
        ("r > 1 && g > 2", 7, "write 'and'"),
        ("r = 1", 3, "write '=='"),
        ("r > 1 and g", 11, "a comparison is needed"),
        ("(r > 1) + 2 > 0", 1, "a number is needed"),
        ("(r > 1", 7, "expected ')'"),
        ("r > 1)", 6, "found ')'"),
        ("2r > 1", 2, "found 'r'"),
        ("r > 0,5", 6, "found ','"),
        ("r ** 2 > 1", 3, "found '**'"),
        ("min(r) > 1", 1, "two or more"),
        ("abs(r, g) > 1", 1, "one number"),
        ("r / (2 - 2) > 1", 3, "divides by zero"),
        ("__import__('os').system('true')", 1, "unknown name"),
        ("r > 1 if g > 1", 15, "expected 'else'"),
    ],
)
def test_an_error_points_at_its_place(text, column, cause):
    with pytest.raises(InputError) as error:
        Rule(text)
    message, shown, caret = str(error.value).split("\n")
    assert f"column {column}:" in message
    assert cause in message
    assert shown[caret.index("^") :] == text[column - 1 : column + 27]


def test_an_error_names_its_line():
    with pytest.raises(InputError, match="line 2, column 5"):
        Rule("r > 1\nand q > 2")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("r > 1" + " " * MAX_LENGTH, "characters"),
        ("(" * (MAX_NESTING + 1) + "r > 1" + ")" * (MAX_NESTING + 1), "nested"),
        ("-" * 1000 + "r > 1", "nested"),
        ("not " * 500 + "r > 1", "nested"),
        ("r*" * 500 + "r > 1", "bits"),
        ("r > " + "9" * 3000, "bits"),
    ],
    ids=range(6),
)
def test_limits(text, cause):
    with pytest.raises(InputError, match=cause):
        Rule(text)


def test_rules_at_the_limits_work():
    assert holds("(" * MAX_NESTING + "r > 1" + ")" * MAX_NESTING, 2, 0, 0)
    assert holds("r+" * 1990 + "r == 3982", 2, 0, 0)


@given(st.lists(st.sampled_from([*"rgh()<+-*/,01.#\n?", "min", "abs", " if ", " else ", " and "])))
def test_any_text_is_a_rule_or_one_clear_error(pieces):
    try:
        score = Pipeline(Rule("".join(pieces))).score(np.zeros((2, 3), np.uint8))
    except InputError as error:
        assert "column" in str(error)
    else:
        assert set(score) <= {0, 255}


_TRIPLE = st.tuples(*[st.integers(0, 255)] * 3)


@given(st.sampled_from(["ycrcb", "hsv"]), _TRIPLE, _TRIPLE, st.booleans())
def test_in_range_gives_opencvs_mask(space, lo, hi, ordered):
    if ordered:
        lo, hi = tuple(map(min, lo, hi, strict=True)), tuple(map(max, lo, hi, strict=True))
    rgb = np.random.default_rng(1).integers(0, 256, (64, 64, 3), np.uint8)
    converted = np.dstack(hsv(rgb)) if space == "hsv" else cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb)
    assert np.array_equal(
        Pipeline(Rule.in_range(space, lo, hi)).score(rgb), cv2.inRange(converted, lo, hi)
    )


@given(*[st.tuples(*[st.integers(-12, 1036).map(lambda quarters: quarters / 4)] * 3)] * 2)
def test_fractional_bounds_are_read_as_opencv_reads_them(lo, hi):
    lo, hi = tuple(map(min, lo, hi, strict=True)), tuple(map(max, lo, hi, strict=True))
    middle = (np.add(lo, hi) / 2).clip(0, 255).astype(np.uint8)
    bgr = np.where(np.eye(3, dtype=bool), np.arange(256, dtype=np.uint8)[:, None, None], middle)
    found = Pipeline(Rule.in_range("bgr", lo, hi)).score(bgr[..., ::-1])
    assert np.array_equal(found, cv2.inRange(bgr, lo, hi))
