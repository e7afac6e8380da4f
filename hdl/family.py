"""Which family's primitives a component may instantiate as it is elaborated."""

from dataclasses import dataclass
from typing import Any

from amaranth.vendor import LatticePlatform, SiliconBluePlatform

from ..support.errors import InputError
from ..support.families import FAMILIES, ICE40, Family


@dataclass(frozen=True)
class ExportPlatform:
    """Stands in for an Amaranth platform on the way to Verilog, where there is no board."""

    family: str | None

    def __post_init__(self) -> None:
        if self.family not in (None, *FAMILIES):
            raise InputError(f"unknown family {self.family!r}: choose from {', '.join(FAMILIES)}")


def primitives_for(platform: Any) -> Family | None:
    """One of `FAMILIES` for the `platform` given to `elaborate`, or None for generic logic."""
    if isinstance(platform, SiliconBluePlatform):
        return ICE40
    if isinstance(platform, ExportPlatform | LatticePlatform) and platform.family:
        return FAMILIES.get(platform.family)
    return None


def is_ultraplus(platform: Any) -> bool:
    """Whether the chip has an iCE40 UltraPlus's DSPs and SPRAMs. An iCE40 `ExportPlatform` has."""
    if isinstance(platform, SiliconBluePlatform):
        return platform.device.startswith("iCE40UP")
    return primitives_for(platform) is ICE40
