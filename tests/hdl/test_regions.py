from dataclasses import replace

import numpy as np
import pytest

from skingate.golden import Pipeline, Rule
from skingate.golden.stages import parse_stage
from skingate.hdl import Chain, Options, top_level
from skingate.hdl.estimate import resources
from skingate.hdl.interfaces.record_fifo import ROOM
from skingate.sim import Bench
from skingate.sim.compiled import Compiled
from skingate.sim.records import RecordCheck
from skingate.sim.traffic import Traffic
from skingate.support.errors import InputError

LARGEST = 64, 64
SIZES = [
    (1, 1),
    (1, 7),
    (2, 5),
    (3, 4),
    (4, 9),
    (5, 9),
    (6, 1),
    (7, 7),
    (33, 20),
    (63, 64),
    LARGEST,
]
STREAM = Options("stream", "picture", max_size=LARGEST)
BARE = Options("bare", "picture", max_size=LARGEST)


def pipeline(*stages):
    return Pipeline(Rule("r >= 128"), stages=tuple(map(parse_stage, stages)))


@pytest.fixture(scope="module")
def frames(hard_masks, showing):
    rng = np.random.default_rng(1)
    specks = [rng.random(rng.integers(1, 12, 2)) < rng.random() ** 3 for _ in range(300)]
    return showing([*(mask for size in SIZES for mask in hard_masks(*size)), *specks])


@pytest.mark.parametrize(
    ("stages", "options"),
    [
        (["regions", "overlay"], STREAM),
        (["bbox", "overlay"], BARE),
        (["bbox", "overlay"], replace(STREAM, lanes=4)),
        pytest.param(["regions:6:face"], BARE, marks=pytest.mark.slow),
        pytest.param(
            ["open:3", "regions:4:hand", "overlay"],
            replace(STREAM, interface="axis"),
            marks=pytest.mark.slow,
        ),
    ],
    ids=["regions", "bbox", "lanes", "faces", "hands"],
)
def test_records_and_pictures_equal_golden(frames, stages, options):
    with Bench(pipeline(*stages), options, "compiled") as bench:
        for bench.stalls in (False, True):
            bench.send(*frames)
            assert bench.result.first_mismatch is None
            assert len(bench.records.frames) == len(frames)
            assert sum(map(len, bench.records.frames)) > 20
        for clocks in range(700, 2700, 97):
            bench.send(*frames[-305:-303], reset_after=clocks)
            bench.send(*frames[-4:])
        assert bench.result.first_mismatch is None


@pytest.mark.parametrize("stage", ["bbox", "regions"])
@pytest.mark.parametrize("size", [(1, 1), (7, 6)])
def test_a_fixed_size(hard_masks, showing, stage, size):
    with Bench(pipeline(stage), Options(size=size), "amaranth") as bench:
        bench.send(*showing(hard_masks(*size)[::3]))
    assert bench.result.first_mismatch is None


@pytest.mark.slow
@pytest.mark.parametrize("width", [63, 64])
def test_a_line_that_fills_the_rams(hard_masks, showing, width):
    with Bench(pipeline("regions"), Options(size=(width, 70)), "compiled") as bench:
        bench.send(*showing(hard_masks(width, 70)))
    assert bench.result.first_mismatch is None


def test_nothing_of_a_frame_that_a_reset_cut_off_stays_in_the_rams(showing):
    random = np.random.default_rng(0)
    with Bench(pipeline("regions"), Options(), "compiled") as bench:
        for cut in range(30, 230):
            masks = [random.random((8, 23)) < share for share in (0.9, random.uniform(0.2, 0.7))]
            dense, other = showing(masks)
            bench.send(dense, reset_after=cut)
            bench.send(other)
    assert bench.result.first_mismatch is None


def test_hd_takes_ten_block_rams():
    chain = Chain(pipeline("regions"), Options(size=(1920, 1080)))
    assert resources(chain, "ecp5")[0] == 10


def test_no_unknown_bit_reaches_a_record(hard_masks, showing):
    with Bench(pipeline("regions", "overlay"), STREAM, "cocotb", stalls=True) as bench:
        bench.send(*showing(hard_masks(13, 9)[::5]))
    assert bench.result.first_mismatch is None


