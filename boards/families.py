"""The steps of a build that take code of their own for a family."""

from typing import Any

from ..support.families import ECP5, GOWIN, ICE40, family_of
from .pll import Ecp5Pll, GowinPll, Ice40Pll, Pll

_PLLS: dict[str, type[Pll]] = {ICE40.name: Ice40Pll, ECP5.name: Ecp5Pll, GOWIN.name: GowinPll}


def pll_of(platform: Any) -> type[Pll]:
    return _PLLS[family_of(platform).name]


def placer_command(platform: Any, command: list[str]) -> list[str]:
    """Amaranth 0.5 calls nextpnr-gowin, whose successor takes two of its options in a new way."""
    if family_of(platform) is not GOWIN:
        return command
    result, words = [GOWIN.placer], iter(command[1:])
    for word in words:
        moved = word in ("--family", "--cst")
        result += ["--vopt", f"{word[2:]}={next(words)}"] if moved else [word]
    return result
