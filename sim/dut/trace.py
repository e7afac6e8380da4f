"""A capture as a waveform."""

from pathlib import Path

import numpy as np

from ...golden.stages import Planes
from ..waveform import MOST_CLOCKS, Waveform
from .capture import Capture


def save_trace(path: Path, capture: Capture, expected: Planes, fault: int | None) -> None:
    """Ports go by their roles, and lanes after the first add their number."""
    seen, golden, widths = {}, {}, {}
    for role, lanes in capture.mapping.roles.items():
        for lane, bits in enumerate(lanes) if role != "clk" else ():
            name = role + "_n" * bits.inverted + f"_{lane}" * bool(lane)
            seen[name], widths[name] = capture.column(role, lane), bits.width
    for field, frames in expected.items():
        column = golden[f"o_{field}"] = np.zeros(capture.clocks, np.uint32)
        column[capture.left] = capture.in_beats(frames)[: len(capture.left)]
        column *= 2 ** widths["o_skin"] - 1 if field == "skin" else 1
    waveform = Waveform(widths)
    for start in range(0, capture.clocks, MOST_CLOCKS):
        pieces = ({k: v[start : start + MOST_CLOCKS] for k, v in c.items()} for c in (seen, golden))
        waveform.add(start, next(pieces), next(pieces), fault)
    waveform.save(path, fault)