def stalled_run(frames, asleep):
    """The traffic, and the ports of a circuit whose sink takes nothing for so many clocks."""
    detector = pipeline("regions", "overlay")
    traffic = Traffic(detector, "picture", frames)
    traffic.add_sizes()
    ready = (np.arange(60_000) >= asleep).view(np.uint8)
    pins = {"i_valid": np.ones_like(ready), "o_ready": np.ones_like(ready), "r_ready": ready}
    with Compiled(top_level(detector, STREAM)) as circuit:
        return traffic, pins | circuit.run(pins, traffic.beats)


def checked(traffic, seen):
    check = RecordCheck(traffic)
    for start in range(0, len(seen["r_valid"]), 1000):
        check.check({port: column[start : start + 1000] for port, column in seen.items()}, start)
    check.finish()
    return check


@pytest.fixture(scope="module")
def dots(showing):
    return showing([np.kron(np.ones((32, 32), bool), [[True, False], [False, False]])])[0]


def closing(seen):
    return np.flatnonzero(seen["r_valid"] & seen["r_ready"] & seen["r_last"])


def test_a_slow_sink_is_told_what_it_lost(dots):
    traffic, seen = stalled_run([dots, dots, dots[:9]], asleep=6000)
    check = checked(traffic, seen)
    assert check.first_mismatch is None
    first, second, third = seen["r_dropped"][closing(seen)]
    assert (first, third) == (1024 - ROOM, 0)
    assert 0 < second == 1024 - len(check.frames[1])


def test_a_sink_that_sleeps_through_frames_is_told_how_many(dots):
    traffic, seen = stalled_run([dots, *[dots[:1, :3]] * 150], asleep=8000)
    assert checked(traffic, seen).first_mismatch is None
    assert 0 < seen["r_missed"][closing(seen)].sum() == 151 - len(closing(seen))


@pytest.fixture(scope="module")
def sound_run(dots):
    return stalled_run([dots[:5], dots[:3]], asleep=0)


@pytest.mark.parametrize(
    "port", ["r_x0", "r_y1", "r_area", "r_sum_y", "r_valid", "r_last", "r_dropped", "r_missed"]
)
def test_a_broken_record_is_caught(sound_run, port):
    traffic, seen = sound_run[0], {name: column.copy() for name, column in sound_run[1].items()}
    assert checked(traffic, seen).mismatches == 0
    is_count = port in ("r_last", "r_dropped", "r_missed")
    seen[port][closing(seen)[-1] if is_count else np.flatnonzero(seen["r_valid"])[41]] ^= 1
    check = checked(traffic, seen)
    assert check.mismatches == 1
    assert check.first_mismatch.port == port


def test_a_record_that_changes_while_stalled_is_caught(dots):
    traffic, seen = stalled_run([dots[:3]], asleep=2000)
    seen["r_x1"][1000:1500] ^= 1
    fault = checked(traffic, seen).first_mismatch
    assert (fault.cycle, fault.port) == (1000, "r_x1")


def test_the_bench_fails_a_circuit_with_other_records(dots):
    design = top_level(pipeline("regions", "overlay"), STREAM)
    with Bench(pipeline("regions:2", "overlay"), STREAM, "compiled", design=design) as bench:
        bench.send(dots[:3])
    assert bench.result.mismatches == 1
    assert bench.result.first_mismatch.port == "r_valid"


@pytest.mark.slow
def test_vga_keeps_its_rate_on_a_far_wider_circuit(hard_masks, showing):
    options = Options("stream", max_size=(8192, 1080))
    with Bench(pipeline("regions"), options, "compiled") as bench:
        bench.send(*showing(hard_masks(640, 480)[14::2]))
        assert bench.result.pixels / bench.result.cycles >= 0.98
        bench.send(*showing([hard_masks(1920, 1080)[3], *hard_masks(1920, 9)]))
    assert bench.result.first_mismatch is None


def test_regions_refuses_lanes():
    with pytest.raises(InputError, match="one lane"):
        top_level(pipeline("regions"), replace(BARE, lanes=2))
