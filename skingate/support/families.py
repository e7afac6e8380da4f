"""The FPGA families: their parts, RAMs, DSPs and tools. Every layer reads this one table."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .errors import InputError


class PartSize(NamedTuple):
    """A part's resources, as its vendor rates them."""

    logic: int
    block_rams: int
    multipliers: int
    single_port_rams: int = 0


@dataclass(frozen=True, kw_only=True)
class Family:
    name: str  # as in Yosys's synth_NAME
    title: str
    prefix: str  # of its parts' names
    parts: dict[str, PartSize]
    block_kbits: int
    placer: str
    packer: str
    bitstream_suffix: str
    resources: dict[str, str]  # our name for each of nextpnr's cells that is reported
    lvcmos33: dict[str, str]  # a pin's attributes
    pull_up: dict[str, str | int]
    build_options: str = ""  # for Yosys, when it makes a bitstream
    build_steps: tuple[str, ...] = ()  # and its commands after that one
    with_dsps: str = ""  # Yosys's option to infer DSPs
    without_dsps: str = ""
    # Only a family whose primitives the circuits instantiate has the rest.
    block_shapes: dict[int, int] = field(default_factory=dict)  # a block RAM's depth, by width
    dsps: int = 0  # the most of any part; a network builds further multipliers from logic
    modelled_cells: str = ""  # a pattern for the cells that a netlist simulation can run


ICE40 = Family(
    name="ice40",
    title="iCE40",
    prefix="iCE40",
    parts={
        "iCE40HX1K": PartSize(1280, 16, 0),
        "iCE40UP5K": (_UP5K := PartSize(5280, 30, 8, single_port_rams=4)),
        "iCE40HX8K": PartSize(7680, 32, 0),
    },
    block_kbits=4,
    placer="nextpnr-ice40",
    packer="icepack",
    bitstream_suffix=".bin",
    resources={
        "ICESTORM_LC": "logic_cells",
        "ICESTORM_RAM": "block_rams",
        "ICESTORM_SPRAM": "single_port_rams",
        "ICESTORM_DSP": "multipliers",
        "ICESTORM_PLL": "plls",
    },
    lvcmos33={"IO_STANDARD": "SB_LVCMOS"},
    pull_up={"PULLUP": 1},
    # Eight cells share one enable and one reset, so a nearly full chip can be placed only if those
    # of few flip-flops become logic. synth_ice40 has no option for that with resets.
    build_options="-run :map_ffs",
    build_steps=(
        "dfflegalize -mince 20 -minsrst 8 -cell $_DFF_?_ 0 -cell $_DFFE_?P_ 0 -cell $_DFF_?P?_ 0"
        " -cell $_DFFE_?P?P_ 0 -cell $_SDFF_?P?_ 0 -cell $_SDFFCE_?P?P_ 0",
        "synth_ice40 -run map_ffs:",
    ),
    with_dsps="-dsp",  # only an UltraPlus's designs hold a `*`, so this is safe on other parts
    block_shapes={2: 2048, 4: 1024, 8: 512, 16: 256},
    dsps=_UP5K.multipliers,
    modelled_cells="SB_(LUT4|CARRY|DFF(E?S[RS]|E)?|RAM40_4K|SPRAM256KA|MAC16)",
)
ECP5 = Family(
    name="ecp5",
    title="ECP5",
    prefix="LFE5",
    parts={
        "LFE5U-12F": PartSize(12144, 32, 28),
        "LFE5U-25F": PartSize(24288, 56, 28),
        "LFE5U-45F": PartSize(43848, 108, 72),
        "LFE5UM5G-45F": PartSize(43848, 108, 72),
        "LFE5U-85F": (_85F := PartSize(83640, 208, 156)),
        "LFE5UM5G-85F": PartSize(83640, 208, 156),
    },
    block_kbits=18,
    placer="nextpnr-ecp5",
    packer="ecppack",
    bitstream_suffix=".bit",
    resources={
        "TRELLIS_COMB": "luts",
        "TRELLIS_FF": "flip_flops",
        "DP16KD": "block_rams",
        "MULT18X18D": "multipliers",
        "EHXPLLL": "plls",
    },
    lvcmos33={"IO_TYPE": "LVCMOS33"},
    pull_up={"PULLMODE": "UP"},
    without_dsps="-nodsp",
    block_shapes={1: 16384, 2: 8192, 4: 4096, 9: 2048, 18: 1024, 36: 512},
    dsps=_85F.multipliers,
    modelled_cells="LUT4|PFUMX|L6MUX21|CCU2C|TRELLIS_(FF|DPR16X4)|DP16KD|MULT18X18D",
)
GOWIN = Family(
    name="gowin",
    title="Gowin",
    prefix="GW1N",
    parts={"GW1NR-LV9": PartSize(8640, 26, 20)},
    block_kbits=18,
    placer="nextpnr-himbaechel-gowin",
    packer="gowin_pack",
    bitstream_suffix=".fs",
    resources={
        "LUT4": "luts",
        "DFF": "flip_flops",
        "BSRAM": "block_rams",
        "MULT18X18": "multipliers",
        "rPLL": "plls",
    },
    lvcmos33={"IO_TYPE": "LVCMOS33"},
    pull_up={"PULL_MODE": "UP"},
    build_options="-nowidelut",
)

BUILDABLE = (ICE40, ECP5, GOWIN)
FAMILIES = {family.name: family for family in (ECP5, ICE40)}  # those that --family takes


def family_of(platform: Any) -> Family:
    """The family of an Amaranth platform's chip."""
    device = getattr(platform, "device", None) or getattr(platform, "part", type(platform).__name__)
    for family in BUILDABLE:
        if device.startswith(family.prefix):
            return family
    raise InputError(f"{device} is not an iCE40, an ECP5 or a GW1N, the families that can be built")
