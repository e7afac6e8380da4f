"""Faults that show in a module's clocks, whatever its values."""

import numpy as np

from ..sim.dut.capture import Capture
from ..sim.dut.latency import delay_of
from ..sim.dut.mapping import MARKS, SYNCS
from ..sim.dut.stimulus import WARM_UP
from ..support.text import counted
from .result import Finding, Result

_LIKE = 0.6  # the correlation at which an output's delay is trusted


def mistimed(capture: Capture, is_per_pixel: bool) -> dict[str, np.ndarray]:
    """For each sync or mark that is ever wrong, the beats at or before which it is."""
    mapping, left, found = capture.mapping, capture.left, {}
    for name in (*MARKS, *SYNCS, *["de"] * ("o_valid" in mapping)):
        if not (len(left) and (role := f"o_{name}") in mapping and f"i_{name}" in mapping):
            continue
        column = capture.column(role)
        if name in MARKS:
            wrong = column[left] != capture.marks(name)[: len(left)]
        elif is_per_pixel and not np.ptp(capture.delays) and capture.delays[0] >= 0:
            given = column[WARM_UP + capture.delays[0] : left[-1] + 1]
            differs = given != capture.column(f"i_{name}")[WARM_UP:][: len(given)]
            differs ^= name != "de" and differs.mean() > 0.5  # either polarity will do
            wrong = np.zeros(len(left), bool)
            wrong[left.searchsorted(WARM_UP + capture.delays[0] + np.flatnonzero(differs))] = True
        elif name != "de":
            # Behind windows a sync may have any delay, but it belongs between lines or frames.
            edges = np.diff(
                np.diff(column, prepend=column[0]).astype(bool).cumsum()[left], prepend=-1
            )
            starts = (
                capture.marks("first") if name == "vsync" else np.roll(capture.marks("last"), 1)
            )
            wrong = (edges > 0) != starts[: len(left)]
        else:
            continue
        if wrong.any():
            found[role] = wrong
    return found


def timing_faults(capture: Capture, result: Result) -> list[Finding]:
    """Those that leave no sense in the values, so the first kind that is found is the only one."""
    return _hang(capture) or _out_of_step(capture, result) or _lines(capture, result)


def _hang(capture: Capture) -> list[Finding]:
    mapping, count = capture.mapping, capture.count
    if len(capture.came) < count and "i_ready" in mapping:
        text = f"{mapping.port('i_ready')} stays low after {counted(len(capture.came), 'beat')}"
    elif not len(capture.left) and mapping.valids:
        names = " together with ".join(map(mapping.port, mapping.valids))
        text = f"{names} is never high in {counted(capture.clocks, 'clock')}"
    else:
        return []
    return [Finding("hang", f"The module hangs: {text}. Check its reset, and the ports' roles.")]


def _out_of_step(capture: Capture, result: Result) -> list[Finding]:
    mapping = capture.mapping
    by_beat = {f"o_{name}": capture.in_beats(each) for name, each in result.expected.items()}
    by_beat |= {f"o_{name}": capture.marks(name) for name in MARKS if f"i_{name}" in mapping}
    # Behind a window, only the two signals that mark a pixel must agree.
    is_per_pixel = result.pipeline.is_per_pixel
    found = {
        role: delay_of(capture, role, each)
        for role, each in by_beat.items()
        if role in mapping and is_per_pixel
    }
    delays = {role: delay for role, (delay, likeness) in found.items() if likeness > _LIKE}
    for name in ("valid", "de", *SYNCS * is_per_pixel):
        sources = [f"i_{name}", *["i_valid", "i_de"] * (name not in SYNCS)]
        source = next((each for each in sources if each in mapping), None)
        if source and (role := f"o_{name}") in mapping:
            delays |= _copy_delay(capture, source, role)
    if len(set(delays.values())) < 2:
        return []
    told = (
        f"{', '.join(mapping.port(role) for role in delays if delays[role] == delay)} after "
        + counted(delay, "clock")
        for delay in sorted(set(delays.values()))
    )
    text = f"The outputs are out of step: {'; '.join(told)}. Valid, syncs and data need one delay."
    return [Finding("out-of-step", text)]


def _copy_delay(capture: Capture, source: str, role: str) -> dict[str, int]:
    """The output's delay, if it is its input and nothing else, so much later."""
    sent, given = (
        np.flatnonzero(np.diff(capture.column(r)[WARM_UP - 1 :])) for r in (source, role)
    )
    count = min(len(sent), len(given))
    if not count or len(given) > len(sent) or np.ptp(given[:count] - sent[:count]):
        return {}
    return {role: int(given[0] - sent[0])}


def _lines(capture: Capture, result: Result) -> list[Finding]:
    """In a raster, whatever is lost shows in the lines' lengths, or next to the blanking."""
    line, left = capture.line_beats, capture.left
    if len(capture.came) <= line or capture.came[line] - capture.came[0] == line:
        return _missing(capture)
    runs = np.diff(np.flatnonzero(np.diff(left) > 1))
    length = int(np.median(runs)) if len(runs) else line
    if line / 2 < length < 2 * line and length != line:
        told = f"Each line comes out with {counted(length, 'beat')}, and went in with {line:,}"
        if length * capture.mapping.lanes == capture.shape[2] - 2 * result.radius:
            return [Finding("borders", f"{told}: it leaves out the borders, which golden keeps.")]
        return [
            Finding(
                "gap", f"{told}: data is {'lost' if length < line else 'repeated'} after a gap."
            )
        ]
    wrong = result.wrong & ~result.undefined
    columns = np.flatnonzero(wrong.any((0, 1)))
    reach = (int(np.median(capture.delays)) + 1) * capture.mapping.lanes if len(left) else 0
    is_at_ends = (np.minimum(columns, capture.shape[2] - 1 - columns) < reach).all()
    if result.pipeline.is_per_pixel and wrong.sum() >= 8 and len(columns) < line / 2 and is_at_ends:
        text = "Data is lost after a gap: only the pixels next to the blanking are wrong."
        return [Finding("gap", text)]
    return _missing(capture)


def _missing(capture: Capture) -> list[Finding]:
    if len(capture.left) == capture.count:
        return []
    return [Finding("missing", f"Only {len(capture.left):,} of {capture.count:,} beats come out.")]
