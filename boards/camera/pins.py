"""Where the camera's wires go on each board."""

from dataclasses import dataclass
from typing import Any

from amaranth import Module
from amaranth.build import Attrs, Clock, Pins, Resource, Subsignal
from amaranth.lib import io, wiring
from amaranth.lib.wiring import In, Out

from ...support.errors import InputError
from ..board import Board
from ..designs import CAMERA_MHZ
from ..families import family_of

PCLK_HZ = CAMERA_MHZ * 1e6  # the most that the camera is given, and so gives back

# As the FPGA sees them. SIOD is open drain: `siod_low` pulls it low, and `siod` is its level.
PINS = wiring.Signature(
    {
        "pclk": In(1),
        "vsync": In(1),
        "href": In(1),
        "data": In(8),
        "xclk": Out(1),
        "reset_n": Out(1),
        "pwdn": Out(1),
        "sioc": Out(1, init=1),
        "siod_low": Out(1),
        "siod": In(1, init=1),
    }
)


@dataclass(frozen=True)
class _Header:
    """The boards whose names start with `prefix`."""

    title: str
    prefix: str


_HEADERS = (_Header("ULX3S", "ulx3s"), _Header("iCEBreaker", "icebreaker"))
# The port, the module's label, and each board's pin as that board labels it. PCLK is on a clock
# input of both FPGAs, with a quiet wire beside it.
_WIRES = (
    ("pclk", "PCLK", "GP0", "1A pin 10"),
    ("pwdn", "PWDN", "GN0", "1A pin 4"),
    ("siod", "SIOD (SDA)", "GP1", "1A pin 7"),
    ("sioc", "SIOC (SCL)", "GN1", "1A pin 1"),
    ("href", "HREF (HS)", "GP2", "1A pin 9"),
    ("vsync", "VSYNC (VS)", "GN2", "1A pin 3"),
    ("xclk", "XCLK (MCLK)", "GP3", "1A pin 8"),
    ("reset_n", "RESET", "GN3", "1A pin 2"),
    ("data", "D0", "GP4", "1B pin 1"),
    ("data", "D1", "GN4", "1B pin 7"),
    ("data", "D2", "GP5", "1B pin 2"),
    ("data", "D3", "GN5", "1B pin 8"),
    ("data", "D4", "GP6", "1B pin 3"),
    ("data", "D5", "GN6", "1B pin 9"),
    ("data", "D6", "GP7", "1B pin 4"),
    ("data", "D7", "GN7", "1B pin 10"),
)


def _connector_pin(label: str) -> str:
    """Amaranth's name for the pin that a board labels so."""
    if label.startswith("G"):
        return f"gpio_0:{label[2:]}{'+' if label[1] == 'P' else '-'}"
    pmod, _, number = label.split()
    return f"pmod_{('1A', '1B').index(pmod)}:{number}"


def camera_resource(board: Board) -> Resource:
    """The camera on `board`'s connectors."""
    for column, each in enumerate(_HEADERS):
        if board.name.startswith(each.prefix):
            family = family_of(board.make_platform())
            pins: dict[str, list[str]] = {}
            for port, _, *labels in _WIRES:
                pins.setdefault(port, []).append(_connector_pin(labels[column]))
            extras = {"pclk": [Clock(PCLK_HZ)], "siod": [Attrs(**family.pull_up)]}
            signals = (
                Subsignal(port, Pins(" ".join(names), dir=_direction(port)), *extras.get(port, []))
                for port, names in pins.items()
            )
            return Resource("camera", 0, *signals, Attrs(**family.lvcmos33))
    titles = " and the ".join(each.title for each in _HEADERS)
    raise InputError(f"{board.name} has no wiring for a camera; the {titles} have")


def _direction(port: str) -> str:
    if port == "siod":
        return "io"
    return "o" if PINS.members[port].flow == Out else "i"


def attach(m: Module, platform: Any, board: Board, camera_pins: Any) -> None:
    """Connect `camera_pins`, which has the signature `PINS`, to the board's pins."""
    platform.add_resources([camera_resource(board)])
    ports = platform.request("camera", dir="-")
    for name in dict.fromkeys(port for port, *_ in _WIRES):
        direction, signal = _direction(name), getattr(camera_pins, name)
        m.submodules[f"camera_{name}"] = buffer = io.Buffer(direction, getattr(ports, name))
        m.d.comb += buffer.o.eq(signal) if direction == "o" else signal.eq(buffer.i)
        if direction == "io":
            m.d.comb += [buffer.o.eq(0), buffer.oe.eq(camera_pins.siod_low)]


def wiring_table() -> str:
    """Every wire, as a Markdown table."""
    rows = [
        ("Camera", *(each.title for each in _HEADERS)),
        ("---",) * (1 + len(_HEADERS)),
        ("3V3", "3.3V on J1", "1A pin 6"),
        ("GND", "GND on J1", "1A pin 5"),
        *(wire[1:] for wire in _WIRES),
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
