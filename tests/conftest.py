import json
import operator
import random
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from skingate.cli import main
from skingate.golden import Axis, Network, Table, all_colours, hsv, ycbcr
from skingate.golden.colour import CHANNELS
from skingate.golden.network import Contrast, Layer, Taps
from skingate.golden.network.features import cell_means, measure
from skingate.golden.pixels import Pixels, encode

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def every_colour():
    return np.ascontiguousarray(all_colours())


@pytest.fixture
def noise():
    def frame(height, width, seed=0):
        return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)

    return frame


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def root():
    return Path(__file__).parents[1]


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(here, capfd):
    """Run the command line in an empty folder. capfd also sees what C libraries print."""

    def run(*arguments):
        status = main([str(each) for each in arguments])
        return Ran(status, *capfd.readouterr())

    return run


class RandomRule:
    """A seeded rule as text, and the same rule as functions on Python's exact fractions.

    A number is None where it has divided by zero. Bounds are values that `colours` really give, so
    that equality is tested.
    """

    def __init__(self, seed):
        self.random = random.Random(seed)
        rng = np.random.default_rng(seed)
        extremes = rng.choice([0, 0, 1, 2, 128, 254, 255], (40, 3))
        self.colours = np.concatenate([rng.integers(0, 256, (80, 3)), extremes]).astype(np.uint8)
        planes = dict(
            zip(CHANNELS, [*self.colours.T, *ycbcr(self.colours), *hsv(self.colours)], strict=True)
        )
        self.pixels = [
            {name: Fraction(int(plane[at])) for name, plane in planes.items()}
            for at in range(len(self.colours))
        ]
        self.names = self.random.sample(sorted(planes), 3)
        self.text, holds = self.condition(2)
        self.mask = np.array([holds(pixel) for pixel in self.pixels])

    def condition(self, depth):
        kind = self.random.choice(["compare", "and", "or", "not", "if"] if depth else ["compare"])
        if kind == "compare":
            return self.comparison(self.random.randint(1, depth + 1))
        (a, f), (b, g), (c, h) = (self.condition(depth - 1) for _ in range(3))
        return {
            "and": (f"({a} and {b})", lambda p: f(p) and g(p)),
            "or": (f"({a} OR {b})", lambda p: f(p) or g(p)),
            "not": (f"(not {a})", lambda p: not f(p)),
            "if": (f"({a} if {c} else {b})", lambda p: f(p) if h(p) else g(p)),
        }[kind]

    def comparison(self, depth):
        text, value = self.number(depth)
        names = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
        sign = self.random.choice(list(names))
        bound = value(self.random.choice(self.pixels)) or Fraction(0)
        if bound.denominator > 1000:
            bound = bound.limit_denominator(1000)
        test = getattr(operator, names[sign])
        return (
            f"{text} {sign} {bound.numerator} / {bound.denominator}",
            lambda p: value(p) is not None and test(value(p), bound),
        )

    def number(self, depth):
        kinds = [*"++--**/", "min", "max", "abs", "if", "scale", "scale"] if depth else ["name"]
        kind = self.random.choice(kinds)
        if kind == "name":
            name = self.random.choice(self.names)
            return self.random.choice([name, name.upper()]), lambda p: p[name]
        (a, f), (b, g) = self.number(depth - 1), self.number(self.random.randrange(depth))
        if kind == "if":
            c, h = self.comparison(0)
            return f"({a} if {c} else {b})", lambda p: f(p) if h(p) else g(p)
        gain, offset = (
            f"{self.random.uniform(-n, n):.{self.random.randrange(4)}f}" for n in (3, 99)
        )
        text, op = {
            "+": (f"({a} + {b})", operator.add),
            "-": (f"({a} - {b})", operator.sub),
            "*": (f"({a} * {b})", operator.mul),
            "/": (f"({a} / {b})", lambda x, y: x / y if y else None),
            "min": (f"min({a}, {b})", min),
            "max": (f"max({a}, {b}, 7.5)", lambda x, y: max(x, y, Fraction(15, 2))),
            "abs": (f"abs({a} - {b})", lambda x, y: abs(x - y)),
            "scale": (
                f"({gain} * {a} + {offset} - {b} / 7)",
                lambda x, y: Fraction(gain) * x + Fraction(offset) - y / 7,
            ),
        }[kind]
        return text, lambda p: None if None in (pair := (f(p), g(p))) else op(*pair)


