"""The ULX3S's buttons and video connector: the only part that names a vendor's primitive."""

from typing import Any

from amaranth import Cat, ClockSignal, Instance, Module, Value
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
    """The connector is on the chip's top edge, where ODDRX1F is the only gearing."""
    video = platform.request("hdmi", dir="-")
    m.submodules.data_lanes = data = io.Buffer("o", video.d)
    m.submodules.clock_lane = clock = io.Buffer("o", video.clk)
    for lane, pin in enumerate(Cat(data.o, clock.o)):
        m.submodules[f"gearing{lane}"] = Instance(
            "ODDRX1F",
            i_SCLK=ClockSignal("shift"),
            i_RST=0,
            i_D0=rising[lane],
            i_D1=falling[lane],
            o_Q=pin,
        )
