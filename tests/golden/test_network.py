"""Golden against a second reading of its docstrings, in plain loops and Python's integers."""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import floor

import numpy as np
import pytest

from skingate.golden import Axis, Pipeline, Run, Table, network
from skingate.golden.network import Contrast, Layer, Taps, layer
from skingate.golden.pixels import Pixels
from skingate.support.errors import InputError


def plain_score(net, rgb, before=None, scale=1):
    """The context is that of `before`, of which it sees a pixel in each block of `scale` square."""
    before = rgb if before is None else before
    xs = [min(x + scale - 1, rgb.shape[1] - 1) for x in range(0, rgb.shape[1], scale)]
    own, seen = (
        Pixels(dict(zip("rgb", np.moveaxis(each, -1, 0), strict=True)), net.standard)
        for each in (rgb, before[::scale, xs])
    )
    height, width = seen.shape
    rows, columns = max(1, height // 8), max(1, width // 8)

    def measured(feature, y, x, pixels=seen):
        """The feature's value, and how many values it can take."""
        if isinstance(feature, Axis):
            level = int(pixels[feature.channel][y, x])
            found = (level - feature.start) // feature.step
            return min(max(found, 0), feature.bins - 1), feature.bins
        if isinstance(feature, Table):
            entry = 0
            for axis in feature.axes:
                entry = entry * axis.bins + measured(axis, y, x, pixels)[0]
            return feature.entries[entry], 2**feature.score_bits
        other = pixels["y"][max(0, y - feature.up), max(0, x - feature.left)]
        steps = abs(int(pixels["y"][y, x]) - int(other)) // feature.step
        return min(steps, 2**feature.bits - 1), 2**feature.bits

    def means(row, column):
        ys, xs = (
            range(8 * row, min(8 * row + 8, height)),
            range(8 * column, min(8 * column + 8, width)),
        )
        found = [0] * 8
        for at, feature in enumerate(net.features):
            values, spans = zip(*(measured(feature, y, x) for y in ys for x in xs), strict=True)
            found[at] = sum(values) * 2**net.activation_bits // (64 * spans[0])
        return found

    def side(source):
        return 2 ** net.layers[source - 1].level if source else 1

    @cache
    def cell(source, row, column):
        if row < 0 or column < 0 or column * side(source) >= columns:
            return [0] * (len(net.layers[source - 1].biases) if source else 8)
        if not source:
            return means(min(row, rows - 1), column)
        this, inputs = net.layers[source - 1], []
        for taps in this.taps:
            y, x = (each * side(source) // side(taps.source) for each in (row, column))
            for down in taps.rows:
                for across in taps.columns:
                    inputs += cell(taps.source, y + down, x + across)
        weights = iter((byte + 128) % 256 - 128 for byte in this.weights)
        sums = (sum(value * next(weights) for value in inputs) for _ in this.biases)
        values = (
            total // 2**this.shift + bias for total, bias in zip(sums, this.biases, strict=True)
        )
        return [min(max(value, 0), 2**net.activation_bits - 1) for value in values]

    def between(start, end, share, whole):
        return (start * (whole - share) + end * share) // whole

    def end(which, y, x):
        def at(row, column):
            scores = cell(len(net.layers), max(row, 0), min(max(column, 0), columns - 1))
            return scores[which] * 2 ** (8 - net.activation_bits)

        whole = 8 * scale
        (row, down), (column, across) = (divmod(each - whole // 2, whole) for each in (y, x))
        sides = (between(at(row, c), at(row + 1, c), down, whole) for c in (column, column + 1))
        return between(*sides, across, whole)

    def score(y, x):
        total = base = end(0, y, x)
        for which in range(1, len(net.layers[-1].biases)):
            share = Fraction(*measured(net.features[which - 1], y, x, own))
            total += (end(which, y, x) - base) * share
        return min(max(floor(total), 0), 255)

    return [[score(y, x) for x in range(rgb.shape[1])] for y in range(len(rgb))]


@pytest.fixture
def patches(noise):
    """Cells that differ, as those of plain noise hardly do."""

    def frame(height, width, seed=0):
        large = noise(height // 6 + 1, width // 6 + 1, seed).repeat(6, 0).repeat(6, 1)
        return large[:height, :width] ^ noise(height, width, seed) >> 4

    return frame


SIZES = [(1, 1), (7, 9), (9, 7), (8, 8), (17, 33), (1, 70), (70, 1), (12, 13), (61, 44), (29, 83)]


@pytest.mark.parametrize("seed", range(30))
def test_golden_equals_plain_loops(random_network, patches, seed):
    net = random_network(seed, depth=2 + seed % 7, top_level=3, guides=1 + seed // 4 % 3)
    net = replace(net, standard=("opencv", "bt601", "bt709")[seed % 3])
    rgb = patches(*SIZES[seed % len(SIZES)], seed)
    assert Pipeline(net).score(rgb).tolist() == plain_score(net, rgb)


@pytest.mark.parametrize(
    ("width", "scale"), [(19, 1), (20, 2), (39, 2), (40, 4), (43, 4), (81, 8), (170, 8)]
)
def test_a_wide_frame_keeps_its_resolution(random_network, patches, width, scale):
    net = replace(random_network(width, guides=2), halves_from=20, full_resolution=True)
    rgb = patches(9 * scale + 1, width)
    assert Pipeline(net).score(rgb).tolist() == plain_score(net, rgb, scale=scale)


@pytest.mark.parametrize("full_resolution", [False, True])
def test_the_previous_frame_gives_the_context(random_network, patches, full_resolution):
    net = replace(random_network(1), halves_from=30, full_resolution=full_resolution)
    run = Run(Pipeline(net, previous_frame=True))
    frames = [patches(*size, n) for n, size in enumerate([(20, 33)] * 2 + [(21, 33), (20, 33)])]
    first, second, taller, again = (run.step(each)["score"] for each in frames)
    assert second.tolist() == plain_score(net, frames[1], frames[0], scale=2)
    assert not (first.any() or taller.any() or again.any())


def test_a_still_picture_is_its_own_previous_frame(random_network, patches):
    net, rgb = replace(random_network(1), halves_from=30, full_resolution=True), patches(30, 70)
    assert np.array_equal(Pipeline(net, previous_frame=True).score(rgb), Pipeline(net).score(rgb))


@pytest.mark.parametrize("weight", [-16, 15])
def test_the_largest_sums_are_exact(random_network, weight):
    net, every = random_network(0, activation_bits=8, weight_bits=5, word=8), tuple(range(-7, 1))
    full = Layer(0, (Taps(0),), bytes(16 * 8), (255,) * 16, 0)
    weights = np.full(2 * 1024, weight, np.int8).tobytes()
    total = 1024 * 255 * weight >> 11
    last = Layer(0, (Taps(1, every, every),), weights, (1 - total, 7 - total), 11)
    cells = replace(net, layers=(full, last)).cell_scores(np.zeros((8, 8, 8), np.uint8), 56)
    assert cells[7, 7].tolist() == [1, 7]


@pytest.mark.parametrize("size", [(61, 44), (64, 40), (9, 3), (19, 90)])
def test_strips_change_nothing(random_network, patches, monkeypatch, size):
    model, rgb = Pipeline(random_network(3, activation_bits=6)), patches(*size)
    whole = model.score(rgb)
    for strip in 1, 30, 1000:
        monkeypatch.setattr(network, "_STRIP", strip)
        monkeypatch.setattr(layer, "_STRIP", strip)
        np.testing.assert_array_equal(model.score(rgb), whole)


def test_word_and_wait_change_no_result(random_network, patches):
    net, rgb = random_network(2, word=8), patches(40, 50)
    first, second, *others = net.layers
    other = replace(net, word=4, layers=(first, replace(second, wait=5), *others))
    np.testing.assert_array_equal(Pipeline(other).score(rgb), Pipeline(net).score(rgb))


def blank(*taps, inputs=8, channels=8, level=0, wait=0):
    return Layer(level, taps, bytes(inputs * channels), (0,) * channels, 0, wait)


FIRST, LAST = blank(Taps(0)), blank(Taps(1), channels=2)
GUIDE = Table((Axis("cb", 2, 128), Axis("cr", 2, 128)), 4, bytes(4))
WIDE = blank(Taps(0), channels=1024), blank(Taps(1), inputs=1024, channels=1024)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"activation_bits": 9}, "activations have 2 to 8 bits"),
        ({"weight_bits": 1}, "weights 2 to 7"),
        ({"activation_bits": 8, "weight_bits": 6}, "18 bits together"),
        ({"word": 2}, "4, 8, 16 or 32 channels"),
        ({"group": 24}, "one word or two"),
        ({"word": 4, "group": 4}, "at least 8"),
        ({"standard": "pal"}, "pal"),
        ({"features": ()}, "1 to 8 features"),
        ({"features": (GUIDE,) * 9}, "1 to 8 features"),
        ({"features": (Contrast(up=1),)}, "the first is a table"),
        ({"features": (replace(GUIDE, score_bits=5),)}, "may have 4 bits"),
        ({"layers": (FIRST,)}, "2 to 24 layers"),
        ({"layers": (FIRST,) * 24 + (LAST,)}, "2 to 24 layers"),
        ({"layers": WIDE}, "524,288 weights"),
        ({"layers": (blank(Taps(0), level=1), LAST)}, "the first layer"),
        ({"layers": (blank(Taps(0), wait=1), LAST)}, "the first layer"),
        ({"layers": (blank(Taps(0, (1,))), LAST)}, "the first layer"),
        ({"layers": (FIRST, blank(Taps(1)))}, "a channel more than the 1 to 3 guides"),
        ({"layers": (FIRST, blank(Taps(1), channels=3))}, "which are the first features"),
        ({"layers": (FIRST, replace(LAST, level=1))}, "the last layer is at level 0"),
        ({"layers": (FIRST, blank(Taps(1)), LAST)}, "nothing reads layer 2"),
        ({"layers": (FIRST, replace(LAST, taps=(Taps(1), Taps(0))))}, "only the first reads"),
        ({"layers": (FIRST, replace(LAST, taps=(Taps(1), Taps(2))))}, "none a later one"),
        ({"layers": (blank(Taps(-1)), LAST)}, "layer 1: only the first"),
        ({"layers": (blank(Taps(0), channels=4), LAST)}, "a multiple of 8"),
        ({"layers": (blank(Taps(0), inputs=9), LAST)}, "layer 1 needs 64 weights"),
        ({"layers": (replace(FIRST, weights=bytes([16] * 64)), LAST)}, "more than 5 bits"),
        ({"layers": (replace(FIRST, weights=bytes([239] * 64)), LAST)}, "more than 5 bits"),
    ],
)
def test_a_wrong_network_is_refused(changes, words):
    right = network.Network((GUIDE,), (FIRST, LAST))
    with pytest.raises(InputError, match=words):
        replace(right, **changes)


@pytest.mark.parametrize(
    ("right", "changes", "words"),
    [
        (FIRST, {"level": 4}, "level is below 4"),
        (FIRST, {"shift": 16}, "its shift 16"),
        (FIRST, {"wait": -1}, "its wait 8"),
        (FIRST, {"taps": ()}, "a layer has taps"),
        (FIRST, {"biases": ()}, "a bias and a row"),
        (FIRST, {"weights": bytes(63)}, "a bias and a row"),
        (FIRST, {"weights": bytes(8 * 1025)}, "1,024 inputs"),
        (FIRST, {"biases": (2048,) * 8}, "12 bits"),
        (Taps(0), {"rows": ()}, "taps are distinct"),
        (Taps(0), {"rows": (1, 1)}, "taps are distinct"),
        (Taps(0), {"columns": (-8,)}, "from -7 to 7"),
        (Contrast(up=1), {"left": 1}, "either up or left"),
        (Contrast(up=1), {"up": 3}, "by 1 to 2"),
        (Contrast(up=1), {"up": 2, "left": -1}, "either up or left"),
        (Contrast(up=1), {"bits": 0}, "1 to 8 bits"),
        (Contrast(up=1), {"step": 3}, "a step of"),
    ],
)
def test_a_wrong_part_is_refused(right, changes, words):
    with pytest.raises(InputError, match=words):
        replace(right, **changes)


@pytest.mark.parametrize("shape", [(9, 39), (9, 40), (10, 41), (1, 90)])
def test_a_wide_frame_is_seen_at_half_size(random_network, blotches, shape):
    whole, rgb = random_network(0), blotches(*shape)
    found = Pipeline(replace(whole, halves_from=40)).score(rgb)
    if shape[1] < 40:
        expected = Pipeline(whole).score(rgb)
    else:
        top_right = np.pad(rgb, [(0, 0), (0, shape[1] % 2), (0, 0)], "edge")[::2, 1::2]
        expected = np.kron(Pipeline(whole).score(top_right), np.ones((2, 2), np.uint8))
    assert np.array_equal(found, expected[: shape[0], : shape[1]])
