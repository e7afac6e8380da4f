# amaranth: UnusedElaboratable=no
"""Stages behind the link's two pins."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest

import skingate
from skingate.boards import records, wire
from skingate.boards.host import Host
from skingate.boards.link import Link
from skingate.golden.stages.region import Region
from skingate.hardware.attached import Attached
from skingate.hdl import Design
from skingate.sim import Compiled
from skingate.sim.serial import SerialPort
from skingate.support.errors import InputError


@contextmanager
def board_with(*stages, **options):
    pipeline = skingate.load_model("box", stages=stages)
    with Compiled(Design.of(Link(pipeline, 4, max_size=(64, 48), **options))) as circuit:
        host = Host(SerialPort(circuit, clocks_per_bit=4, baud=3_000_000), pipeline)
        yield Attached(host, pipeline, None)
        assert host.recoveries == 0


class WrongRegion(Region):
    def __new__(cls, *fields):
        return (9,) * 7


def dots(width, height):
    rgb = np.zeros((height, width, 3), np.uint8)
    rgb[::2, ::2] = 200, 150, 120
    return rgb


def test_windows_and_a_box_at_any_size_that_fits(picture):
    with board_with("majority:3", "bbox") as board:
        for size in (1, 1), (64, 48), (64, 3), (2, 48), (31, 17):
            assert board.compare(picture(*size)).equal
        assert len(board.host.records.kept) == 1
        assert board.compare(dots(9, 9) * 0).equal
        assert board.host.records == ([], 0)
        with pytest.raises(InputError, match="up to 64x48, not 65x2"):
            board.compare(picture(65, 2))
        with pytest.raises(InputError, match="without stages"):
            board.self_test()


@pytest.mark.slow
def test_regions_beyond_the_slots_are_counted_and_wrong_ones_are_found(picture, monkeypatch):
    with board_with("regions") as board:
        compare = board.start_video()
        assert compare(dots(64, 20)).equal
        assert (len(board.host.records.kept), board.records_dropped) == (255, 320 - 255)
        assert compare(picture(40, 30)).equal
        assert compare(dots(30, 34)).equal
        assert board.host.records.dropped == 0
        monkeypatch.setattr(records, "Region", WrongRegion)
        assert compare(dots(3, 3)).mismatches == 4
        assert "software lacks" in board.totals.first_mismatch


@pytest.mark.slow
def test_ids_and_the_sums_of_colours_reach_the_host(picture):
    with board_with("regions:rgb", "track") as board:
        compare = board.start_video()
        assert all(compare(each).equal for each in (dots(20, 9), picture(40, 30), dots(3, 1)))
        assert [each.mean_rgb for each in board.host.records.kept] == [(200, 150, 120)] * 2


@pytest.mark.slow
def test_a_still_goes_twice_and_leaves_nothing_behind(picture):
    warm, cold = picture(20, 10), picture(20, 10, seed=1)[..., ::-1].copy()
    with board_with("gray-world") as board:
        assert all(board.compare(each).equal for each in (warm, cold, warm))
        assert board.totals.pixels == 6 * 200
        compare = board.start_video()
        first, second = compare(warm), compare(warm)
        assert board.totals.mismatches == 0
        assert (first.hardware != second.hardware).any()


def test_a_tunable_board_is_known_by_its_stages():
    opened = skingate.load_model("ellipse", stages=["open:3"])
    grown = skingate.load_model("ellipse", stages=["grow:1"])
    models = opened, opened.per_pixel, grown
    prints = [wire.circuit_for(each, True)[0] for each in models]
    assert len(set(prints)) == len(models)
    assert prints == [wire.circuit_for(replace(each, threshold=90), True)[0] for each in models]


def test_a_self_test_design_takes_no_stages(tmp_path):
    with pytest.raises(InputError, match="without stages"):
        skingate.build("clean", board="ulx3s-25f", out=tmp_path, design="self-test")
