from dataclasses import replace
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skingate.boards.host import Host
from skingate.boards.link import Link
from skingate.golden import Axis, Pipeline, Table, ycbcr
from skingate.golden.table import widened
from skingate.golden.tuning import TABLE_ENTRY, TABLE_START, Tuning
from skingate.hdl import Design, Options, top_level
from skingate.models import load_model, save_model
from skingate.sim import Bench, Compiled
from skingate.sim.registers import AxiLiteMaster
from skingate.sim.serial import SerialPort
from skingate.support.errors import InputError

WINDOWED = Axis("y", 4, 64), Axis("cb", 16, 4, 85), Axis("cr", 32, 2, 121)
PLAIN = Axis("r", 4, 64), Axis("b", 8, 32)


def random_table(axes, bits, seed=0, threshold=128):
    levels = np.random.default_rng(seed).integers(
        0, 1 << bits, prod(a.bins for a in axes), np.uint8
    )
    return Pipeline(Table(axes, bits, levels.tobytes()), threshold)


def test_golden_is_a_plain_look_up(noise):
    model, rgb = random_table(WINDOWED, 8), noise(50, 50)
    y, cb, cr = (each.astype(int) for each in ycbcr(rgb))
    cube = model.engine.levels.reshape(4, 16, 32)
    expected = cube[y // 64, ((cb - 85) // 4).clip(0, 15), ((cr - 121) // 2).clip(0, 31)]
    assert np.array_equal(model.score(rgb), expected)


@given(st.integers(1, 8))
def test_levels_span_the_scores_and_the_upper_half_is_skin(bits):
    scores = widened(np.arange(1 << bits), bits).astype(int)
    assert abs(scores - np.linspace(0, 255, 1 << bits)).max() < 1
    assert np.count_nonzero(scores >= 128) == len(scores) // 2


@pytest.mark.parametrize(
    ("axes", "bits", "options"),
    [
        (WINDOWED, 5, {"output": "score", "interface": "stream", "stalls": True}),
        (WINDOWED, 8, {"lanes": 2, "family": "ecp5"}),
        (PLAIN, 1, {"output": "score"}),
        ((Axis("h", 256, 1), Axis("s", 2, 8, 100)), 3, {"output": "picture"}),
    ],
)
def test_the_circuit_equals_golden(axes, bits, options, check, noise):
    check(random_table(axes, bits, threshold=77), noise(200, 301), **options)


@pytest.mark.parametrize(
    ("bins", "bits"),
    [
        (16, 5),
        *(pytest.param(*each, marks=pytest.mark.slow) for each in [(32, 3), (8, 7), (32, 1)]),
    ],
)
def test_a_generic_table_survives_ice40_synthesis(bins, bits, check, noise, monkeypatch):
    monkeypatch.setattr("skingate.sim.netlist.replace", lambda design, family: design)
    model = random_table((Axis("r", bins, 256 // bins), Axis("g", 64, 4)), bits)
    check(model, noise(100, 200), output="score", simulator="netlist")


@pytest.mark.parametrize("bins", [8, pytest.param(32, marks=pytest.mark.slow)])
def test_so_does_one_with_a_bit_that_never_changes(bins, check, noise, monkeypatch):
    monkeypatch.setattr("skingate.sim.netlist.replace", lambda design, family: design)
    levels = np.random.default_rng(0).integers(0, 256, 64 * bins, np.uint8) | 4
    table = Table((Axis("r", bins, 256 // bins), Axis("g", 64, 4)), 8, levels.tobytes())
    check(Pipeline(table), noise(100, 200), output="score", simulator="netlist")


def test_reloading(noise):
    with Bench(random_table(WINDOWED, 3), Options(output="score", lanes=2, tunable=True)) as bench:
        for seed in range(1, 4):
            bench.send(noise(100, 100))
            bench.tune(random_table(WINDOWED, 3, seed))
        bench.send(noise(100, 100), reset_after=50)
        bench.send(noise(100, 100))  # a reset keeps the table
    assert bench.result.first_mismatch is None


def test_frames_keep_the_old_table_until_the_new_one_is_whole(noise):
    old, new, rgb = random_table(PLAIN, 8), random_table(PLAIN, 8, 1), noise(1, 200)[0]
    design = top_level(old, Options(output="score", tunable=True))

    def pixels(circuit, first):
        padded = np.pad(rgb, ((0, design.latency), (0, 0)))
        pins = {f"i_{name}": padded[:, at] for at, name in enumerate("rgb")}
        clock = np.arange(len(padded))
        seen = circuit.run(pins | {"i_valid": clock < len(rgb), "i_first": (clock == 0) & first})
        return seen["o_score"][design.latency :]

    def write(circuit, words):
        processor = AxiLiteMaster(
            lambda pins: circuit.run(pins | {"i_valid": np.zeros(1, np.uint8)})
        )
        for word in words:
            processor.write(*word)

    *most, last = [(TABLE_START, 0), *((TABLE_ENTRY, each) for each in new.engine.entries)]
    with Compiled(design) as circuit:
        write(circuit, most)
        assert np.array_equal(pixels(circuit, first=True), old.score(rgb))
        write(circuit, [last, (TABLE_ENTRY, 0)])
        assert np.array_equal(pixels(circuit, first=False), old.score(rgb))
        assert np.array_equal(pixels(circuit, first=True), new.score(rgb))


def test_a_board_takes_another_table_over_its_link(noise):
    built, wanted = random_table(WINDOWED, 4), random_table(WINDOWED, 4, 1, threshold=60)
    photo = noise(30, 40)
    with Compiled(Design.of(Link(built, 4, tunable=True))) as circuit:
        port = SerialPort(circuit, clocks_per_bit=4, baud=3_000_000)
        for model in (wanted, built, wanted):
            assert np.array_equal(Host(port, model).process(photo), model.mask(photo))


def test_fingerprints():
    a, b = random_table(PLAIN, 8), random_table(PLAIN, 8, 1)
    assert a.fingerprint != b.fingerprint
    assert Tuning.of(a).fingerprint == Tuning.of(b).fingerprint
    assert Tuning.of(a).fingerprint != Tuning.of(random_table(PLAIN, 4)).fingerprint


def test_the_file_opens_from_windows_and_shows_damage(tmp_path):
    model = replace(random_table(WINDOWED, 6), about='a "table"\nof mine')
    path = save_model(model, tmp_path / "table.toml")
    text = path.read_text()
    path.write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    assert load_model(path) == model
    line = text.splitlines()[-5]
    for damaged, cause in [
        (text.replace(line, line.swapcase()), "damaged"),
        (text.replace(line, ""), "damaged"),
        (text.replace("bins = 16", "bins = 8"), "1,024 cells"),
        (text.replace("bins = 16", "bins = 12"), "powers of two"),
        (text.replace("score_bits = 6", "score_bits = 5"), "more than 5 bits"),
        (text.replace("start = 85", "stat = 85"), "unknown key 'table.axes.stat'"),
    ]:
        path.write_text(damaged)
        with pytest.raises(InputError, match=cause):
            load_model(path)
