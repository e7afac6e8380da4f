import numpy as np
import pytest
from sklearn import metrics

from skingate.learn.datasets import Labelled
from skingate.learn.figures import Confusion, Sweep
from skingate.learn.lightness import GROUPS, angle, group_of


@pytest.mark.parametrize("seed", range(12))
def test_figures_equal_scikit_learns(seed):
    random = np.random.default_rng(seed)
    skin = random.random(70_000 if seed == 0 else 500) < random.uniform(0.1, 0.9)
    step = random.choice([1, 16, 85])  # coarse scores make ties
    scores = (random.normal(110 + 40 * skin, 70).clip(0, 255) // step * step).astype(np.uint8)
    threshold = random.integers(1, 240)
    found = scores >= threshold

    half = len(skin) // 2
    ours = Confusion.of(skin[:half], found[:half]) + Confusion.of(skin[half:], found[half:])
    sweep = Sweep.of_scores(skin[:half], scores[:half]) + Sweep.of_scores(
        skin[half:], scores[half:]
    )
    assert sweep.at[threshold] == ours
    precision, recall, _ = metrics.precision_recall_curve(skin, scores)
    pairs = [
        (ours.precision, metrics.precision_score(skin, found)),
        (ours.recall, metrics.recall_score(skin, found)),
        (ours.f1, metrics.f1_score(skin, found)),
        (ours.accuracy, metrics.accuracy_score(skin, found)),
        (ours.mcc, metrics.matthews_corrcoef(skin, found)),
        (ours.false_positive_rate, 1 - metrics.recall_score(~skin, ~found)),
        (sweep.roc_auc, metrics.roc_auc_score(skin, scores)),
        (sweep.average_precision, metrics.average_precision_score(skin, scores)),
        (
            sweep.at[sweep.best_threshold(128)].f1,
            max(2 * precision * recall / (precision + recall + 1e-15)),
        ),
    ]
    np.testing.assert_allclose(*zip(*pairs, strict=True), atol=1e-9)


def test_counts_too_large_for_64_bits_in_a_product():
    assert Confusion(3 * 10**11, 10**11, 10**11, 3 * 10**11).mcc == pytest.approx(0.5)


def test_figures_without_a_denominator():
    nothing = Confusion(true_negatives=5)
    assert (nothing.precision, nothing.recall, nothing.mcc, nothing.f1) == (None, None, None, 1)
    assert Sweep.of_scores(np.ones(3, bool), np.uint8([1, 2, 3])).roc_auc is None


def test_a_rule_keeps_its_threshold():
    sweep = Sweep.of_scores(np.array([True, False]), np.uint8([255, 0]))
    assert sweep.best_threshold(128) == 128


def test_masks_that_shrink_at_a_lower_threshold_still_have_an_area():
    skin = np.array([True, True, False, False])
    masks = np.array([[0, 0, 0, 0], [1, 1, 1, 0], [1, 0, 0, 0]], bool)
    sweep = Sweep.of_masks(skin, [0, 100, 200], masks)
    assert sweep.roc == [(0, 0), (0, 0.5), (0.5, 1)]
    assert (sweep.roc_auc, sweep.best_threshold(0)) == (0.875, 100)
    assert sweep.average_precision == pytest.approx(1 / 2 + 1 / 3)


def lab_angle(colour):
    """From the definitions of sRGB and CIELAB, for colours clear of their linear toes."""
    linear = ((np.array(colour) / 255 + 0.055) / 1.055) ** 2.4
    y, z = np.cbrt([linear @ [0.2126, 0.7152, 0.0722], linear @ [0.0193, 0.1192, 0.9505] / 1.089])
    return np.degrees(np.arctan2(116 * y - 66, 200 * (y - z)))


@pytest.mark.parametrize(
    ("colour", "group"),
    [
        ((80, 55, 40), "dark"),
        ((150, 105, 75), "brown"),
        ((195, 145, 110), "medium"),
        ((240, 205, 185), "light"),
    ],
)
def test_lightness_is_that_of_the_skins_median(colour, group):
    rgb = np.uint8([[colour] * 3 + [(255, 255, 0)] + [(0, 0, 255)] * 6])
    labelled = Labelled(rgb, np.arange(10)[None] < 4)
    assert angle(labelled) == pytest.approx(lab_angle(colour), abs=1)
    assert GROUPS[group_of(labelled)] == group
    assert group_of(Labelled(rgb, np.zeros((1, 10), bool))) is None
