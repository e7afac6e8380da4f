# amaranth: UnusedElaboratable=no
import numpy as np
import pytest
from amaranth import signed
from amaranth.lib import data

from skingate.hdl import Design, Ram
from skingate.hdl.ram.blocks import Tiling, ecp5_tiling
from skingate.sim import SIMULATORS
from skingate.support.errors import InputError


def design(ram, family):
    return Design.of(ram, family=family)


@pytest.mark.parametrize(
    ("width", "depth", "tiling"),
    [
        (8, 32768, Tiling(blocks=16, rows=2, block_width=1, block_depth=16384)),
        (8, 2048, Tiling(1, 1, 9, 2048)),
        (9, 16384, Tiling(8, 8, 9, 2048)),
        (8, 4096, Tiling(2, 1, 4, 4096)),
        (37, 512, Tiling(2, 1, 36, 512)),
    ],
)
def test_the_fewest_blocks_and_then_the_fewest_rows(width, depth, tiling):
    assert ecp5_tiling(width, depth) == tiling


def test_an_unknown_family_is_refused():
    with pytest.raises(InputError, match="unknown family 'xc7'"):
        Ram.blocks(8, 1024, "xc7")


@pytest.mark.parametrize(
    ("family", "depth", "blocks"),
    [("ecp5", 4096, 2), ("ecp5", 32, 0), ("ice40", 4096, 0), (None, 4096, 0)],
)
def test_only_a_large_ram_for_the_ecp5_holds_primitives(family, depth, blocks):
    assert design(Ram(8, depth), family).rtlil.count("cell \\DP16KD") == blocks


@pytest.mark.parametrize(
    ("width", "depth", "writable"),
    [
        pytest.param(1, 16385, True, marks=pytest.mark.slow),
        pytest.param(2, 8000, False, marks=pytest.mark.slow),
        pytest.param(7, 4096, True, marks=pytest.mark.slow),
        (18, 3000, True),
        (40, 500, True),
    ],
)
def test_the_ecp5s_blocks_equal_the_generic_ram(exercise_ram, width, depth, writable):
    exercise_ram("compiled", None, width, depth, writable)
    exercise_ram("compiled", "ecp5", width, depth, writable)


@pytest.mark.parametrize(
    ("width", "depth", "writable"),
    [(1, 5000, True), (5, 1000, True), (7, 300, False), (20, 200, True)],
)
def test_the_ice40s_blocks_equal_the_generic_ram(exercise_ram, width, depth, writable):
    assert "SB_RAM40_4K" in exercise_ram("compiled", "ice40", width, depth, writable).verilog()


@pytest.mark.parametrize(
    ("simulator", "family"), [("cocotb", "ecp5"), ("cocotb", "ice40"), ("amaranth", "ecp5")]
)
def test_a_design_for_a_family_runs_in_the_other_simulators(exercise_ram, simulator, family):
    exercise_ram(simulator, family, 17, 1000)


@pytest.mark.parametrize(
    ("shape", "init", "bits"),
    [
        (signed(9), [-1, 5], [511, 5, 0]),
        (data.StructLayout({"a": 4, "b": signed(5)}), [{"a": 3, "b": -1}, {"b": 1}], [499, 16, 0]),
    ],
)
def test_contents_may_be_signed_or_structs(shape, init, bits):
    ram = design(Ram(shape, 2048, init, writable=False), "ecp5")
    with SIMULATORS["cocotb"](ram) as circuit:
        seen = circuit.run({"rst": np.zeros(5, int), "r_addr": np.arange(5)})
    fields = [seen[name][2:].astype(int) for name in ram.outputs]
    assert list(fields[0] if len(fields) == 1 else fields[0] | fields[1] << 4) == bits
