"""Changes to Yosys's netlist, on its way to nextpnr."""

from itertools import count
from typing import Any

# The two inputs that a logic cell's LUT shares with its carry.
_ADDER_PINS = {"SB_LUT4": ("I1", "I2"), "SB_CARRY": ("I0", "I1")}


def buffer_doubled_inputs(module: dict[str, Any]) -> None:
    """In a module of Yosys's JSON, give an adder that adds a net to itself a copy of that net.

    nextpnr-ice40 0.11 may never finish routing one net to both of those inputs.
    """
    cells = module["cells"]
    groups = [bits for cell in cells.values() for bits in cell["connections"].values()]
    groups += [net["bits"] for net in module["netnames"].values()]
    unused = count(1 + max(bit for bits in groups for bit in bits if isinstance(bit, int)))
    copies: dict[int, int] = {}
    for cell in cells.values():
        if cell["type"] in _ADDER_PINS:
            first, second = _ADDER_PINS[cell["type"]]
            pins = cell["connections"]
            (net,) = pins.get(first, ["0"])
            if isinstance(net, int) and pins.get(second) == [net]:  # constants are text
                pins[second] = [copies.setdefault(net, next(unused))]
    for net, copy in copies.items():
        inputs = {"I0": ["0"], "I1": ["0"], "I2": ["0"], "I3": [net]}
        cells[f"$buffer${net}"] = {
            "type": "SB_LUT4",
            "parameters": {"LUT_INIT": f"{0xFF00:016b}"},
            "attributes": {},
            "port_directions": dict.fromkeys(inputs, "input") | {"O": "output"},
            "connections": inputs | {"O": [copy]},
        }


def drop_aliases(module: dict[str, Any], name: str) -> None:
    """Leave a net of one bit only its `name`, as nextpnr would report it under any of them."""
    nets = module["netnames"]
    module["netnames"] = {
        other: net
        for other, net in nets.items()
        if other == name or net["bits"] != nets[name]["bits"]
    }
