"""The oscillator, UART and pull-ups that a `Board` adds to its Amaranth platform."""

from typing import Any

from amaranth import Module
from amaranth.build import Attrs, Pins, Resource, ResourceError, Subsignal
from amaranth.lib import io

from ..support.errors import InputError
from ..support.families import family_of
from .board import HFOSC, Board


def add_pins(platform: Any, board: Board) -> None:
    """Give `platform` the board's own choices, and check that it then has all that designs need."""
    family = family_of(platform)
    levels, pull_up = Attrs(**family.lvcmos33), Attrs(**family.pull_up)
    platform.default_clk = board.oscillator or platform.default_clk
    if board.uart_rx and board.uart_tx:
        platform.resources.pop(("uart", 0), None)
        rx = Subsignal("rx", Pins(board.uart_rx, dir="i"), pull_up)  # idle with no adapter
        tx = Subsignal("tx", Pins(board.uart_tx, dir="o"))
        platform.add_resources([Resource("uart", 0, rx, tx, levels)])
    platform.add_resources(
        Resource("pull_up", at, Pins(pin, dir="i"), levels, pull_up)
        for at, pin in enumerate(board.pull_ups)
    )

    if ("uart", 0) not in platform.resources:
        raise InputError(
            f"{board.name}'s platform has no `uart` resource: "
            "name the UART's pins with `uart_rx` and `uart_tx`"
        )
    clocks = [name for (name, at), each in platform.resources.items() if each.clock and at == 0]
    clocks += [HFOSC] * (hasattr(platform, "hfosc_div") and not board.pll_pad)
    if platform.default_clk not in clocks:
        raise InputError(
            f"{board.name}'s PLL cannot run from {platform.default_clk!r}: set `oscillator` to "
            f"one of its platform's clocks ({', '.join(clocks) or 'it has none'})"
        )


def request(platform: Any, board: Board, name: str, number: int = 0) -> Any:
    """The ports of a resource whose pins a user may have named wrongly."""
    try:
        return platform.request(name, number, dir="-")
    except ResourceError as error:
        raise InputError(f"{board.name} has a pin twice: {error}") from None
    except NameError as error:
        raise InputError(f"{board.name} has no connector pin {str(error).split()[-1]}") from None


def attach_pull_ups(m: Module, platform: Any, board: Board) -> None:
    """A pin gets its pull-up only if it has a buffer, though nothing reads that."""
    for at in range(len(board.pull_ups)):
        m.submodules[f"pull_up{at}"] = io.Buffer("i", request(platform, board, "pull_up", at))
