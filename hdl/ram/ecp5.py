"""A `Ram` from the ECP5's DP16KD blocks, with the output register that Yosys never turns on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from amaranth import Cat, ClockSignal, Const, Instance, Module, Signal, Value
from amaranth.utils import exact_log2

from ..pins import pin_by_pin
from .blocks import ecp5_tiling

if TYPE_CHECKING:
    from . import Ram

_ADDRESS_PINS = 14
_DATA_PINS = 18  # on each side; a word of 36 bits uses both sides' pins
_BYTE = 9


def ecp5_ram(ram: Ram, words: Sequence[int]) -> Module:
    """Drive `ram`'s ports from blocks that start with `words`. Side A writes and side B reads."""
    m = Module()
    r_data = Value.cast(ram.r_data)
    tiling = ecp5_tiling(len(r_data), ram.depth)
    width, depth = tiling.block_width, tiling.block_depth
    if width > _DATA_PINS and ram.r_domain != "sync":
        raise NotImplementedError("a block of 36-bit words reads through both sides' registers")
    low, columns = exact_log2(depth), tiling.blocks // tiling.rows

    rows = [Signal(columns * width, name=f"row{row}") for row in range(tiling.rows)]
    for row, output in enumerate(rows):
        contents = words[row * depth : (row + 1) * depth]
        for column in range(columns):
            bits = slice(column * width, (column + 1) * width)
            pins = {"i_CEB": ram.r_en, "i_OCEA": ram.r_out_en, "i_OCEB": ram.r_out_en}
            pins |= {"i_CLKA": ClockSignal(), "i_CLKB": ClockSignal(ram.r_domain)}
            pins |= pin_by_pin("i_ADB", _address(ram.r_addr[:low], low, 0), _ADDRESS_PINS)
            if ram.writable:
                write = ram.w_en & (ram.w_addr[low:] == row) if tiling.rows > 1 else ram.w_en
                w_addr, w_data = ram.w_addr[:low], Value.cast(ram.w_data)[bits]
            else:
                write, w_addr, w_data = Const(0), Cat(), Cat()
            # Yosys holds WEA high for words of 36 bits. The clock enable serves every width.
            pins |= {"i_CEA": write, "i_WEA": Const(1)}
            byte_enables = width // _BYTE if width > _BYTE else 0
            pins |= pin_by_pin("i_ADA", _address(w_addr, low, byte_enables), _ADDRESS_PINS)
            pins |= pin_by_pin("i_DIA", w_data[:_DATA_PINS], _DATA_PINS)
            pins |= pin_by_pin("i_DIB", w_data[_DATA_PINS:], _DATA_PINS)
            data = Signal(2 * _DATA_PINS, name=f"block{row}_{column}_data")
            pins |= pin_by_pin("o_DOA", data[:_DATA_PINS]) | pin_by_pin("o_DOB", data[_DATA_PINS:])
            m.d.comb += output[bits].eq(data if width > _DATA_PINS else data[_DATA_PINS:])
            part = [word >> bits.start & (1 << width) - 1 for word in contents]
            m.submodules[f"block{row}_{column}"] = _block(width, _initial(part, width, depth), pins)

    read_row = Signal(range(tiling.rows), reset_less=True)
    output_row = Signal.like(read_row)
    with m.If(ram.r_en):
        m.d[ram.r_domain] += read_row.eq(ram.r_addr[low:])
    with m.If(ram.r_out_en):
        m.d[ram.r_domain] += output_row.eq(read_row)
    m.d.comb += r_data.eq(Cat(rows).word_select(output_row, len(rows[0])) if rows[1:] else rows[0])
    return m


def _block(width: int, initial: dict[str, Const], pins: dict[str, Any]) -> Instance:
    fixed: dict[str, Any] = {"i_WEB": Const(0), "p_GSR": "AUTO", "p_RESETMODE": "SYNC"}
    for side in "AB":
        fixed |= {f"p_DATA_WIDTH_{side}": width, f"p_REGMODE_{side}": "OUTREG"}
        fixed |= {f"i_RST{side}": Const(0)}
        fixed |= pin_by_pin(f"i_CS{side}", Cat(), 3)
    return Instance("DP16KD", **fixed, **initial, **pins)


def _address(word: Value, bits: int, byte_enables: int) -> Value:
    """The word's number goes on the top pins. The lowest pins enable the bytes of a wide word."""
    return Cat(Const((1 << byte_enables) - 1, _ADDRESS_PINS - bits), word)


def _initial(words: Sequence[int], width: int, depth: int) -> dict[str, Const]:
    """Each INITVAL is 16 fields of 20 bits, and a field is two bytes of 9 bits.

    Words narrower than a byte leave its ninth bit unused.
    """
    column = np.pad(np.array(words, np.int64), (0, depth - len(words)))
    bits = (column[:, None] >> np.arange(width) & 1).astype(np.uint8)
    if width < _BYTE:
        bits = np.pad(bits.reshape(-1, 8), [(0, 0), (0, 1)])
    fields = np.pad(bits.reshape(-1, 2 * _BYTE), [(0, 0), (0, 2)])
    lines = np.packbits(fields.reshape(64, 320), axis=1, bitorder="little")
    return {
        f"p_INITVAL_{at:02X}": Const(int.from_bytes(line.tobytes(), "little"), 320)
        for at, line in enumerate(lines)
        if line.any()
    }
