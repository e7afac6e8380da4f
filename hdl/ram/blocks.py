"""How a memory is cut into a family's block RAMs."""

from dataclasses import dataclass
from math import ceil

from ...support.families import ECP5, ICE40


@dataclass(frozen=True, order=True)
class Tiling:
    """Blocks in `rows`, behind a multiplexer. Tilings sort by their blocks, then their rows."""

    blocks: int
    rows: int
    block_width: int
    block_depth: int


def ecp5_tiling(width: int, depth: int) -> Tiling:
    return min(
        Tiling(ceil(width / bits) * ceil(depth / words), ceil(depth / words), bits, words)
        for bits, words in ECP5.block_shapes.items()
    )


def ice40_tiling(width: int, depth: int) -> Tiling:
    """Rows may share a block, which can mask its writes. Yosys weighs the choice likewise."""
    tilings = (
        Tiling(ceil(width * ceil(depth / words) / bits), ceil(depth / words), bits, words)
        for bits, words in ICE40.block_shapes.items()
    )
    return min(tilings, key=lambda tiling: 128 * tiling.blocks + width * tiling.rows)


def block_count(width: int, depth: int, family: str, writable: bool) -> int:
    """The block RAMs needed, or 0 for a memory so small that Yosys makes it from logic."""
    if family == ECP5.name:
        blocks = ecp5_tiling(width, depth).blocks
        small = ceil(width / 4) * ceil(depth / 16) <= 16 * blocks  # a LUT RAM is 16 x 4 bits
    else:
        blocks = ice40_tiling(width, depth).blocks
        small = width * depth <= (64 if writable else 1024) * blocks
    return 0 if small else blocks
