# amaranth: UnusedElaboratable=no
from collections import Counter

import numpy as np
import pytest
from amaranth.hdl import Fragment
from amaranth_boards.icebreaker import ICEBreakerPlatform
from amaranth_boards.icestick import ICEStickPlatform

from skingate.hdl import Design
from skingate.hdl.products import Products
from skingate.sim import SIMULATORS
from skingate.sim.netlist import synthesise

slow = pytest.mark.slow


def exercise(simulator, family, a_bits, w_bits, in_logic=False):
    """Every `a` meets every value of each weight, and a reset changes nothing."""
    rng = np.random.default_rng(0)
    w, a = np.divmod(rng.permutation(1 << a_bits + w_bits), 1 << a_bits)
    most = (1 << w_bits) - 1
    a, low, high = (np.concatenate(each) for each in ((a, a, a), (w, w, w), (w, most - w, w * 0)))
    design = Design.of(Products(a_bits, w_bits, in_logic), family=family)
    pins = dict(zip(design.inputs, (rng.integers(0, 2, len(a)), a, low, high), strict=True))
    with SIMULATORS[simulator](design) as circuit:
        seen = circuit.run(pins)
    for name, weight in zip(design.outputs, (low, high), strict=True):
        expected = (a * weight)[: -design.latency]
        np.testing.assert_array_equal(seen[name][design.latency :], expected)
    return design


@pytest.mark.parametrize("family", [None, "ecp5", "ice40"])
@pytest.mark.parametrize("bits", [(8, 5), pytest.param((4, 7), marks=slow)])
def test_each_dsp_gives_both_products(family, bits):
    exercise("compiled", family, *bits)


@pytest.mark.parametrize("bits", [(8, 5), (4, 7), (6, 4), (6, 6), (2, 2), (1, 1)])
def test_adders_give_both_products(bits):
    assert " * " not in exercise("compiled", "ecp5", *bits, in_logic=True).verilog()


@pytest.mark.parametrize("family", ["ecp5", "ice40"])
def test_the_models_run_in_icarus(family):
    exercise("cocotb", family, 4, 3)


@pytest.mark.parametrize(("family", "dsp"), [("ecp5", "MULT18X18D"), ("ice40", "SB_MAC16")])
def test_the_netlist_is_one_dsp_and_nothing_else(family, dsp):
    """On the iCE40 this runs Yosys's model of the DSP, where the other tests run ours."""
    cells = synthesise(exercise("netlist", family, 8, 5), family).module["cells"]
    assert Counter(cell["type"] for cell in cells.values()) == {dsp: 1}


@pytest.mark.parametrize(("platform", "dsps"), [(ICEBreakerPlatform, 1), (ICEStickPlatform, 0)])
def test_only_an_ultraplus_has_dsps(platform, dsps):
    assert len(Fragment.get(Products(6, 4), platform()).subfragments) == dsps


def test_factors_that_would_mix_are_refused():
    with pytest.raises(ValueError, match="do not fit"):
        Products(8, 6)
