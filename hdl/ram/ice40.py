"""A `Ram` from the iCE40's SB_RAM40_4K blocks, for one that starts with contents.

An inferred memory would need the padding of filled.py.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from amaranth import Cat, ClockSignal, Const, Instance, Module, Signal, Value
from amaranth.utils import exact_log2

from ..pins import fitted
from .blocks import ice40_tiling

if TYPE_CHECKING:
    from . import Ram

_PINS = 16
_CELLS = 256  # of 16 bits; a narrower aspect interleaves several words in each
_FIRST_PIN = {16: 0, 8: 0, 4: 1, 2: 3}


def ice40_ram(ram: Ram, words: Sequence[int]) -> Module:
    """Drive `ram`'s ports from blocks that start with `words`.

    Each bit of each row takes one lane of a block, so a block may serve several rows.
    """
    m = Module()
    width = len(Value.cast(ram.r_data))
    tiling = ice40_tiling(width, ram.depth)
    lanes, low = tiling.block_width, exact_log2(tiling.block_depth)
    step = _PINS // lanes
    places = [(row, bit) for row in range(tiling.rows) for bit in range(width)]
    padded = [*words, *[0] * (tiling.rows * tiling.block_depth - len(words))]
    table = np.array(padded, object).reshape(tiling.rows, step, _CELLS)

    outputs = []
    for at in range(0, len(places), lanes):
        block_bits = places[at : at + lanes]
        pins = Signal(_PINS, name=f"block{at // lanes}_data")
        outputs.append(pins[_FIRST_PIN[lanes] :: step][: len(block_bits)])
        m.submodules[f"block{at // lanes}"] = Instance(
            "SB_RAM40_4K",
            p_READ_MODE=exact_log2(step),
            **_initial(np.array([table[row] >> bit & 1 for row, bit in block_bits], np.uint8)),
            i_RCLK=ClockSignal(),
            i_RCLKE=ram.r_en,
            i_RE=Const(1),
            i_RADDR=fitted(ram.r_addr[:low], 11),
            o_RDATA=pins,
            i_WCLK=ClockSignal(),
            i_WE=Const(1),
            **_write_port(ram, block_bits, step, low),
        )

    read_row = Signal(range(tiling.rows), reset_less=True)
    word = Signal(width, reset_less=True)
    with m.If(ram.r_en):
        m.d.sync += read_row.eq(ram.r_addr[low:])
    with m.If(ram.r_out_en):
        m.d.sync += word.eq(Cat(outputs).word_select(read_row, width))
    m.d.comb += Value.cast(ram.r_data).eq(word)
    return m


def _write_port(ram: Ram, block_bits: list[tuple[int, int]], step: int, low: int) -> dict[str, Any]:
    """Rows that share a block are kept apart by its mask, which only the widest aspect has."""
    mode, enable, address, data, mask = 0, Const(0), Cat(), Cat(), Cat()
    if ram.writable:
        address, w_data = ram.w_addr[:low], Value.cast(ram.w_data)
        data = Cat(w_data[bit].replicate(step) for _, bit in block_bits)
        if block_bits[0][0] == block_bits[-1][0]:
            mode, enable = exact_log2(step), ram.w_en & (ram.w_addr[low:] == block_bits[0][0])
        else:
            enable, group = ram.w_en, ram.w_addr[exact_log2(_CELLS) :]
            mask = Cat(group != row * step + part for row, _ in block_bits for part in range(step))
    return {
        "p_WRITE_MODE": mode,
        "i_WCLKE": enable,
        "i_WADDR": fitted(address, 11),
        "i_WDATA": fitted(data, _PINS),
        "i_MASK": fitted(mask, _PINS),
    }


def _initial(bits: np.ndarray) -> dict[str, Const]:
    """`bits` is by lane, by word within a cell, and by cell. Each INIT is 16 cells."""
    by_pin = bits.reshape(-1, _CELLS)
    cells = np.pad(by_pin, [(0, _PINS - len(by_pin)), (0, 0)]).T
    lines = np.packbits(cells.reshape(16, 256), axis=1, bitorder="little")
    return {
        f"p_INIT_{at:X}": Const(int.from_bytes(line.tobytes(), "little"), 256)
        for at, line in enumerate(lines)
    }
