"""What ran out when a design does not fit, and which board has room for it."""

import re
from collections.abc import Mapping
from math import ceil

from ..support.families import BUILDABLE, Family, PartSize
from .board import BOARDS

_FULL = 0.8  # placement may fail above this share of the logic
_SPARE = 1.25  # families count logic differently, and a full chip misses timing
_LOGIC = ("logic_cells", "luts", "flip_flops")
_SINGLE_PORT_KBITS = 256

Counts = dict[str, dict[str, int]]  # for each resource, "used" and "available"


def size_of(part: str) -> PartSize | None:
    sizes = (each for family in BUILDABLE for each in family.parts.items())
    return next((size for device, size in sizes if part.startswith(device)), None)


def logged(log: str, names: Mapping[str, str]) -> Counts:
    """The counts in nextpnr's log. `names` gives our names for its cells."""
    return {
        names.get(cell, cell): {"used": int(used), "available": int(available)}
        for cell, used, available in re.findall(r"(\w+): +(\d+)/ *(\d+) +\d+%", log)
    }


def as_rated(counts: Counts, part: str) -> Counts:
    """Only what the vendor promises is available: nextpnr gives an ECP5 12F all of a 25F."""
    if (size := size_of(part)) is None:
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
    parts = [(family, *each) for family in BUILDABLE for each in family.parts.items()]
    roomy = (
        board.name
        for family, device, size in sorted(parts, key=lambda each: each[2].logic)
        if _has_room(family, size, counts, block_kbits)
        for board in BOARDS.values()
        if board.part.startswith(device)
    )
    advice = f"by these counts, {next(roomy, 'no listed board')} has room for it"
    return f"the design does not fit: it needs {' and '.join(short)}; {advice}"


def _has_room(family: Family, size: PartSize, counts: Counts, block_kbits: int) -> bool:
    def used(name: str) -> int:
        return counts.get(name, {}).get("used", 0)

    # On a part without single-port RAMs, block RAMs take their place.
    homeless = max(0, used("single_port_rams") - size.single_port_rams)
    blocks = used("block_rams") + homeless * ceil(_SINGLE_PORT_KBITS / family.block_kbits)
    return (
        size.logic >= max(map(used, _LOGIC)) * _SPARE
        and size.block_rams >= blocks
        and family.block_kbits >= block_kbits
        and size.multipliers >= used("multipliers")
    )
