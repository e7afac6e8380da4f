"""Which FPGA family a design is for, so that it can use that family's primitives."""

from dataclasses import dataclass
from typing import Any

from amaranth.vendor import LatticePlatform, SiliconBluePlatform

from ..support.errors import InputError

FAMILIES = ("ecp5", "ice40")


@dataclass(frozen=True)
class Target:
    """Stands in for an Amaranth platform on the way to Verilog, where there is no board."""

    family: str | None

    def __post_init__(self) -> None:
        if self.family not in (None, *FAMILIES):
            raise InputError(f"unknown family {self.family!r}: choose from {', '.join(FAMILIES)}")


def family_of(platform: Any) -> str | None:
    """The family of the `platform` given to `elaborate`, or None if it is not in `FAMILIES`."""
    if isinstance(platform, SiliconBluePlatform):
        return "ice40"
    if isinstance(platform, Target | LatticePlatform) and platform.family in FAMILIES:
        return platform.family
    return None


def is_ultraplus(platform: Any) -> bool:
    """Whether it has the iCE40 UltraPlus's DSPs and large RAMs. A `Target` is taken to."""
    if isinstance(platform, SiliconBluePlatform):
        return platform.device.startswith("iCE40UP")
    return family_of(platform) == "ice40"
