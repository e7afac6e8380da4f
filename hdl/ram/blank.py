"""A deep `Ram` with no initial contents, in a form that converts to Verilog quickly.

Amaranth would write its zeros bit by bit, which takes a second a megabit. So it is given as the two
cells that Yosys would make of it, which pass through Yosys untouched, as black boxes.
"""

from typing import TYPE_CHECKING

from amaranth import ClockSignal, Instance, Module, Signal, Value

if TYPE_CHECKING:
    from . import Ram


def blank_words(m: Module, ram: Ram) -> Value:
    """Add the memory and `ram`'s write port to `m`. Returns the first read register."""
    width = len(Value.cast(ram.r_data))
    addressed, read = Signal(width), Signal(width, name="read_data")
    m.submodules.words = Instance(
        "$mem_v2",
        a_no_rw_check=1,
        p_WIDTH=width,
        p_SIZE=ram.depth,
        p_WR_PORTS=1,
        p_RD_PORTS=1,
        i_WR_CLK=ClockSignal(),
        i_WR_EN=ram.w_en.replicate(width),
        i_WR_ADDR=ram.w_addr,
        i_WR_DATA=ram.w_data,
        i_RD_ADDR=ram.r_addr,
        o_RD_DATA=addressed,
    )
    # A Signal would have an initial value, which a block RAM's register cannot take.
    m.submodules.read = Instance(
        "$dffe", i_CLK=ClockSignal(ram.r_domain), i_EN=ram.r_en, i_D=addressed, o_Q=read
    )
    return read
