"""The boards that a design can be built for. Importing this does not import Amaranth."""

import pkgutil
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ..support.errors import InputError

if TYPE_CHECKING:
    from ..golden import Pipeline

HFOSC = "SB_HFOSC"  # an iCE40 UltraPlus's internal oscillator, as Amaranth names it


@dataclass(frozen=True, kw_only=True)
class Board:
    """A board with an oscillator and a UART.

    `platform` is an Amaranth platform class, or its name as "module:Class". `clock_mhz` is the
    least that the core runs at. `programmer` is a command, to which the bitstream's name is added.
    `pll_pad` says that the oscillator is on an iCE40 PLL's own pad. Without `self_test`, the
    link design leaves the self-test out, to save room. `max_size` is the largest frame of a design
    with stages, unless the build names another; its width fills the part's block RAMs. A network
    keeps far more lines, and is built for `network_width`.

    `uart_rx` and `uart_tx` are the pins on which the FPGA receives and sends, in place of the
    platform's `uart` resource. `pull_ups` are pins that every design pulls up. A pin is the
    package's, as "N17", or a connector's, as "io_0:1", at 3.3 V. `oscillator` is a clock resource
    to use in place of the platform's default.
    """

    name: str
    part: str
    platform: str | Callable[[], Any]
    clock_mhz: float
    programmer: tuple[str, ...]
    baud: int = 3_000_000
    pll_pad: bool = False
    self_test: bool = True
    max_size: tuple[int, int] = (2048, 2048)
    network_width: int = 1920
    uart_rx: str | None = None
    uart_tx: str | None = None
    pull_ups: tuple[str, ...] = ()
    oscillator: str | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*", self.name):  # it names the output files
            raise InputError(f"a board's name is letters, digits, '.' and '-', not {self.name!r}")
        if not (self.clock_mhz > 0 and self.baud > 0 and self.programmer):
            raise InputError(f"{self.name} needs a clock and a baud rate above 0, and a programmer")
        uart = [pin for pin in (self.uart_rx, self.uart_tx) if pin is not None]
        if len(uart) == 1:
            raise InputError(f"{self.name} needs both `uart_rx` and `uart_tx`, or neither")
        if isinstance(self.pull_ups, str):
            raise InputError(f"`pull_ups` is a tuple of pins, not {self.pull_ups!r}")
        for pin in (*uart, *self.pull_ups):
            if not (isinstance(pin, str) and re.fullmatch(r"\S+", pin)):
                raise InputError(f"a pin is one name, as '21', 'N17' or 'io_0:1', not {pin!r}")

    def largest_frame(self, pipeline: Pipeline) -> tuple[int, int] | None:
        """None if the pipeline takes frames of any size."""
        if pipeline.is_per_pixel:
            return None
        return (self.network_width, self.max_size[1]) if pipeline.is_network else self.max_size

    def make_platform(self) -> Any:
        from .pins import add_pins

        named = self.platform
        platform = (pkgutil.resolve_name(named) if isinstance(named, str) else named)()
        add_pins(platform, self)
        return platform


_COLORLIGHT = Board(
    name="colorlight-5a75b",
    part="LFE5U-25F-6BG256",
    platform="amaranth_boards.colorlight_5a75b_r7_0:Colorlight_5A75B_R70Platform",
    clock_mhz=150,
    programmer=("openFPGALoader", "-c", "ft232", "-m"),
    baud=115_200,  # it has no bridge, and its UART's pins also serve a button and an LED
)
BOARDS = {
    board.name: board
    for board in (
        Board(
            name="icebreaker",
            part="iCE40UP5K-SG48",
            platform="amaranth_boards.icebreaker:ICEBreakerPlatform",
            clock_mhz=48,
            programmer=("iceprog",),
            pll_pad=True,
            network_width=640,
            max_size=(1024, 1024),
        ),
        Board(
            name="icestick",
            part="iCE40HX1K-TQ144",
            platform="amaranth_boards.icestick:ICEStickPlatform",
            clock_mhz=96,
            programmer=("iceprog",),
            self_test=False,
            max_size=(1024, 1024),
        ),
        Board(
            name="hx8k-evn",
            part="iCE40HX8K-CT256",
            platform="amaranth_boards.ice40_hx8k_b_evn:ICE40HX8KBEVNPlatform",
            clock_mhz=96,
            programmer=("iceprog", "-S"),
            max_size=(1024, 1024),
        ),
        *(
            Board(
                name=f"ulx3s-{size}f",
                part=f"LFE5U-{size}F-6BG381",
                platform=f"amaranth_boards.ulx3s:ULX3S_{size}F_Platform",
                clock_mhz=150,
                programmer=("openFPGALoader", "-b", "ulx3s", "-m"),
                # The ESP32 loads its own bitstream if its GPIO0 stays low. That is on L2 up to
                # revision 3.1.4, and on F1 from 3.1.6.
                pull_ups=("L2", "F1"),
            )
            for size in (12, 25, 45, 85)
        ),
        _COLORLIGHT,
        # Revision 8 keeps the oscillator's pin, which is the only other one in use.
        replace(_COLORLIGHT, name="colorlight-5a75b-v8", uart_rx="R7", uart_tx="T6"),
        *(
            Board(
                name=name + revision,
                part=f"LFE5UM5G-{size}F-8BG554",
                platform=f"amaranth_boards.ecpix5:ECPIX5{size}Platform",
                clock_mhz=150,
                programmer=("openFPGALoader", "-b", loader, "-m"),
            )
            for revision, loader in (("", "ecpix5"), ("-r03", "ecpix5_r03"))  # r03 has an FT4232
            for name, size in (("ecpix5", 45), ("ecpix5-85f", 85))
        ),
        Board(
            name="tangnano9k",
            part="GW1NR-LV9QN88PC6/I5",
            platform="amaranth_boards.tang_nano_9k:TangNano9kPlatform",
            clock_mhz=54,
            programmer=("openFPGALoader", "-b", "tangnano9k"),
            baud=115_200,  # its bridge is reported to garble faster rates under pyserial
        ),
    )
}


def find_board(board: str | Board) -> Board:
    if isinstance(board, Board):
        return board
    if board not in BOARDS:
        raise InputError(f"there is no board {board!r}; the boards are {', '.join(BOARDS)}")
    return BOARDS[board]
