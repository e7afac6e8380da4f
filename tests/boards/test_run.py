# amaranth: UnusedElaboratable=no
"""`run`, through pyserial and a pseudo-terminal, against the simulated top level."""

import json
import os
import zlib
from contextlib import ExitStack
from functools import partial

import numpy as np
import pytest
from amaranth import Module
from amaranth.lib import wiring
from PIL import Image

import skingate
from skingate.boards import port as ports
from skingate.boards.host import Host, LinkError
from skingate.boards.link import Link, top
from skingate.cli import main
from skingate.hardware import attached
from skingate.hdl import Chain, Design
from skingate.sim import Compiled
from skingate.sim.serial import SerialPort
from skingate.sim.terminal import Terminal

BOX = skingate.load_model("box")


@pytest.fixture
def photo(tmp_path, picture):
    rgb = picture(61, 47)
    rgb[3, 5] = 200, 150, 120
    Image.fromarray(rgb).save(tmp_path / "photo.png")
    return rgb


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return main(["run", *arguments, "--json"]), json.loads(capfd.readouterr().out)

    return run


@pytest.fixture
def device(monkeypatch):
    """Put a link behind a device's path, so that the command takes it for a real board."""
    patient = partial(ports.connect, timeout=attached._SIMULATED_TIMEOUT)
    monkeypatch.setattr(attached, "connect", patient)
    with ExitStack() as stack:

        def device(link):
            circuit = stack.enter_context(Compiled(Design.of(link)))
            return stack.enter_context(Terminal(circuit, clocks_per_bit=4)).path

        yield device


def test_a_simulated_board_gives_compares_files(run, photo, tmp_path):
    status, figures = run("photo.png", "--port", "sim", "--model", "box")
    assert (status, figures["pixels"], figures["mismatches"]) == (0, 61 * 47, 0)
    assert figures["cycles"] > photo.size * 10 * 4
    assert figures["sim_seconds"] > 0
    names = {"photo.hw.png", "photo.sw.png", "photo.diff.png", "report.html"}
    assert {path.name for path in (tmp_path / "out").iterdir()} == names
    assert np.array_equal(Image.open(tmp_path / "out/photo.hw.png").convert("1"), BOX.mask(photo))
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "Hardware equals software" in page and "a simulated board" in page


def test_the_python_call_returns_scores(photo):
    result = skingate.run(photo[..., ::-1], port="sim", order="bgr", output="score")
    assert result.equal
    assert np.array_equal(result.hardware, skingate.score(photo, order="rgb"))


def test_a_board_that_is_not_the_one_asked_for_is_reported(run, photo, device):
    common = ["photo.png", "--port", device(Link(BOX, 4))]
    for options, message in [
        ([], "the board holds 'box'"),
        (["--model", "box", "--output", "score"], "returns a mask, not a score"),
        (["--model", "box", "--tunable"], "not tunable"),
    ]:
        status, figures = run(*common, *options)
        assert status == 2 and message in figures["error"]
    status, figures = run(*common, "--model", "box")
    assert status == 0 and "cycles" not in figures


class WrongOnOneColour(wiring.Component):
    """Takes one skin tone for a colour without red."""

    def __init__(self, *arguments):
        self.core = Chain(*arguments)
        self.latency, self.blanking = self.core.latency, self.core.blanking
        super().__init__(self.core.signature)

    def elaborate(self, platform):
        m = Module()
        m.submodules.core = core = self.core
        wiring.connect(m, wiring.flipped(self.i), core.i)
        wiring.connect(m, core.o, wiring.flipped(self.o))
        with m.If((self.i.p.r == 200) & (self.i.p.g == 150) & (self.i.p.b == 120)):
            m.d.comb += core.i.p.r.eq(0)
        return m


def test_a_core_that_is_wrong_on_one_colour_fails_both_checks(run, photo, device, monkeypatch):
    monkeypatch.setattr(top, "Chain", WrongOnOneColour)
    common = ["--port", device(Link(BOX, 4)), "--model", "box"]
    status, figures = run("photo.png", *common)
    assert (status, figures["mismatches"]) == (1, 1)
    assert figures["first_mismatch"] == "pixel (5, 3), RGB (200, 150, 120): expected 1, actual 0"
    status, figures = run("--self-test", *common)
    assert (status, figures["mismatches"]) == (1, 1)
    assert figures["checksum"] != figures["expected"]


