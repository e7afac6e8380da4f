# amaranth: UnusedElaboratable=no
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from amaranth.back import rtlil
from amaranth_boards.icebreaker import ICEBreakerPlatform
from amaranth_boards.icestick import ICEStickPlatform

from skingate.hdl import Design
from skingate.hdl.multiplier import DualMultiplier
from skingate.sim import SIMULATORS, netlist
from skingate.sim.netlist import synthesise
from skingate.support.families import ICE40

slow = pytest.mark.slow


def exercise(simulator, family, a_bits, w_bits, in_logic=False, latency=3):
    """Every `a` meets every value of each weight, and a reset changes nothing."""
    rng = np.random.default_rng(0)
    w, a = np.divmod(rng.permutation(1 << a_bits + w_bits), 1 << a_bits)
    most = (1 << w_bits) - 1
    a, low, high = (np.concatenate(each) for each in ((a, a, a), (w, w, w), (w, most - w, w * 0)))
    design = Design.of(DualMultiplier(a_bits, w_bits, in_logic, latency), family=family)
    pins = dict(zip(design.inputs, (rng.integers(0, 2, len(a)), a, low, high), strict=True))
    with SIMULATORS[simulator](design) as circuit:
        seen = circuit.run(pins)
    for name, weight in zip(design.outputs, (low, high), strict=True):
        expected = (a * weight)[1 : -design.latency]
        np.testing.assert_array_equal(seen[name][1 + design.latency :], expected)
    return design


@pytest.mark.parametrize("family", [None, "ecp5", "ice40"])
@pytest.mark.parametrize("bits", [(8, 5), pytest.param((4, 7), marks=slow)])
def test_each_dsp_gives_both_products(family, bits):
    exercise("compiled", family, *bits)


@pytest.mark.parametrize("bits", [(8, 5), (4, 7), (6, 4), (6, 6), (2, 2), (1, 1)])
def test_adders_give_both_products(bits):
    assert " * " not in exercise("compiled", "ecp5", *bits, in_logic=True).verilog()


@pytest.mark.parametrize("in_logic", [False, True])
def test_either_takes_another_register(in_logic):
    assert exercise("compiled", "ecp5", 6, 5, in_logic, latency=4).latency == 4


@pytest.mark.parametrize("family", ["ecp5", "ice40"])
def test_the_models_run_in_icarus(family):
    exercise("cocotb", family, 4, 3)


def cells_of(family, *bits):
    design = exercise("netlist", family, *bits)
    return list(synthesise(design, family or "ice40").module["cells"].values())


def test_the_ecp5_netlist_is_one_dsp_and_nothing_else():
    assert [cell["type"] for cell in cells_of("ecp5", 8, 5)] == ["MULT18X18D"]


@pytest.mark.parametrize("bits", [(6, 5), pytest.param((6, 4), marks=slow)])
def test_yosys_infers_one_sb_mac16_with_all_its_registers(bits):
    cells = cells_of("ice40", *bits)
    assert Counter(cell["type"] for cell in cells) == {"SB_MAC16": 1, "SB_DFF": 1, "SB_LUT4": 1}
    (mode,) = (cell["parameters"] for cell in cells if cell["type"] == "SB_MAC16")
    registers = "A_REG", "B_REG", "PIPELINE_16x16_MULT_REG1", "TOPOUTPUT_SELECT", "BOTOUTPUT_SELECT"
    assert [int(mode[each], 2) for each in registers] == [1] * 5


@pytest.mark.parametrize(("family", "bits", "dsps"), [("ice40", (8, 5), 1), (None, (6, 5), 1)])
def test_so_it_does_for_wide_factors_and_for_no_family(family, bits, dsps):
    assert [cell["type"] for cell in cells_of(family, *bits)].count("SB_MAC16") == dsps


def test_an_ice40_netlist_is_right_without_dsps_too(monkeypatch):
    monkeypatch.setattr(netlist, "FAMILIES", {"ice40": replace(ICE40, with_dsps="")})
    assert "SB_MAC16" not in [cell["type"] for cell in cells_of("ice40", 6, 5)]


@pytest.mark.parametrize(("platform", "dsps"), [(ICEBreakerPlatform, 1), (ICEStickPlatform, 0)])
def test_only_an_ultraplus_has_dsps(platform, dsps):
    assert rtlil.convert(DualMultiplier(6, 4), platform=platform()).count("cell $mul ") == dsps


def test_factors_that_would_mix_are_refused():
    with pytest.raises(ValueError, match="do not fit"):
        DualMultiplier(8, 6)
