"""What differs between FPGA families."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..support.errors import InputError
from .pll import Ecp5Pll, GowinPll, Ice40Pll, Pll


@dataclass(frozen=True)
class Family:
    """`resources` gives our name for each of nextpnr's kinds of cell that is worth reporting.

    `placer` turns the nextpnr command that Amaranth writes into the one to run.
    `lvcmos33` and `pull_up` are a pin's attributes.
    """

    pll: type[Pll]
    bitstream_suffix: str
    block_kbits: int
    resources: dict[str, str]
    lvcmos33: dict[str, str]
    pull_up: dict[str, str | int]
    synthesis_options: str = ""
    placer: Callable[[list[str]], list[str]] = list


def _himbaechel(command: list[str]) -> list[str]:
    """Amaranth 0.5 calls nextpnr-gowin, whose successor takes two of its options in a new way."""
    result, words = ["nextpnr-himbaechel-gowin"], iter(command[1:])
    for word in words:
        moved = word in ("--family", "--cst")
        result += ["--vopt", f"{word[2:]}={next(words)}"] if moved else [word]
    return result


_BY_DEVICE_PREFIX = {
    "iCE40": Family(
        Ice40Pll,
        ".bin",
        4,
        {
            "ICESTORM_LC": "logic_cells",
            "ICESTORM_RAM": "block_rams",
            "ICESTORM_SPRAM": "single_port_rams",
            "ICESTORM_DSP": "multipliers",
            "ICESTORM_PLL": "plls",
        },
        lvcmos33={"IO_STANDARD": "SB_LVCMOS"},
        pull_up={"PULLUP": 1},
        # Eight cells share one clock enable, so with enables a nearly full chip fails to place.
        # Only an UltraPlus's designs hold a `*`, so -dsp asks no other part for a DSP.
        synthesis_options="-nodffe -dsp",
    ),
    "LFE5": Family(
        Ecp5Pll,
        ".bit",
        18,
        {
            "TRELLIS_COMB": "luts",
            "TRELLIS_FF": "flip_flops",
            "DP16KD": "block_rams",
            "MULT18X18D": "multipliers",
            "EHXPLLL": "plls",
        },
        lvcmos33={"IO_TYPE": "LVCMOS33"},
        pull_up={"PULLMODE": "UP"},
    ),
    "GW1N": Family(
        GowinPll,
        ".fs",
        18,
        {
            "LUT4": "luts",
            "DFF": "flip_flops",
            "BSRAM": "block_rams",
            "MULT18X18": "multipliers",
            "rPLL": "plls",
        },
        lvcmos33={"IO_TYPE": "LVCMOS33"},
        pull_up={"PULL_MODE": "UP"},
        synthesis_options="-nowidelut",
        placer=_himbaechel,
    ),
}


def family_of(platform: Any) -> Family:
    device = getattr(platform, "device", None) or getattr(platform, "part", type(platform).__name__)
    for prefix, family in _BY_DEVICE_PREFIX.items():
        if device.startswith(prefix):
            return family
    raise InputError(f"{device} is not an iCE40, an ECP5 or a GW1N, the families that can be built")