def test_the_self_test_takes_a_colour_a_clock_and_leaves_the_link_working(
    plug, photo, every_colour
):
    port = plug()
    host = Host(port, BOX)
    host.identify()
    start = port.clocks
    assert host.self_test() == zlib.crc32(np.packbits(BOX.mask(every_colour), bitorder="little"))
    assert 2**24 < port.clocks - start < 1.01 * 2**24
    assert np.array_equal(host.process(photo), BOX.mask(photo))


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], ["--output", "score"], ["--model", "box", "--tunable"]])
def test_the_self_test_passes(run, options):
    status, figures = run("--self-test", "--port", "sim", *options)
    assert (status, figures["pixels"], figures["checksum"]) == (0, 2**24, figures["expected"])


@pytest.mark.slow
def test_each_half_of_a_split_design_does_its_job_and_names_the_other(photo, device):
    port = device(Link(BOX, 4, frames=False))
    assert skingate.self_test(BOX, port=port).equal
    with pytest.raises(LinkError, match="--design link"):
        skingate.run(photo, BOX, port=port, order="rgb")
    port = device(Link(BOX, 4, self_test=False))
    assert skingate.run(photo, BOX, port=port, order="rgb").equal
    with pytest.raises(LinkError, match="--design self-test"):
        skingate.self_test(BOX, port=port)


@pytest.mark.slow
def test_run_follows_a_board_that_was_built_with_the_previous_frame(run, photo, device):
    model = skingate.load_model("context-small", previous_frame=True)
    port = device(Link(model, 4, max_size=(64, 48)))
    status, figures = run("photo.png", "--port", port, "--model", "context-small")
    assert (status, figures["pixels"], figures["mismatches"]) == (0, 2 * 61 * 47, 0)


@pytest.mark.parametrize(
    ("built", "wanted"),
    [
        ({"rule": "77 <= cb <= 127 and cr > 133"}, {"rule": "100 <= cb <= 140 and cr > 150"}),
        *(
            pytest.param(model, model | {"threshold": threshold}, marks=pytest.mark.slow)
            for model, threshold in (
                ({}, 220),
                ({"model": "box", "stages": ["smooth:3", "grow:1"]}, 220),
                ({"model": "context-small"}, 20),
            )
        ),
    ],
    ids=["bounds", "threshold", "score stages", "network"],
)
def test_a_tunable_board_becomes_the_model_asked_for(photo, built, wanted):
    built, wanted = skingate.load_model(**built), skingate.load_model(**wanted)
    assert not np.array_equal(built.mask(photo), wanted.mask(photo))
    with Compiled(Design.of(Link(built, 4, tunable=True, max_size=(64, 48)))) as circuit:
        port = SerialPort(circuit, clocks_per_bit=4, baud=3_000_000)
        for model in (wanted, built, wanted):
            assert np.array_equal(Host(port, model).process(photo), model.mask(photo))
        with pytest.raises(LinkError, match="holds a tunable circuit for"):
            Host(port, skingate.load_model(rule="r > 9")).identify()


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        "--input ycbcr422 --stage smooth:3 --stage open:3 --stage bbox",
        "--input ycbcr422 --model context-small --tunable",
    ],
)
def test_4_2_2_with_stages_and_networks(run, picture, options):
    Image.fromarray(picture(40, 24)).save("even.png")
    status, figures = run("even.png", "--port", "sim", *options.split())
    assert (status, figures["pixels"], figures["mismatches"]) == (0, 40 * 24, 0)


def test_bad_requests_get_one_line(run, photo):
    for arguments, message in [
        (["--port", "sim"], "either pictures or --self-test"),
        (["photo.png", "--self-test", "--port", "sim"], "either pictures or --self-test"),
        (["photo.png", "--port", "missing"], "missing cannot be opened as a serial port: No such"),
        (["photo.png", "--port", "photo.png"], "cannot be opened as a serial port"),
        (["photo.png", "--port", "missing", "--baud", "0"], "0 is no baud rate"),
        (["photo.png", "--port", "sim", "--model", "ycbcr"], "convert"),
        (["--port", "sim", "--tune"], "use --watch --tunable"),
        (["photo.png", "--port", "missing", "--tune"], "takes no pictures"),
    ]:
        status, figures = run(*arguments)
        assert status == 2 and message in figures["error"]


def test_a_silent_port_is_tried_at_each_boards_rate(monkeypatch):
    monkeypatch.setattr("skingate.boards.host._RETRIES", 2)
    near, far = os.openpty()
    with open(near, "rb"), open(far, "rb"):
        with pytest.raises(LinkError, match=r"no board answers on .* 3,000,000 or 115,200 baud"):
            skingate.self_test(port=os.ttyname(far))
