"""Boards with no `uart` resource: name two pins, and wire a 3.3 V serial adapter to them.

Both build and meet timing. Neither has been tried on a board.
"""

import skingate
from skingate.boards import Board

# dfu-util warns that the file has no suffix, and loads it; -d names the device instead.
orangecrab = Board(
    name="orangecrab",
    part="LFE5U-25F-8MG285",
    platform="amaranth_boards.orangecrab_r0_2:OrangeCrabR0_2Platform",
    clock_mhz=144,
    programmer=("dfu-util", "-d", "1209:5af0", "-a", "0", "-D"),
    uart_rx="io_0:0",
    uart_tx="io_0:1",
)
# `clk12` needs the OSC jumper soldered. The chip's own oscillator may be too far off for a UART.
upduino = Board(
    name="upduino",
    part="iCE40UP5K-SG48",
    platform="amaranth_boards.upduino_v3:UpduinoV3Platform",
    clock_mhz=48,
    programmer=("iceprog",),
    uart_rx="2",
    uart_tx="46",
    oscillator="clk12",
    max_size=(1024, 1024),
)
for board in (orangecrab, upduino):
    skingate.build("box", board=board, out="out")
