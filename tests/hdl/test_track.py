"""`track`, the sums of colours and the register bank, against golden."""

import numpy as np
import pytest

from skingate import load_model
from skingate.hdl import Options
from skingate.sim import Bench

SIZE = 48, 40


def pipeline(stages):
    return load_model(rule="r >= 128", stages=stages.split())


@pytest.fixture(scope="module")
def frames(hard_masks, showing, wandering):
    rng = np.random.default_rng(0)
    crowds = [rng.random(SIZE[::-1]) < share for share in rng.random(40) ** 2 / 8]
    return showing([*wandering(rng, SIZE, 90), *crowds, *hard_masks(*SIZE)])


@pytest.mark.parametrize(
    ("stages", "options"),
    [
        ("regions:rgb track overlay", Options("bare", "picture", size=SIZE, control="axi-lite")),
        ("regions:2", Options("stream", max_size=SIZE, control="spi")),
        pytest.param(
            "regions track pixelate:5 overlay",
            Options("video", "picture", max_size=SIZE, control="spi", tunable=True),
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "regions:3:face:hand track", Options("axis", size=SIZE), marks=pytest.mark.slow
        ),
    ],
    ids=["bare", "stream", "video", "axis"],
)
def test_records_pictures_and_registers_equal_golden(frames, stages, options):
    with Bench(pipeline(stages), options, "compiled", options.interface == "axis") as bench:
        bench.send(*frames)
        assert bench.result.first_mismatch is None
        assert max(map(len, bench.records.frames)) >= 16 - 12 * ("face" in stages)
        for frame in frames[::9]:
            bench.send(frame)
        for clocks in range(2000, 5500, 271):
            bench.send(*frames[95:98], reset_after=clocks)
            bench.send(*frames[:2])
    assert bench.result.first_mismatch is None


@pytest.mark.slow
def test_ages_stop_and_ids_wrap(showing):
    masks = np.zeros((270, 4, 100), bool)
    masks[:, :, :2] = True
    for at, mask in enumerate(masks):
        mask[0, 30 + at % 5 * 17] = True
    with Bench(pipeline("regions track"), Options(size=(100, 4)), "compiled") as bench:
        bench.send(*showing(masks))
    assert bench.result.first_mismatch is None
    assert bench.records.frames[-1][0][-2:] == (0, 255)
    assert bench.records.frames[-1][1][-2:] < (40, 1)


def test_no_unknown_bit_reaches_an_id(frames):
    with Bench(pipeline("regions track"), Options(size=(12, 6)), "cocotb") as bench:
        bench.send(*(each[:6, :12] for each in frames[-9:-6]))
    assert bench.result.first_mismatch is None
