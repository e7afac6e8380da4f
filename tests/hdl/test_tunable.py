import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skingate
from skingate.golden import Ellipse, Pipeline, Rule
from skingate.golden.tuning import CONTROL, Tuning
from skingate.hdl import Options, top_level
from skingate.ip import Bundle
from skingate.models import load_model
from skingate.sim import Bench, Compiled
from skingate.support.errors import InputError
from skingate.support.tools import require_tool

_BOUND, _PLACE, _AXIS = (
    st.integers(0, 5200).map(lambda n: n / 20),
    st.floats(0, 255),
    st.floats(2.01, 300),
)
ELLIPSES = st.builds(
    Ellipse.from_axes, st.tuples(_PLACE, _PLACE), st.tuples(_AXIS, _AXIS), st.floats(-3, 3)
)


def rule(text):
    return Pipeline(Rule(text))


def test_any_bounds(noise):
    shape = "{} <= cb < {} and {} < cr <= {} or r > {} and r > g"
    with Bench(
        rule(shape.format(*range(5))), Options("stream", tunable=True), stalls=True
    ) as bench:
        bench.send(noise(20, 20))

        @given(st.lists(_BOUND, min_size=5, max_size=5))
        def run(bounds):
            bench.tune(rule(shape.format(*bounds)))
            bench.send(noise(30, 40, bench.result.cycles))
            assert bench.result.first_mismatch is None

        run()


@pytest.mark.parametrize(
    ("name", "output", "family"),
    [
        ("ellipse", "mask", "ecp5"),
        pytest.param("ellipse", "mask", None, marks=pytest.mark.slow),
        pytest.param("ellipse", "score", None, marks=pytest.mark.slow),
        pytest.param("hsu", "mask", "ecp5", marks=pytest.mark.slow),
        pytest.param("hsu", "score", "ecp5", marks=pytest.mark.slow),
    ],
)
def test_any_ellipse(name, output, family, noise):
    model = load_model(name)
    with Bench(model, Options(output=output, tunable=True, family=family)) as bench:
        bench.send(noise(100, 100))

        @settings(max_examples=40)
        @given(ELLIPSES, st.integers(0, 255))
        def run(shape, threshold):
            engine = replace(model.engine, centre=shape.centre, matrix=shape.matrix)
            bench.tune(Pipeline(engine, threshold))
            bench.send(noise(100, 100, bench.result.cycles))
            assert bench.result.first_mismatch is None

        run()


def test_the_thresholds_of_an_ellipse_that_ends_on_a_colour():
    """From these centres grey is at exactly 0, 1 and 2, where a bound has no room to err."""
    grey, thresholds = np.full((1, 1, 3), 99, np.uint8), (0, 1, 2, 127, 128, 129, 254, 255)
    with Bench(load_model("ellipse"), Options(tunable=True, family="ecp5")) as bench:
        for centre, score in ((128, 128), 255), ((128, 132), 128), ((124, 132), 1):
            for threshold in thresholds:
                bench.tune(Pipeline(Ellipse.from_axes(centre, (4, 4), 0), threshold))
                assert bench.send(grey)[0]["skin"].item() == (score >= threshold)
    assert bench.result.first_mismatch is None


def test_changes_wait_for_a_frame_and_for_the_hold_to_end():
    """Both bounds move at every moment of short frames; they are tested at different depths."""
    design = top_level(rule("r >= 0 and y >= 0"), Options("board", tunable=True))
    (r_min, y_min), frame, clocks = Tuning.of(rule("r >= 0 and y >= 0")).words(), 7, 90
    for start in range(20, 20 + frame):
        pins = {
            name: np.zeros(clocks, int)
            for name in ("rst", "bus_valid", "bus_address", "bus_w_data")
        }
        pins["rst"][0] = 1
        pins |= {name: np.ones(clocks, int) for name in ("i_valid", "o_ready", "bus_write")}
        pins["i_first"] = np.arange(clocks) % frame == 1
        writes = {
            start: (y_min, 1),  # black stops being skin
            start + 20: (CONTROL, 1),
            start + 23: (y_min, 0),  # which alone would make it skin again
            start + 40: (r_min, 1),
            start + 43: (CONTROL, 0),
        }
        for clock, (address, word) in writes.items():
            offered = slice(clock - 2, clock + 1)
            pins["bus_valid"][offered], pins["bus_address"][offered] = 1, address
            pins["bus_w_data"][offered] = word
        with Compiled(design) as circuit:
            seen = circuit.run(pins)
        assert seen["bus_ready"][list(writes)].all()
        skin = seen["o_skin"][design.latency :]
        change = 1 + int(np.argmin(skin[1:]))
        assert pins["i_first"][change] and start < change <= start + frame
        assert not skin[change:].any()


def test_axi_lite_reads_back_and_refuses_part_of_a_word():
    def access(circuit, **levels):
        idle = dict.fromkeys(("awvalid", "wvalid", "arvalid", "bready", "rready"), 0)
        answer = "rvalid" if "arvalid" in levels else "bvalid"

        def step(levels):
            seen = circuit.run({f"s_axil_{k}": np.array([v]) for k, v in (idle | levels).items()})
            return {name[7:]: int(column[0]) for name, column in seen.items() if "axil" in name}

        while not ((seen := step(levels))["arready"] or seen["awready"]):
            pass
        waited = [step({}) for _ in range(30)][-1]
        assert waited[answer] and step({"bready": 1, "rready": 1}) == waited
        return waited["rdata" if answer == "rvalid" else "bresp"]

    with Compiled(top_level(load_model("box"), Options(tunable=True))) as circuit:
        write = {"awvalid": 1, "wvalid": 1, "awaddr": 4}
        assert [access(circuit, arvalid=1, araddr=4 * at) for at in range(6)] == [
            0,
            77,
            127,
            133,
            173,
            0,
        ]
        assert access(circuit, **write, wdata=80, wstrb=15) == 0
        assert access(circuit, **write, wdata=99, wstrb=1) == 2
        assert [access(circuit, arvalid=1, araddr=at) for at in (0, 4)] == [2, 80]