@pytest.fixture(scope="session")
def random_rule():
    return RandomRule


@pytest.fixture(scope="session")
def exercise_ram():
    """Holds a `Ram` against a list: it reads every word, then reads and writes at random."""

    def exercise(simulator, family, width, depth, writable=True):
        from skingate.hdl import Design, Ram
        from skingate.sim import SIMULATORS

        rng = np.random.default_rng(depth)
        words = rng.integers(0, 1 << width, depth).tolist()
        ram = Ram(width, depth, words[:-3], writable)
        words[-3:] = [0, 0, 0]
        sweep, busy = np.arange(depth), rng.integers(0, depth, 48)  # few, so that writes are read
        pins = {"r_addr": np.concatenate([sweep, rng.choice(busy, 1500), sweep])}
        clocks = len(pins["r_addr"])
        middle = (np.arange(clocks) >= depth) & (np.arange(clocks) < clocks - depth)
        pins |= {name: ~middle | (rng.random(clocks) < 0.7) for name in ("r_en", "r_out_en")}
        pins["w_addr"] = rng.choice(busy, clocks)
        pins["w_data"] = rng.integers(0, 1 << width, clocks)
        pins["w_en"] = writable & middle & (rng.random(clocks) < 0.5)
        pins["rst"] = middle & (rng.random(clocks) < 0.02)

        expected, read, shown = [], -1, -1  # -1 where there is no defined value
        columns = [column.tolist() for column in pins.values()]
        for r_addr, r_en, r_out_en, w_addr, w_data, w_en, rst in zip(*columns, strict=True):
            expected.append(shown)
            shown = read if r_out_en else shown
            if r_en:
                read = -1 if w_en and w_addr == r_addr else words[r_addr]
            read = -1 if rst else read
            if w_en:
                words[w_addr] = w_data

        design = Design.of(ram, family=family)
        with SIMULATORS[simulator](design) as circuit:
            seen = circuit.run({name: pins[name].astype(np.int64) for name in design.inputs})
        defined = np.array(expected) >= 0
        assert defined.mean() > 0.9
        np.testing.assert_array_equal(seen["r_data"][defined], np.array(expected)[defined])
        return design

    return exercise


@pytest.fixture(scope="session")
def hard_masks():
    """Masks of a given size that strain a labeller: nests, spirals, combs, dots, noise, a photo."""

    def masks(width, height):
        y, x = np.mgrid[:height, :width]
        ring = np.minimum(np.minimum(x, width - 1 - x), np.minimum(y, height - 1 - y))
        rings = ring % 2 == 0
        spiral = rings ^ ((y == x + 1) & (x == ring))
        comb = (x % 2 == 0) | (y == 0)
        arches = np.minimum(np.minimum(x, width - 1 - x), y) % 2 == 0
        dots = (x % 2 == 0) & (y % 2 == 0)
        drawn = [rings, spiral, comb, arches, dots, (x + y) % 2 == 0, (x + y) % 3 == 0]
        photo = Image.open(Path(__file__).parents[1] / "samples/hopper.jpg").resize((width, height))
        _, cb, cr = ycbcr(np.asarray(photo))
        rng = np.random.default_rng([width, height])
        noise = [rng.random(x.shape) < share for share in (0, 1, 0.01, 0.2, 0.35, 0.42, 0.5, 0.7)]
        return [*drawn, *(each[::-1] for each in drawn), (cb <= 127) & (cr >= 133), *noise]

    return masks


