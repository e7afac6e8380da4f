"""The shipped networks: their size, and the frames a second that their circuits keep up."""

import numpy as np
from cores import measured
from fabric import PARTS
from tables import against, table

from skingate import load_model
from skingate.hdl import Options
from skingate.sim import Bench

# The part, the frame, the target in frames a second, and the most MHz that count.
BUILT_FOR = {
    "context": ("ecp5", (1920, 1080), 60, np.inf),
    "context-small": ("up5k", (640, 480), 30, 48),  # nextpnr does not time this part's DSPs
}
_HEADINGS = ("Model", "Part", "Frame", "LUTs or cells", "RAMs", "DSPs", "Lines late", "MHz")


def options_for(name: str) -> Options:
    part, size, *_ = BUILT_FOR[name]
    return Options("stream", size=size, family=PARTS[part].family)


def steady_rate(name: str) -> tuple[float, int]:
    """Pixels a clock, from what a third frame adds to two that run back to back; and the lines."""
    width, height = size = BUILT_FOR[name][1]
    frame = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    with Bench(load_model(name), Options("stream", size=size), "compiled") as bench:
        bench.send(frame, frame)
        two = bench.result.cycles
        bench.send(frame, frame, frame)
    assert not bench.result.mismatches
    return width * height / (bench.result.cycles - 2 * two), bench.design.component.lines


def networks() -> str:
    jobs = [(name, options_for(name), part) for name, (part, *_) in BUILT_FOR.items()]
    rows = []
    for (name, (part, size, target, most)), found in zip(
        BUILT_FOR.items(), measured(jobs), strict=True
    ):
        rate, lines = steady_rate(name)
        frames = min(found.mhz, most) * 1e6 * rate / (size[0] * size[1])
        rams = f"{found.rams}" + f" and {found.single_port_rams} SPRAMs" * (part == "up5k")
        cost = found.cells, rams, found.multipliers, lines, f"{found.mhz:.0f}"
        speed = f"{rate:.3f}", against(frames, target)
        rows.append((f"`{name}`", part.upper(), "{}x{}".format(*size), *cost, *speed))
    return table((*_HEADINGS, "Pixels a clock", "Frames/s"), rows)
