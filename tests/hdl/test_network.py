"""The network's circuit against golden."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skingate import load_model
from skingate.golden import Axis, Network, Pipeline, Table
from skingate.golden.network import Layer, Taps
from skingate.hdl import Options, top_level
from skingate.sim import Bench, netlist
from skingate.support.errors import InputError
from skingate.support.families import ICE40

slow = pytest.mark.slow
SIZES = [(1, 1), (7, 9), (8, 8), (9, 7), (33, 70), (20, 97), (20, 97), (3, 40), (70, 17)]
_SHAPES = st.lists(st.tuples(st.integers(1, 40), st.integers(1, 100)), min_size=1, max_size=3)


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(each, marks=slow) for each in range(2, 8))])
def test_random_networks_on_any_sizes_under_stalls_and_resets(random_network, blotches, seed):
    network = random_network(seed, depth=4 + seed % 3, top_level=3 - seed % 4)
    network = replace(network, halves_from=(40, 70, 0)[seed % 3])
    options = Options(("bare", "stream")[seed % 2], "score", max_size=(100, 80))
    with Bench(Pipeline(network), options, "compiled") as bench:
        scores = bench.send(*(blotches(*size, seed) for size in SIZES))
        assert len(np.unique(scores[4]["score"])) > 30

        @settings(max_examples=25)
        @given(_SHAPES, st.booleans(), st.none() | st.integers(0, 6000))
        def run(shapes, stalls, reset_after):
            bench.stalls = stalls
            bench.send(*(blotches(*each, seed) for each in shapes), reset_after=reset_after)
            assert bench.result.mismatches == 0, bench.result.first_mismatch

        run()


def test_on_live_video_of_either_width_in_4_2_2(random_network, blotches):
    model = Pipeline(replace(random_network(1), halves_from=40), input="ycbcr422")
    with Bench(model, Options("video", "score", max_size=(64, 24))) as bench:
        found = bench.send(
            *(blotches(24, width, n) for n, width in enumerate([38, 38, 64, 64, 20]))
        )
    assert bench.result.mismatches == 0, bench.result.first_mismatch
    assert all(np.ptp(each["score"]) for each in found)


@slow
@pytest.mark.parametrize(
    ("stages", "input", "options"),
    [
        ("smooth:3 open:3 regions", "rgb565", Options("axis", max_size=(72, 40))),
        ("gray-world regions", "ycbcr422", Options("video", size=(70, 33))),
        ("gray-world bbox", "rgb888", Options("bare", size=(70, 33))),
        ("", "rgb888", Options("stream", "score", max_size=(72, 40), family="ecp5")),
        ("", "rgb888", Options("stream", "score", max_size=(72, 40), family="ice40")),
    ],
)
def test_with_stages_and_vendor_primitives(random_network, blotches, stages, input, options):
    network = replace(random_network(2), halves_from=64)
    model = replace(load_model(Pipeline(network), stages=stages.split()), input=input)
    widths = [70] * 3 if options.size else [70, 63, 65]
    with Bench(model, options, "compiled", stalls=options.interface != "video") as bench:
        found = bench.send(*(blotches(33, width, width) for width in widths))
    assert bench.result.mismatches == 0, bench.result.first_mismatch
    assert all(np.ptp(plane) for plane in found[-1].values())


@slow
@pytest.mark.parametrize(("option", "dsps"), [("-dsp", 8), ("", 0)])
def test_the_ice40_netlist_is_right_with_and_without_dsps(
    random_network, blotches, monkeypatch, option, dsps
):
    monkeypatch.setattr(netlist, "FAMILIES", {"ice40": replace(ICE40, with_dsps=option)})
    network = random_network(1, depth=3, top_level=0, activation_bits=6, weight_bits=5, word=4)
    options = Options("stream", "score", size=(24, 16), family="ice40")
    with Bench(Pipeline(network), options, "netlist") as bench:
        (found,) = bench.send(blotches(16, 24))
    assert bench.result.mismatches == 0, bench.result.first_mismatch
    assert len(np.unique(found["score"])) > 10
    cells = netlist.synthesise(bench.design, "ice40").module["cells"]
    assert [cell["type"] for cell in cells.values()].count("SB_MAC16") == dsps


@slow
def test_the_largest_sums_do_not_overflow():
    """White fills every input, and the weights are all the least, or all the most."""
    guide = Table((Axis("cb", 2, 128), Axis("cr", 2, 128)), 1, bytes([1] * 4))
    first = Layer(0, (Taps(0),), bytes(64), (255,) * 8, 0)
    weights = np.repeat(np.int8([-16, 15]), 8 * 121).tobytes()
    wide = Taps(1, tuple(range(-7, 4)), tuple(range(-5, 6)))
    network = Network((guide,), (first, Layer(0, (wide,), weights, (250, 0), 14)), 8, 5)
    with Bench(Pipeline(network), Options("stream", "score", size=(96, 72)), "compiled") as bench:
        (found,) = bench.send(np.full((72, 96, 3), 255, np.uint8))
    assert bench.result.mismatches == 0, bench.result.first_mismatch
    low, high = 250 + (-16 * 255 * 968 >> 14), 15 * 255 * 968 >> 14
    assert found["score"][-1, 48] == (low + high) // 2


@pytest.mark.parametrize(
    ("stages", "options", "reason"),
    [
        ("", Options(), "size"),
        ("", Options("video", timing="1280x720p60"), "does not fit 1280x720p60: it needs"),
        ("", Options(size=(64, 64), lanes=2), "one lane"),
        ("", Options(size=(64, 64), output="picture"), "cannot keep"),
        ("texture", Options(size=(64, 64)), "cannot keep"),
    ],
)
def test_what_a_network_cannot_do_is_refused(random_network, stages, options, reason):
    with pytest.raises(InputError, match=reason):
        top_level(load_model(Pipeline(random_network(0)), stages=stages.split()), options)
