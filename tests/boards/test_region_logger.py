# amaranth: UnusedElaboratable=no
"""The region logger and its ring buffer by themselves, under records far denser than a camera's."""

from contextlib import ExitStack

import numpy as np
import pytest
from amaranth.lib import data

from skingate.boards import wire
from skingate.boards.records import RecordDecoder
from skingate.boards.watch.recorder import Recorder
from skingate.boards.watch.region_logger import BACKLOG
from skingate.golden.stages.region import Region
from skingate.hdl import Design
from skingate.hdl.stages.records import record_bits
from skingate.sim import Compiled

SIZE, SLOTS = (640, 480), 255
BITS = {name: record_bits(SIZE)[name] for name in Region._fields}


class Bench:
    def __init__(self, circuit):
        self.circuit, self.received = circuit, bytearray()
        self.decoder = RecordDecoder(SIZE, len(BITS))
        self.rng = np.random.default_rng(0)

    def run(self, clocks, reading=True, **pins):
        pins = {"replies_ready": reading} | pins
        idle = dict.fromkeys(("r_valid", "requests_valid", "pixels_valid", "mask_valid"), 0)
        seen = self.circuit.run({k: np.broadcast_to(v, clocks) for k, v in (idle | pins).items()})
        if reading:
            self.received += seen["replies_byte"][seen["replies_valid"] == 1].tobytes()

    def watch(self, starts=True):
        self.run(1, requests_valid=1, requests_last=1, requests_kind=wire.Request.WATCH)
        self.run(4)
        if starts:
            self.start()

    def start(self):
        for port in ("pixels", "mask"):
            self.run(1, **{f"{port}_valid": 1, f"{port}_first": 1})
        self.run(4)

    def frame(self, count, reading=True, closes=True):
        """`count` records at random gaps from 2 clocks up, then the empty one that closes them."""
        fields = {k: self.rng.integers(0, 1 << bits, count + 1) for k, bits in BITS.items()}
        fields["x0"], fields["x1"] = np.sort([fields["x0"], fields["x1"]], axis=0)
        fields["x0"][-1], fields["x1"][-1] = 1, 0
        fields["last"] = np.arange(count + 1) == count
        gaps = self.rng.choice([2, 2, 3, 4, 90], count + 1, p=[0.4, 0.2, 0.2, 0.1, 0.1])
        pins = {f"r_{name}": np.repeat(values, gaps) for name, values in fields.items()}
        valid = np.zeros(gaps.sum(), bool)
        valid[(np.cumsum(gaps) - gaps)[: count + closes]] = True
        self.run(len(valid), reading, r_valid=valid, **pins)
        self.run(8, reading)
        return list(zip(*(fields[name][:-1].tolist() for name in BITS), strict=True))

    def frames(self):
        """Each reported frame's number, regions and count."""
        self.run(150_000)
        reports, self.received = self.decoder.feed(self.received), bytearray()
        return [
            (each.frame, each.regions, len(each.regions) + each.dropped_regions)
            for each in reports
            if each.frame is not None
        ]


@pytest.fixture(scope="module")
def design():
    return Design.of(Recorder(SIZE, data.StructLayout(BITS | {"last": 1}), SLOTS, timeout=4))


@pytest.fixture
def bench(design):
    with ExitStack() as stack:
        yield Bench(stack.enter_context(Compiled(design)))


def test_records_push_news_of_the_camera_aside(bench):
    bench.watch()
    sent = []
    for count in bench.rng.integers(0, 4, 400):
        sent.append(bench.frame(count))
        bench.run(bench.rng.integers(1, 500))
    assert bench.frames() == [(n, each, len(each)) for n, each in enumerate(sent)]


def test_regions_beyond_the_slots_are_counted(bench):
    bench.watch()
    sent = [bench.frame(count) for count in (SLOTS, SLOTS + 1, 700, 1)]
    assert bench.frames() == [(n, each[:SLOTS], len(each)) for n, each in enumerate(sent)]


def test_a_frame_that_began_before_the_request_is_left_out(bench):
    bench.frame(3, closes=False)
    bench.watch()
    bench.frame(2)
    sent = bench.frame(4)
    assert bench.frames() == [(0, sent, 4)]


def test_so_is_one_that_had_begun_without_a_record_yet(bench):
    bench.watch(starts=False)
    bench.frame(2)
    bench.start()
    sent = bench.frame(4)
    assert bench.frames() == [(0, sent, 4)]


def test_a_slow_host_loses_whole_frames_and_their_numbers(bench):
    bench.watch()
    for start in range(0, 200, 20):  # far enough for the ring's pointers to wrap
        sent = [bench.frame(199, reading=False) for _ in range(20)]
        kept = enumerate(sent[: -(-BACKLOG // 200)], start)
        assert bench.frames() == [(n, each, 199) for n, each in kept]
    for _ in range(8):
        sent = [bench.frame(199, reading=False) for _ in range(6)]
        assert [regions for _, regions, _ in bench.frames()] == sent
