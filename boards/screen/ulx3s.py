"""The ULX3S's buttons and video connector."""

from typing import Any

from amaranth import Module, Value
from amaranth.lib import io

_BUTTONS = {
    "left": "button_left",
    "right": "button_right",
    "up": "button_up",
    "down": "button_down",
    "pattern": "button_fire",  # the first of the two
}


def attach_buttons(m: Module, platform: Any, buttons: Any) -> None:
    for name, resource in _BUTTONS.items():
        m.submodules[resource] = buffer = io.Buffer("i", platform.request(resource, 0, dir="-"))
        m.d.comb += buttons[name].eq(buffer.i)


def attach_video(m: Module, platform: Any, rising: Value, falling: Value) -> None:
    """The connector is on the chip's top edge, where two bits a clock is the only gearing."""
    video = platform.request("hdmi", dir="-")
    m.submodules.lanes = lanes = io.DDRBuffer("o", video.d + video.clk, o_domain="shift")
    m.d.comb += [lanes.o[0].eq(rising), lanes.o[1].eq(falling)]
