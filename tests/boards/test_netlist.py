"""nextpnr-ice40's router may never finish on an adder that has one net on both inputs."""

import shlex

from amaranth import Cat, Module, Signal
from amaranth.lib import wiring

from skingate.boards import BOARDS, netlist, toolchain
from skingate.boards.chip import Chip
from skingate.boards.pll import Ice40Pll
from skingate.support.tools import require_tool


class SharedBits(wiring.Component):
    """Adds two numbers that have some bits in common."""

    rx: wiring.In(1)
    tx: wiring.Out(1)

    def elaborate(self, platform):
        m = Module()
        bits, total = Signal(16), Signal(13)
        a, b = Cat(bits[:4], bits[8:12], bits[12:]), Cat(bits[4:8], bits[8:12], bits[:4])
        m.d.sync += [bits.eq(Cat(self.rx, bits)), total.eq(a + b), self.tx.eq(total.xor())]
        return m


def test_an_adder_of_a_net_to_itself_is_routed(tmp_path, monkeypatch):
    limited = tmp_path / "nextpnr"  # so that the loop would fail this test, and not hang it
    limited.write_text(
        f'#!/bin/sh\nulimit -t 120\nexec {shlex.quote(require_tool("nextpnr-ice40"))} "$@"\n'
    )
    limited.chmod(0o755)
    monkeypatch.setenv("NEXTPNR_ICE40", str(limited))
    monkeypatch.setenv("SKINGATE_CACHE", str(tmp_path / "cache"))
    repair, added = netlist.buffer_doubled_inputs, []

    def watched(module):
        before = len(module["cells"])
        repair(module)
        added.append(len(module["cells"]) - before)

    monkeypatch.setattr(netlist, "buffer_doubled_inputs", watched)
    board = BOARDS["icestick"]
    chip = Chip(SharedBits(), board, Ice40Pll.solve(12, 48))
    assert toolchain.implement(board.make_platform(), chip, {"sync": 48}).bitstream
    assert added == [4]


def test_the_lut_and_its_carry_get_one_true_copy():
    lut = {"I0": ["0"], "I1": [2], "I2": [2], "I3": [3], "O": [4]}
    carry = {"I0": [2], "I1": [2], "CI": [3], "CO": [5]}
    constant = {"I0": [2], "I1": ["0"], "I2": ["0"], "I3": [3], "O": [6]}
    kinds = [("SB_LUT4", lut), ("SB_CARRY", carry), ("SB_LUT4", constant)]
    cells = {at: {"type": kind, "connections": pins} for at, (kind, pins) in enumerate(kinds)}
    netlist.buffer_doubled_inputs({"cells": cells, "netnames": {"spare": {"bits": [7]}}})

    *_, buffer = cells.values()
    assert len(cells) == 4
    assert lut["I1"] == carry["I0"] == buffer["connections"]["I3"] == [2]
    assert lut["I2"] == carry["I1"] == buffer["connections"]["O"] == [8]
    table = buffer["parameters"]["LUT_INIT"][::-1]
    assert (table[0b0000], table[0b1000]) == ("0", "1")
