# amaranth: UnusedElaboratable=no
"""Synthesised netlists, and the project's models of the ECP5's RAM and multiplier."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from amaranth import ClockSignal, Const, Instance, Module, signed, unsigned
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from skingate.hdl import Design, Options, Ram
from skingate.hdl.family import FAMILIES
from skingate.models import load_model
from skingate.sim import Bench, netlist
from skingate.sim.native import Native
from skingate.sim.netlist import Netlist, synthesise
from skingate.support.errors import ToolError


class Small(wiring.Component):
    def __init__(self, build, **ports):
        super().__init__(ports)
        self.build = build

    def elaborate(self, platform):
        m = Module()
        self.build(m, self)
        return m


def small(family, build, **ports):
    return Design.of(Small(build, **ports), family=family)


def cells(design):
    module = synthesise(design, design.family).module
    return Counter(cell["type"] for cell in module["cells"].values())


@pytest.mark.parametrize("family", [None, "ecp5"])
def test_the_default_model_after_synthesis(family, noise):
    options = Options("stream", family=family)
    with Bench(load_model("ellipse"), options, "netlist", stalls=True) as bench:
        bench.send(noise(9, 9), reset_after=50)
        (found,) = bench.send(noise(100, 200))
    assert (bench.result.mismatches, bench.result.pixels > 20_000) == (0, True)
    assert 0 < found["skin"].sum() < 20_000


@pytest.mark.parametrize("family", FAMILIES)
def test_a_fault_that_only_the_netlist_has_is_caught(family, monkeypatch, noise):
    def miswired(design, family):
        sound = synthesise(design, family)
        assert "(i_r[7])" in sound.verilog
        return replace(sound, verilog=sound.verilog.replace("(i_r[7])", "(i_r[6])"))

    monkeypatch.setattr(netlist, "synthesise", miswired)
    with Bench(load_model("box"), Options(family=family), "netlist") as bench:
        bench.send(noise(30, 30))
    assert bench.result.first_mismatch.port == "o_skin"


# Yosys maps a generic RAM, and so decides what each pin and each bit of INITVAL means.
@pytest.mark.parametrize(
    ("width", "depth", "writable"),
    [
        pytest.param(1, 16384, True, marks=pytest.mark.slow),
        pytest.param(2, 8192, True, marks=pytest.mark.slow),
        (4, 4096, False),
        (9, 2048, True),
        (18, 1024, True),
        (36, 512, True),
    ],
)
def test_the_ram_model_against_yosyss_mapping(exercise_ram, monkeypatch, width, depth, writable):
    monkeypatch.setattr("skingate.hdl.ram.primitives_for", lambda platform: None)
    design = exercise_ram("netlist", "ecp5", width, depth, writable)
    assert "DP16KD" not in design.verilog()
    found = synthesise(design, "ecp5").module["cells"].values()
    (block,) = (cell for cell in found if cell["type"] == "DP16KD")
    assert int(block["parameters"]["DATA_WIDTH_A"], 2) == width


@pytest.mark.parametrize("transparent", [False, True])
def test_the_ram_model_reads_where_it_writes(transparent):
    def build(m, top):
        m.submodules.words = words = Memory(shape=9, depth=2048, init=[])
        write = words.write_port()
        read = words.read_port(transparent_for=[write] * transparent)
        m.d.comb += [write.addr.eq(top.at), write.en.eq(top.write), write.data.eq(top.word)]
        m.d.comb += [read.addr.eq(top.at), top.read.eq(read.data)]

    design = small("ecp5", build, at=In(11), write=In(1), word=In(9), read=Out(9))
    rng = np.random.default_rng(0)
    pins = {"at": rng.integers(0, 9, 500) * 255, "write": rng.integers(0, 2, 500)}
    pins["word"] = rng.integers(0, 512, 500)
    with Netlist(design) as mapped, Native(design) as generic:
        np.testing.assert_equal(mapped.run(pins), generic.run(pins))
    assert cells(design)["DP16KD"] == 1


@pytest.mark.parametrize(
    ("family", "width", "depth", "writable"),
    [
        pytest.param("ecp5", 8, 32768, True, marks=pytest.mark.slow),
        ("ecp5", 20, 300, False),
        pytest.param("ecp5", 8, 128, True, marks=pytest.mark.slow),
        ("ice40", 5, 1000, True),  # inferred, its fifth bit starts as 0 under Yosys 0.71
        pytest.param("ice40", 3, 4000, True, marks=pytest.mark.slow),
        pytest.param("ice40", 20, 200, True, marks=pytest.mark.slow),
        pytest.param("ice40", 7, 500, False, marks=pytest.mark.slow),
        pytest.param("ice40", 3, 4096, False, marks=pytest.mark.slow),
        pytest.param("ice40", 4, 16, True, marks=pytest.mark.slow),
        pytest.param("ice40", 8, 128, False, marks=pytest.mark.slow),
    ],
)
def test_a_ram_takes_the_blocks_that_it_says(exercise_ram, family, width, depth, writable):
    found = cells(exercise_ram("netlist", family, width, depth, writable))
    assert found["DP16KD"] + found["SB_RAM40_4K"] == Ram.blocks(width, depth, family, writable)


@pytest.mark.parametrize(
    ("a", "b"), [(unsigned(18), unsigned(18)), (signed(18), signed(18)), (signed(25), unsigned(9))]
)
def test_the_multiplier_model_against_yosyss_mapping(a, b):
    def build(m, top):
        m.d.sync += top.product.eq(top.a * top.b)

    width = a.width + b.width
    design = small("ecp5", build, a=In(a), b=In(b), product=Out(width))
    rng = np.random.default_rng(0)

    def values(shape):
        low = -(1 << shape.width - 1) if shape.signed else 0
        high = low + (1 << shape.width) - 1
        ends = rng.choice([low, high, 0, 1], 100)
        return np.concatenate([ends, rng.integers(low, high, 2000)])

    x, y = values(a), values(b)
    with Netlist(design) as circuit:
        seen = circuit.run({"a": x % (1 << a.width), "b": y % (1 << b.width)})
    np.testing.assert_array_equal(seen["product"][1:], (x * y)[:-1] % (1 << width))
    assert cells(design)["MULT18X18D"]


@pytest.mark.parametrize(
    ("family", "kind", "output", "settings", "complaint"),
    [
        ("ice40", "SB_HFOSC", "CLKHF", {}, "holds a SB_HFOSC, which has no model"),
        ("ecp5", "ALU54B", "R0", {}, "holds a ALU54B, which has no model"),
        ("ecp5", "DP16KD", "DOB0", {"p_CSDECODE_A": "0b001"}, "DP16KD_in_a_mode_with_no_model"),
        ("ecp5", "DP16KD", "DOB0", {"i_WEB": Const(1)}, "WEB of a DP16KD"),
        ("ecp5", "DP16KD", "DOB0", {"i_CLKB": ~ClockSignal()}, "another clock"),
        ("ecp5", "MULT18X18D", "P0", {"i_SOURCEA": Const(1)}, "SOURCEA of a MULT18X18D"),
        ("ecp5", "MULT18X18D", "P0", {"p_REG_OUTPUT_CLK": "CLK1"}, "a_mode_with_no_model"),
        ("ecp5", "MULT18X18D", "P0", {"p_REG_OUTPUT_CE": "CE1"}, "REG_OUTPUT_CE"),
    ],
)
def test_what_has_no_model_is_an_error(family, kind, output, settings, complaint):
    def build(m, top):
        clocks = {"i_CLKA": ClockSignal(), "i_CLKB": ClockSignal()} if kind == "DP16KD" else {}
        m.submodules.cell = Instance(kind, **(clocks | settings), **{f"o_{output}": top.out})

    with pytest.raises(ToolError, match=complaint):
        Netlist(small(family, build, out=Out(1)))


@pytest.mark.parametrize(
    ("width", "depth", "writable"), [(5, 1000, False), (21, 300, False), (7, 200, True)]
)
def test_a_generic_ram_keeps_its_contents_on_an_ice40(
    exercise_ram, monkeypatch, width, depth, writable
):
    monkeypatch.setattr("skingate.sim.netlist.replace", lambda design, family: design)
    design = exercise_ram("netlist", None, width, depth, writable)
    assert "SB_RAM40_4K" not in design.verilog()
    found = synthesise(design, "ice40").module["cells"].values()
    assert "SB_RAM40_4K" in {cell["type"] for cell in found}
