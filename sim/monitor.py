"""A DVI receiver. It is told nothing about the circuit: it finds words and timing in the bits."""

from dataclasses import dataclass

import numpy as np

from ..support.errors import SkingateError

# As the specification prints them, first bit first, in the order of C1 and C0.
_CONTROLS = ("0010101011", "1101010100", "0010101010", "1101010101")
_LOCK = 12  # control words in a row that show where words begin


class NoSignal(SkingateError):
    """The lanes break the rules of DVI, or hold no whole frame."""


@dataclass(frozen=True)
class MeasuredScan:
    """A mode along one axis, in pixels or in lines."""

    active: int
    front: int
    sync: int
    back: int
    negative: bool


@dataclass(frozen=True, eq=False)
class DviFrame:
    rgb: np.ndarray
    horizontal: MeasuredScan
    vertical: MeasuredScan


def decode_words(bits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For rows of ten bits in the order sent: each one's byte, and its control value or -1."""
    plain = bits[:, :8] ^ bits[:, 9:]
    plain[:, 1:] = plain[:, 1:] ^ plain[:, :-1] ^ 1 ^ bits[:, 8:9]
    controls, numbers = np.full(1024, -1, np.int8), bits @ (1 << np.arange(9, -1, -1))
    controls[[int(word, 2) for word in _CONTROLS]] = range(4)
    return np.packbits(plain, axis=1, bitorder="little")[:, 0], controls[numbers]


def first_frame(bits: np.ndarray) -> DviFrame:
    """The first whole frame in `bits`, whose four columns are blue, green, red and the clock.

    It needs the blanking on both sides, from one VSYNC pulse to the next.
    """
    *lanes, clock = bits.T
    if (clock[5:] == clock[:-5]).any() or np.count_nonzero(np.diff(clock[:11])) != 2:
        raise NoSignal("the clock lane is not a square wave of ten bits")
    starts = {_word_start(lane) for lane in lanes}
    if len(starts) > 1:
        raise NoSignal("the lanes' words do not begin together")
    start, count = starts.pop(), len(bits) // 10 - 1
    words = [lane[start:][: 10 * count].reshape(-1, 10) for lane in lanes]
    (_, syncs), *others = decoded = [decode_words(each) for each in words]
    active = syncs < 0
    if any((controls != np.where(active, -1, 0)).any() for _, controls in others):
        raise NoSignal("green and red do not blank together with blue")

    # A sync holds its level through the active pixels, and that level is its idle one.
    if not len(held := np.flatnonzero(~active[:-1] & active[1:])):
        raise NoSignal("there are no active pixels")
    idle = syncs[held[0]]
    hsync, vsync = (~active & ((syncs ^ idle) & bit > 0) for bit in (1, 2))
    pulses = _rises(vsync)
    if len(pulses) < 2:
        raise NoSignal("there is no whole frame")
    frame = slice(*pulses[:2])
    periods = np.unique(np.diff(_rises(hsync)))
    if len(periods) != 1 or (frame.stop - frame.start) % periods[0]:
        raise NoSignal("the lines differ in length")

    def grid(values: np.ndarray) -> np.ndarray:
        return values[frame].reshape(-1, periods[0])

    shown = grid(active)
    rows, columns = shown.max(1), shown.max(0)
    if (shown != rows[:, None] & columns).any():
        raise NoSignal("the active pixels are no rectangle")
    for lane in words:
        _check_balance(grid(2 * lane.sum(1, dtype=np.int16) - 10)[rows][:, columns])
    return DviFrame(
        np.dstack([grid(levels)[rows][:, columns] for levels, _ in decoded[::-1]]),
        _axis(columns, grid(hsync)[0], bool(idle & 1)),
        _axis(rows, grid(vsync)[:, 0], bool(idle & 2)),
    )


def _word_start(lane: np.ndarray) -> int:
    text = (lane[:20_000] + ord("0")).astype(np.uint8).tobytes()
    for word in _CONTROLS:
        if (at := text.find(word.encode() * _LOCK)) >= 0:
            return at % 10
    raise NoSignal("a lane has no blanking to find its words by")


def _rises(flags: np.ndarray) -> np.ndarray:
    return np.flatnonzero(~flags[:-1] & flags[1:]) + 1


def _axis(active: np.ndarray, sync: np.ndarray, negative: bool) -> MeasuredScan:
    """Both flags begin at the sync's leading edge."""
    if not sync[0] or sync[-1]:
        raise NoSignal("VSYNC does not change with the leading edge of HSYNC")
    first, *_, last = np.flatnonzero(active).tolist()
    width = int(sync.sum())
    return MeasuredScan(last + 1 - first, len(active) - 1 - last, width, first - width, negative)


def _check_balance(excess: np.ndarray) -> None:
    if np.abs(excess.cumsum(1)).max() > 10:
        raise NoSignal("a lane drifts from its balance of ones and zeros")
