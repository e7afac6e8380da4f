# amaranth: UnusedElaboratable=no
"""The pins that a `Board` names: in the constraints, and in real bitstreams."""

import re
from dataclasses import replace

import pytest

import skingate
from skingate.boards import BOARDS, Board, toolchain
from skingate.support.errors import InputError
from skingate.support.tools import run_tool

ORANGECRAB = Board(
    name="orangecrab",
    part="LFE5U-25F-8MG285",
    platform="amaranth_boards.orangecrab_r0_2:OrangeCrabR0_2Platform",
    clock_mhz=144,
    programmer=("dfu-util", "-d", "1209:5af0", "-a", "0", "-D"),
    uart_rx="io_0:0",
    uart_tx="M18",
)
UPDUINO = Board(
    name="upduino",
    part="iCE40UP5K-SG48",
    platform="amaranth_boards.upduino_v3:UpduinoV3Platform",
    clock_mhz=48,
    programmer=("iceprog",),
    uart_rx="2",
    uart_tx="46",
)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


class Prepared(Exception):
    pass


@pytest.fixture
def constraints(tmp_path, monkeypatch):
    """The constraints that `build` would give nextpnr."""

    def prepare(platform, top, _):
        files = platform.prepare(top).files
        raise Prepared(*(files[name] for name in ("top.pcf", "top.lpf") if name in files))

    def constraints(board, **choices):
        monkeypatch.setattr(toolchain, "implement", prepare)
        with pytest.raises(Prepared) as caught:
            skingate.build("box", board=board, out=tmp_path, **choices)
        return str(caught.value)

    return constraints


@pytest.mark.parametrize(
    ("size", "design"), [(12, "link"), (45, "self-test"), (25, "camera"), (85, "link")]
)
def test_every_ulx3s_design_pulls_up_the_esp32s_gpio0(constraints, size, design):
    text = constraints(f"ulx3s-{size}f", design=design)
    for pin in ("L2", "F1"):
        (port,) = re.findall(f'LOCATE COMP "(.*)" SITE "{pin}"', text)
        assert re.search(f'IOBUF PORT "{port}".* PULLMODE=UP', text)


def test_those_pull_ups_reach_the_bitstream(tmp_path):
    built = skingate.build(board="ulx3s-25f", out=tmp_path)
    run_tool("ecpunpack", [built.bitstream.name, "unpacked"], tmp_path)
    tiles = (tmp_path / "unpacked").read_text().split(".tile ")
    log = (tmp_path / "ulx3s-25f.placement.log").read_text()
    sites = re.findall(r"pin 'pull_up.*' constrained to Bel 'X0/Y(\d+)/(PIO.)'", log)
    assert len(sites) == 2
    for row, pio in sites:  # on the left edge, a pad's settings are in the row below it
        (tile,) = (each for each in tiles if each.startswith(f"MIB_R{int(row) + 1}C0:"))
        assert f"{pio}.BASE_TYPE INPUT_" in tile and f"{pio}.PULLMODE UP" in tile


@pytest.mark.parametrize(
    ("board", "rx", "tx"), [("colorlight-5a75b", "M13", "P11"), ("colorlight-5a75b-v8", "R7", "T6")]
)
def test_each_colorlight_revision_has_its_own_uart_pins(constraints, board, rx, tx):
    sites = dict(re.findall(r'LOCATE COMP "(\w+)__io" SITE "(\w+)"', constraints(board)))
    assert sites == {"clk25_0": "P6", "uart_0__rx": rx, "uart_0__tx": tx}


def test_named_pins_and_oscillators_are_the_ones_constrained(constraints):
    assert '"uart_0__rx__io" SITE "N17"' in constraints(ORANGECRAB)
    pins = dict(re.findall(r"set_io (\w+)__io (\d+)", constraints(UPDUINO)))
    assert pins == {"uart_0__rx": "2", "uart_0__tx": "46"}
    assert "set_io clk12_0__io 20" in constraints(replace(UPDUINO, oscillator="clk12"))


@pytest.mark.parametrize(
    ("board", "sync_word"),
    [
        (ORANGECRAB, b"\xff\xff\xbd\xb3"),
        (UPDUINO, b"\x7e\xaa\x99\x7e"),
        slow(replace(UPDUINO, oscillator="clk12"), b"\x7e\xaa\x99\x7e"),
        slow(replace(BOARDS["tangnano9k"], uart_rx="25", uart_tx="26"), b"1010010111000011"),
    ],
    ids=["orangecrab", "upduino", "upduino-12mhz", "gowin"],
)
def test_a_users_board_builds(tmp_path, monkeypatch, board, sync_word):
    monkeypatch.setenv("DFU_SUFFIX", str(tmp_path / "missing"))
    built = skingate.build("box", board=board, out=tmp_path)
    assert sync_word in built.bitstream.read_bytes()[:256]
    assert built.fmax_mhz >= built.clock_mhz == board.clock_mhz
    rates = re.findall(r"PASS at (\S+) MHz", (tmp_path / f"{board.name}.placement.log").read_text())
    assert float(rates[-1]) == pytest.approx(board.clock_mhz, abs=0.1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"uart_tx": None}, "both `uart_rx` and `uart_tx`"),
        ({"uart_rx": None, "uart_tx": None}, "no `uart` resource: name the UART's pins"),
        ({"uart_rx": 2}, "a pin is one name"),
        ({"uart_rx": "2 3"}, "a pin is one name"),
        ({"pull_ups": "23"}, "a tuple of pins"),
        ({"uart_rx": "46"}, "has a pin twice.*46"),
        ({"pull_ups": ("2",)}, "has a pin twice"),
        ({"uart_rx": "j_9:1"}, "has no connector pin j_9:1$"),
        ({"oscillator": "clk25"}, r"cannot run from 'clk25'.*\(clk12, SB_HFOSC\)"),
        ({"pll_pad": True}, "cannot run from 'SB_HFOSC'"),
    ],
)
def test_wrong_pins_get_one_line(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        skingate.build("box", board=replace(UPDUINO, **change), out=tmp_path)