@pytest.fixture(scope="session")
def blotches():
    """Patches of any colour under some noise, so that a network's cells differ."""

    def frame(height, width, seed=0):
        rng = np.random.default_rng([seed, height, width])
        coarse = rng.integers(0, 240, (height // 6 + 1, width // 6 + 1, 3))
        smooth = coarse.repeat(6, 0).repeat(6, 1)[:height, :width]
        return (smooth + rng.integers(0, 16, smooth.shape)).astype(np.uint8)

    return frame


def _layer(rng, sources, level, channels, taps, wait, activation_bits, weight_bits, **_):
    """Random weights, with a shift and biases that keep most values inside their range.

    `sources` has the mean of each channel of each source.
    """
    means = np.concatenate([np.tile(sources[t.source], len(t.rows) * len(t.columns)) for t in taps])
    limit = 1 << weight_bits - 1
    weights = rng.integers(-limit, limit, (channels, len(means)), np.int8)
    shift = round(np.log2(limit * len(means) ** 0.5 / 2))
    biases = (1 << activation_bits - 1) - (weights @ means.astype(int) >> shift)
    return Layer(level, taps, weights.tobytes(), tuple(biases.tolist()), shift, wait)


@pytest.fixture(scope="session")
def random_network(blotches):
    """Makes a seeded network of any shape: levels, taps, skips, waits and widths."""

    def make(seed, depth=4, top_level=2, guides=1, **sizes):
        pick, rng = random.Random(seed), np.random.default_rng(seed)
        choices = {"activation_bits": (5, 6, 8), "weight_bits": (4, 5), "word": (4, 8)}
        sizes = {name: pick.choice(each) for name, each in choices.items()} | sizes
        bits, axes = pick.randint(1, 4), (Axis("cb", 16, 8, 64), Axis("cr", 16, 8, 80))
        guide = Table(axes, bits, rng.integers(0, 1 << bits, 256, np.uint8).tobytes())
        others = [Axis("y", 64, 4), Axis("cr", 32, 4, 100), Axis("b", 128, 2), Contrast(up=1)]
        others += [Contrast(left=1, step=8), Contrast(up=2, bits=5, step=4), Contrast(left=2)]
        more = [Axis("y", 16, 16), replace(guide, entries=guide.entries[::-1])][: guides - 1]
        features = (guide, *more, *pick.sample(others, pick.randint(5, 7)))[:8]

        def offsets():
            return tuple(pick.sample(range(-2, 2), pick.randint(1, 2)))

        pixels = Pixels.decode(encode(blotches(64, 64), "rgb888", "opencv"), "rgb888", "opencv")
        planes, bits = [measure(each, pixels) for each in features], sizes["activation_bits"]
        means, layers = [cell_means(planes, features, bits).mean((0, 1))], []
        for at in range(depth):
            is_inner = 0 < at < depth - 1
            sources = {at, pick.randint(min(1, at), at)}
            taps = tuple(Taps(each, offsets() if at else (0,), offsets()) for each in sources)
            count = sizes["word"] * pick.randint(1, 3) if at < depth - 1 else 1 + guides
            level, wait = (pick.randint(0, most) * is_inner for most in (top_level, 1))
            layers.append(_layer(rng, means, level, count, taps, wait, **sizes))
            means.append(np.full(count, 1 << bits - 1))
        return Network(features, tuple(layers), **sizes)

    return make


@pytest.fixture(scope="session")
def showing():
    """Pictures of random colours, in which `r >= 128` finds these masks."""

    def pictures(masks):
        rng = np.random.default_rng(0)
        frames = [rng.integers(0, 256, (*mask.shape, 3), np.uint8) for mask in masks]
        for frame, mask in zip(frames, masks, strict=True):
            frame[..., 0] = frame[..., 0] >> 1 | mask << 7
        return frames

    return pictures


@pytest.fixture(scope="session")
def wandering():
    """Masks of boxes that move, merge, and vanish for a few frames."""

    def masks(rng, size, count):
        places, sides = rng.integers(size, size=(7, 2)), rng.integers(1, 9, (7, 2))
        shown = rng.random(7) < 0.5
        for _ in range(count):
            mask = np.zeros(size[::-1], bool)
            for (x, y), (width, height) in zip(places[shown], sides[shown], strict=True):
                mask[y : y + height, x : x + width] = True
            yield mask
            places = (places + rng.integers(-3, 5, (7, 2))) % size
            shown ^= rng.random(7) < 0.2

    return masks
