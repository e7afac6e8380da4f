# amaranth: UnusedElaboratable=no
"""The network's circuit against golden."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skingate import load_model
from skingate.golden import Axis, Network, Pipeline, Table
from skingate.golden.network import Layer, Taps
from skingate.hdl import Chain, Options, top_level
from skingate.hdl.timing import Scan, Timing
from skingate.sim import Bench, Compiled, netlist
from skingate.support.errors import InputError
from skingate.support.families import ICE40

slow = pytest.mark.slow
SIZES = [(1, 1), (7, 9), (8, 8), (9, 7), (33, 70), *[(70, 97)] * 2, (3, 40), *[(70, 39)] * 2]
_SHAPES = st.lists(
    st.tuples(st.integers(1, 80), st.integers(1, 100), st.integers(1, 3)), min_size=1, max_size=3
)


@pytest.mark.parametrize(
    "seed", [0, 3, *(pytest.param(n, marks=slow) for n in (1, 2, *range(4, 16)))]
)
def test_random_networks_on_any_sizes_under_stalls_and_resets(random_network, blotches, seed):
    word, group = [(4, 0), (8, 0), (8, 8), (16, 16), (16, 0)][seed % 5]
    network = random_network(
        seed, 4 + seed % 3, 3 - seed // 4, 1 + seed // 2 % 3, word=word, group=group, dsps=99
    )
    network = replace(network, halves_from=(20, 40, 0)[seed % 3], full_resolution=seed % 8 > 2)
    model = Pipeline(network, previous_frame=seed % 4 > 1)
    options = Options(("bare", "stream")[seed % 2], "score", max_size=(100, 80))
    with Bench(model, options, "compiled") as bench:
        scores = bench.send(*(blotches(*size, seed) for size in SIZES))
        assert bench.result.mismatches == 0, bench.result.first_mismatch
        assert max(len(np.unique(each["score"])) for each in scores) > 20

        @settings(max_examples=25)
        @given(_SHAPES, st.booleans(), st.none() | st.integers(0, 6000))
        def run(shapes, stalls, reset_after):
            bench.stalls = stalls
            frames = (blotches(*shape, n) for *shape, times in shapes for n in range(times))
            bench.send(*frames, reset_after=reset_after)
            assert bench.result.mismatches == 0, bench.result.first_mismatch

        run()


def live(network):
    return replace(network, halves_from=20, full_resolution=True)


def test_on_live_video_of_any_width_in_4_2_2(random_network, blotches):
    model = Pipeline(live(random_network(1)), input="ycbcr422")
    with Bench(model, Options("video", "score", max_size=(64, 24))) as bench:
        for width in 38, 64, 18, 18:
            first, *later = bench.send(*(blotches(24, width, n) for n in range(3)))
            assert not first["score"].any() and all(np.ptp(each["score"]) for each in later)
            bench.pull_cable(width, 24)
    assert bench.result.mismatches == 0, bench.result.first_mismatch


@pytest.mark.parametrize(
    ("width", "group", "is_tight"),
    [(96, 0, False), (88, 0, True), pytest.param(72, 8, True, marks=slow)],
)
def test_it_follows_just_the_rasters_that_it_says(random_network, blotches, width, group, is_tight):
    """Frames follow so closely that a context is finished while the next frame comes in.

    A mode that is tight enough gets two cells abreast.
    """
    network = random_network(5, 11, 1 if group else 3, word=8 if group else 4, group=group, dsps=99)
    pipeline, frames = Pipeline(network), [blotches(200, width, n) for n in range(5)]

    def timing(line, lines):
        return Timing("a", Scan(width, 1, 1, line - width - 2), Scan(200, 1, 1, lines - 202))

    def shortest_line(chain, lines):
        lengths = count(width + chain.blanking.least_after_line(width))
        return next(n for n in lengths if chain.blanking.workload.keeps_up(timing(n, lines), 1))

    options = Options("video", "score", size=(width, 200))
    usual = shortest_line(Chain(pipeline, options), 260)
    if is_tight:
        options = replace(options, timing=timing(usual * 9 // 10, 260))
    design = top_level(pipeline, options)

    def passes(mode):
        with Bench(pipeline, options, design=design) as bench:
            bench.options = replace(options, timing=mode)
            bench.send(*frames)
        return bench.result.first_mismatch is None

    for lines in 203, 215, 260:
        line = shortest_line(design.component, lines)
        assert line * (lines - 200) < design.component.blanking.idle_after_frame(width)
        assert passes(timing(line, lines))
        assert not passes(timing(line * 9 // 10, lines))


def test_layers_that_cannot_keep_up_raise_overrun(random_network):
    design = top_level(Pipeline(random_network(5, 6, 3, word=4)), Options("video", size=(96, 200)))
    line = 96 + design.component.blanking.least_after_line(96)
    y, x = np.divmod(np.arange(6 * 204 * line) % (204 * line), line)
    with Compiled(design) as circuit:
        seen = circuit.run({"i_de": (x < 96) & (y >= 4), "i_vsync": y == 1})
    assert seen["o_overrun"].reshape(2, -1).any(1).all()


@pytest.mark.parametrize(
    ("stages", "input", "options"),
    [
        ("open:3 regions overlay", "rgb888", Options("video", "picture", size=(70, 33))),
        *(
            pytest.param(*each, marks=slow)
            for each in [
                ("white-patch texture grow:1", "rgb565", Options("axis", max_size=(72, 40))),
                ("adapt smooth:3", "ycbcr422", Options("bare", "picture", max_size=(72, 40))),
                ("erode:3", "ycbcr422", Options("video", "picture", 4, size=(84, 33))),
                ("", "rgb888", Options("stream", "score", 4, size=(44, 33))),
            ]
        ),
    ],
)
def test_the_picture_and_stages_follow_it(random_network, blotches, stages, input, options):
    network = live(random_network(2, guides=2))
    below = 1 if "texture" in stages else 50  # which lowers the scores of so rough a picture
    level = int(np.percentile(Pipeline(network).score(blotches(33, 70)), below))
    model = load_model(Pipeline(network, level), stages=stages.split(), input=input)
    frames = [blotches(33, options.frame[0], n) for n in range(4)]
    stalls = options.interface != "video"
    with Bench(replace(model, previous_frame=True), options, stalls=stalls) as bench:
        found = bench.send(*frames)
    assert bench.result.mismatches == 0, bench.result.first_mismatch
    assert all(np.ptp(plane) for plane in found[-1].values())


@slow
@pytest.mark.parametrize(
    ("stages", "input", "options"),
    [
        ("smooth:3 open:3 regions", "rgb565", Options("axis", max_size=(72, 40))),
        ("gray-world regions", "ycbcr422", Options("video", size=(70, 33))),
        ("gray-world bbox", "rgb888", Options("bare", size=(70, 33))),
        ("", "rgb888", Options("bare", "score", 2, size=(70, 33))),
        ("", "rgb888", Options("stream", "score", max_size=(72, 40), family="ecp5")),
        ("", "rgb888", Options("stream", "score", max_size=(72, 40), family="ice40")),
    ],
)
def test_with_stages_and_vendor_primitives(random_network, blotches, stages, input, options):
    network = replace(random_network(2), halves_from=64, full_resolution=options.lanes > 1)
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
        ("", Options("video", timing="640x480p60"), "does not fit 640x480p60: its layers need"),
        ("", Options(size=(64, 64), lanes=2), "lanes need a --size that it halves"),
        ("", Options(size=(64, 64), output="picture"), "use --previous-frame"),
        ("texture", Options(size=(64, 64)), "use --previous-frame"),
    ],
)
def test_what_a_network_cannot_do_is_refused(random_network, stages, options, reason):
    model = Pipeline(random_network(0, depth=12, top_level=0, word=4))
    with pytest.raises(InputError, match=reason):
        top_level(load_model(model, stages=stages.split()), options)
