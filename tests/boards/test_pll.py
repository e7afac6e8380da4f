import re

import pytest

from skingate.boards.pll import Ecp5Pll, GowinPll, Ice40Pll
from skingate.support.errors import InputError
from skingate.support.tools import run_tool


@pytest.mark.parametrize(("source", "target"), [(12, 48), (12, 96), (12, 25.125), (100, 50)])
def test_ice40_settings_equal_icepll(source, target, tmp_path):
    pll = Ice40Pll.solve(source, target)
    printed = run_tool("icepll", ["-i", str(source), "-o", str(target)], tmp_path)
    assert pll.mhz == target
    assert pll.parameters == {
        name: int(value) for name, value in re.findall(r"(DIV.|FILTER_RANGE): +(\d+)", printed)
    }


@pytest.mark.parametrize(("source", "least", "mhz"), [(25, 148.5, 150), (100, 148.5, 150)])
def test_ecp5_settings_equal_ecppll(source, least, mhz, tmp_path):
    pll = Ecp5Pll.solve(source, least)
    printed = run_tool("ecppll", ["-i", str(source), "-o", str(mhz)], tmp_path)
    assert pll.mhz == mhz
    dividers = [int(value) for value in re.findall(r"divisor: (\d+)", printed)]
    assert [pll.reference, pll.feedback, pll.output] == dividers


def test_further_clocks_come_exactly_from_the_same_vco():
    pll = Ecp5Pll.solve(25, 100, shift=125, pixel=25)
    assert (pll.vco_mhz, pll.clocks_mhz) == (500, {"sync": 100, "shift": 125, "pixel": 25})
    with pytest.raises(InputError, match="cannot make 48 and 24 MHz"):
        Ice40Pll.solve(12, 48, pixel=24)


@pytest.mark.parametrize("target", [48, 54, 81])
def test_gowin_settings_equal_gowin_pll(target, tmp_path):
    pll = GowinPll.solve(27, target)
    printed = run_tool("gowin_pll", ["-i", "27", "-o", str(target)], tmp_path)
    assert pll.mhz == target
    dividers = [int(value) + 1 for value in re.findall(r"(?:I|FB)DIV_SEL\((\d+)", printed)]
    assert [pll.reference, pll.feedback] == dividers
    low, high = map(int, re.search(r"VCO = .*range: (\d+)-(\d+)", printed).groups())
    assert low < 27 * pll.feedback / pll.reference * pll.output < high


@pytest.mark.parametrize(("family", "source", "least"), [(Ice40Pll, 12, 300), (Ecp5Pll, 8, 100)])
def test_an_impossible_clock_is_refused(family, source, least):
    with pytest.raises(InputError, match=f"cannot make {least} MHz from {source} MHz"):
        family.solve(source, least)
