"""The shipped networks: their size, and the frames a second that their circuits keep up."""

import numpy as np
from cores import measured
from fabric import PARTS
from tables import against, table

from skingate import load_model
from skingate.hdl import Options
from skingate.sim import Bench

# The model, the part, the frame, and the target in frames a second.
CASES = [
    ("context", "ecp5", (1920, 1080), 60),
    ("context", "ecp5", (1280, 720), 60),
    ("context-small", "up5k", (640, 480), 30),
]
_MOST_MHZ = {"ecp5": np.inf, "up5k": 48}  # nextpnr does not time the UP5K's DSPs
_HEADINGS = ("Model", "Part", "Frame", "LUTs or cells", "RAMs", "DSPs", "Lines late", "MHz")


def steady_rate(name: str, size: tuple[int, int]) -> tuple[float, int]:
    """Pixels a clock, from what a second frame adds, back to back with the first; and the lines."""
    frame = np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8)
    with Bench(load_model(name), Options("stream", size=size), "compiled") as bench:
        bench.send(frame)
        one = bench.result.cycles
        bench.send(frame, frame)
    assert not bench.result.mismatches
    return size[0] * size[1] / (bench.result.cycles - 2 * one), bench.chain.lines


def networks() -> str:
    jobs = [
        (name, Options("stream", size=size, family=PARTS[part].family), part)
        for name, part, size, _ in CASES
    ]
    rows = []
    for (name, part, size, target), found in zip(CASES, measured(jobs), strict=True):
        rate, lines = steady_rate(name, size)
        frames = min(found.mhz, _MOST_MHZ[part]) * 1e6 * rate / (size[0] * size[1])
        rams = f"{found.rams}" + f" and {found.single_port_rams} SPRAMs" * (part == "up5k")
        cost = found.cells, rams, found.multipliers, lines, f"{found.mhz:.0f}"
        speed = f"{rate:.3f}", against(frames, target)
        rows.append((f"`{name}`", part.upper(), "{}x{}".format(*size), *cost, *speed))
    return table((*_HEADINGS, "Pixels a clock", "Frames/s"), rows)
