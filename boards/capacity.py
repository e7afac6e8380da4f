"""What ran out when a design does not fit, and which board has room for it."""

import re
from collections.abc import Mapping
from math import ceil
from typing import NamedTuple

from .board import BOARDS

_FULL = 0.8  # placement may fail above this share of the logic
_SPARE = 1.25  # families count logic differently, and a full chip misses timing
_LOGIC = ("logic_cells", "luts", "flip_flops")
_SINGLE_PORT_KBITS = 256

Counts = dict[str, dict[str, int]]  # for each resource, "used" and "available"


class _Size(NamedTuple):
    logic: int
    block_rams: int
    block_kbits: int
    multipliers: int
    single_port_rams: int = 0


_SIZES = {
    "iCE40HX1K": _Size(1280, 16, 4, 0),
    "iCE40UP5K": _Size(5280, 30, 4, 8, single_port_rams=4),
    "iCE40HX8K": _Size(7680, 32, 4, 0),
    "GW1NR-LV9": _Size(8640, 26, 18, 20),
    "LFE5U-12F": _Size(12144, 32, 18, 28),
    "LFE5U-25F": _Size(24288, 56, 18, 28),
    "LFE5U-45F": _Size(43848, 108, 18, 72),
    "LFE5UM5G-45F": _Size(43848, 108, 18, 72),
    "LFE5U-85F": _Size(83640, 208, 18, 156),
    "LFE5UM5G-85F": _Size(83640, 208, 18, 156),
}


def logged(log: str, names: Mapping[str, str]) -> Counts:
    """The counts in nextpnr's log. `names` gives our names for its cells."""
    return {
        names.get(cell, cell): {"used": int(used), "available": int(available)}
        for cell, used, available in re.findall(r"(\w+): +(\d+)/ *(\d+) +\d+%", log)
    }


def as_rated(counts: Counts, part: str) -> Counts:
    """Only what the vendor promises is available: nextpnr gives an ECP5 12F all of a 25F."""
    size = next((size for device, size in _SIZES.items() if part.startswith(device)), None)
    if size is None:
        return counts
    rated = dict.fromkeys(_LOGIC, size.logic) | {"block_rams": size.block_rams}
    return {
        name: count | {"available": min(count["available"], rated.get(name, count["available"]))}
        for name, count in counts.items()
    }


def is_exceeded(counts: Counts) -> bool:
    return any(count["used"] > count["available"] for count in counts.values())


def shortage(counts: Counts, block_kbits: int) -> str | None:
    """One line on what a failed build was short of, if anything. Its RAMs have `block_kbits`."""
    short = [
        f"{count['used']:,} {name.replace('_', ' ')} of {count['available']:,}"
        for name, count in counts.items()
        if count["used"] > count["available"] * (_FULL if name in _LOGIC else 1)
    ]
    if not short:
        return None
    roomy = (
        board.name
        for device, size in _SIZES.items()
        if _has_room(size, counts, block_kbits)
        for board in BOARDS.values()
        if board.part.startswith(device)
    )
    advice = f"by these counts, {next(roomy, 'no listed board')} has room for it"
    return f"the design does not fit: it needs {' and '.join(short)}; {advice}"


def _has_room(size: _Size, counts: Counts, block_kbits: int) -> bool:
    def used(name: str) -> int:
        return counts.get(name, {}).get("used", 0)

    # On a part without single-port RAMs, block RAMs take their place.
    homeless = max(0, used("single_port_rams") - size.single_port_rams)
    blocks = used("block_rams") + homeless * ceil(_SINGLE_PORT_KBITS / size.block_kbits)
    return (
        size.logic >= max(map(used, _LOGIC)) * _SPARE
        and size.block_rams >= blocks
        and size.block_kbits >= block_kbits
        and size.multipliers >= used("multipliers")
    )