def test_what_shares_a_circuit():
    def same(a, b):
        return Tuning.of(a).fingerprint == Tuning.of(b).fingerprint

    assert same(load_model("box"), load_model("sagheer"))
    assert same(rule("r > 5 and g > 5"), rule("6 <= r and g >= 9"))
    assert not same(rule("r > 5 and g > 5"), rule("r > 5 or g > 5"))
    assert not same(rule("r > 5 and g > b + 1"), rule("r > 5 and g > b + 2"))
    assert not same(load_model("ellipse"), load_model("hsu"))


@pytest.mark.parametrize(
    "pipeline",
    [
        load_model("ycbcr"),
        rule("r > g"),
        rule(" or ".join(f"r > {n}" for n in range(64))),
        Pipeline(Ellipse.from_axes((9, 9), (1, 9), 0)),
    ],
)
def test_what_cannot_be_tuned(pipeline):
    with pytest.raises(InputError):
        Tuning.of(pipeline)


def test_the_c_header_writes_goldens_words(tmp_path):
    matrix = [[0.00512, 0.00433], [0.00433, 0.0055]]
    words = Tuning.of(Pipeline(Ellipse.from_matrix((104.3, 160.7), matrix), 99)).words()
    (tmp_path / "eye.h").write_text(
        Bundle(load_model("ellipse"), Options(tunable=True, name="eye")).header()
    )
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        #include "eye.h"
        int main(void) {
            uint32_t base[16] = {0};
            eye_set_ellipse(base, 104.3, 160.7, 0.00512, 0.00433, 0.0055);
            base[EYE_THRESHOLD / 4] = 99;
            for (int at = 0; at < 11; at++) printf("%u ", base[at]);
        }""")
    flags = ["-x", "c", "-std=c99", "-Wall", "-Wextra", "-Werror"]
    subprocess.run([require_tool("c++"), *flags, "main.c", "-o", "main"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "main"]).split()
    assert dict(enumerate(map(int, printed))) == {CONTROL: 0, **words}


@pytest.mark.parametrize(
    ("model", "stages", "interface"),
    [
        ("box", "smooth:3", "bare"),
        ("bayes-small", "ising:2 grow:2", "stream"),
        ("bayes-small", "adapt smooth:3", "video"),
        ("network", "open:3", "axis"),
    ],
)
def test_every_stage_follows_a_new_threshold(random_network, blotches, model, stages, interface):
    first = skingate.load_model(Pipeline(random_network(2)) if model == "network" else model)
    first = skingate.load_model(first, stages=stages.split())
    frames = [blotches(20, 32, seed) // 3 + np.uint8([130, 85, 70]) for seed in range(3)]
    shares = set()
    with Bench(first, Options(interface, tunable=True, size=(32, 20))) as bench:
        for threshold in (128, 0, 1, 61, 110, 150, 190, 254, 255):
            bench.tune(replace(first, threshold=threshold))
            shares.add(bench.send(*frames)[-1]["skin"].mean())
    assert bench.result.first_mismatch is None
    assert len(shares) > 3


@pytest.mark.parametrize("height", [2, 20])
def test_no_frame_sees_two_thresholds_while_frames_overlap(noise, height):
    model = skingate.load_model(rule="r > 100", stages=["ising:3"])
    word = next(each.word for each in Tuning.of(model).registers if each.name == "threshold")
    rgb, count, period = noise(height, 8), 24 if height == 2 else 12, 8 * height + 3
    masks = {level: replace(model, threshold=level).mask(rgb) for level in (128, 40, 220)}
    assert len({each.tobytes() for each in masks.values()}) == 3
    at, clocks = np.arange(rgb.size // 3), count * period + 400
    beats = {"i_first": at == 0, "i_last": at % 8 == 7, "i_end": at == at[-1], "i_r": rgb[..., 0]}
    beats = {port: np.tile(column.ravel(), count) for port, column in beats.items()}
    design = top_level(model, Options("board", tunable=True, size=(8, height)))
    for start in range(5, 5 + 2 * period, 3):
        writes = np.arange(clocks) // 25 == np.array([[start // 25], [start // 25 + 2]])
        pins = {
            "bus_valid": writes.any(0) & (np.arange(clocks) >= start),
            "bus_w_data": [40, 220] @ writes,
        }
        pins |= dict.fromkeys(("i_valid", "o_ready", "bus_write"), np.ones(clocks, int))
        with Compiled(design) as circuit:
            seen = circuit.run(pins | {"bus_address": np.full(clocks, word)}, beats)
        found = seen["o_skin"][seen["o_valid"] == 1].reshape(count, height, 8)
        levels = [[k for k, mask in masks.items() if np.array_equal(mask, each)] for each in found]
        assert all(levels) and levels[-1] == [220], (start, levels)
