"""The shipped networks: their size, and the video that their circuits keep up with."""

import numpy as np
from cores import measured
from fabric import PARTS, Figures
from tables import against, table

from skingate import load_model
from skingate.hdl import Options
from skingate.sim import Bench

# The model, the part, the mode and the lanes.
LIVE = [
    ("context", "ecp5", "1920x1080p60", 1),
    ("context", "ecp5", "640x480p60", 1),
    ("context-large", "ecp5-85f", "1920x1080p60", 1),
    ("context-large", "ecp5-85f", "3840x2160p60", 4),
]
SMALL, VGA, FRAMES_A_SECOND = "context-small", (640, 480), 30
_MOST_MHZ = 48  # nextpnr does not time the UP5K's DSPs
_COSTS = ("LUTs or cells", "RAMs", "DSPs", "MHz")


def _costs(found: Figures) -> tuple[object, ...]:
    rams = f"{found.rams}" + f" and {found.single_port_rams} SPRAMs" * bool(found.single_port_rams)
    return found.cells, rams, found.multipliers


def live() -> str:
    jobs = [
        (name, Options("video", "picture", lanes, timing=mode, family=PARTS[part].family), part)
        for name, part, mode, lanes in LIVE
    ]
    rows = []
    for (name, options, part), found in zip(jobs, measured(jobs), strict=True):
        mode = options.modes[0]
        mhz = 60e-6 * mode.horizontal.total * mode.vertical.total / options.lanes
        place = f"`{name}`", part.upper(), mode.name, options.lanes
        rows.append((*place, *_costs(found), against(found.mhz, round(mhz, 1))))
    return table(("Model", "Part", "Mode", "Lanes", *_COSTS), rows)


def small() -> str:
    """Its rate is what a second frame adds, back to back with the first."""
    frame = np.random.default_rng(0).integers(0, 256, (*VGA[::-1], 3), np.uint8)
    with Bench(load_model(SMALL), Options("stream", size=VGA), "compiled") as bench:
        bench.send(frame)
        one = bench.result.cycles
        bench.send(frame, frame)
    assert not bench.result.mismatches
    (found,) = measured([(SMALL, Options("stream", size=VGA, family="ice40"), "up5k")])
    frames = min(found.mhz, _MOST_MHZ) * 1e6 / (bench.result.cycles - 2 * one)
    speed = f"{found.mhz:.0f}", bench.chain.lines, against(frames, FRAMES_A_SECOND)
    row = f"`{SMALL}`", "UP5K", "{}x{}".format(*VGA), *_costs(found), *speed
    return table(("Model", "Part", "Frame", *_COSTS, "Lines late", "Frames/s"), [row])


def networks() -> str:
    return f"{live()}\n\n{small()}"
