"""Live video: a source with real blanking, and the check of every clock that comes out."""

import numpy as np

from ..hdl import Chain
from ..hdl.timing import Scan, Timing
from .scoreboard import Delay, Scoreboard
from .simulator import Columns
from .traffic import Traffic

_BITS = {"de": 1, "hsync": 2, "vsync": 4}
_PORCH = 4  # beats


def least_timing(chain: Chain, width: int, height: int) -> Timing:
    """A mode for frames of this size, with little more blanking than the chain needs."""
    blanking, lanes = chain.blanking, chain.options.lanes
    total = -(-width // lanes) + max(3 * _PORCH, blanking.idle_after_line(width) if blanking else 0)
    lines = 4
    if blanking:
        lines = max(lines, -(-blanking.frame_gap(width) // total))
    porch = _PORCH * lanes
    horizontal = Scan(width, porch, porch, total * lanes - width - 2 * porch)
    return Timing(f"{width}x{height}", horizontal, Scan(height, 1, 2, lines - 3))


class Raster:
    """One mode's DE and syncs, by line, and their delay through a chain.

    A line is given by its number in the frame. -1 is a further line of the back porch.
    """

    def __init__(self, timing: Timing, chain: Chain) -> None:
        self.timing, self._chain = timing, chain
        self.beats = timing.horizontal.in_beats(chain.options.lanes)
        self.lines_late = chain.blanking.lines_late(timing.size[0]) if chain.blanking else 0
        self.delay = Delay(self.lines_late * self.beats.total + chain.latency)
        self.has_locked = False  # the circuit has been sent all that it needs to follow it

    def frame(self) -> np.ndarray:
        return np.arange(self.timing.vertical.total)

    def blanking(self) -> np.ndarray:
        return self.frame()[self.timing.vertical.active :]

    def tail(self) -> np.ndarray:
        """What a last frame's blanking lacks, for all of that frame to come out."""
        blanking = self._chain.blanking
        clocks = self._chain.latency + (blanking.timed_gap(self.timing.size[0]) if blanking else 0)
        lines = self.lines_late + -(-clocks // self.beats.total)
        return np.full(max(0, lines - self.timing.vertical.blanking), -1)

    def clocks(self, lines: np.ndarray) -> np.ndarray:
        return raster_clocks(self.timing, self._chain.options.lanes, lines)


def raster_clocks(timing: Timing, lanes: int, lines: np.ndarray) -> np.ndarray:
    """For each clock of these lines, DE and the syncs as the bits of a byte."""
    across, down = timing.horizontal.in_beats(lanes), timing.vertical
    x, y = np.arange(across.total), lines[:, None]
    sync_x, sync_y = across.active + across.front_porch, down.active + down.front_porch
    is_de = (x < across.active).view(np.uint8) * (y >= 0) * (y < down.active)
    is_hsync = ((sync_x <= x) & (x < sync_x + across.sync)).view(np.uint8)
    now, then = ((sync_y <= each) & (each < sync_y + down.sync) for each in (y, y + 1))
    is_vsync = np.where(x < sync_x, now, then & (y >= 0)).view(np.uint8)
    return (is_de | (is_hsync << 1 | is_vsync << 2) ^ 6 * timing.active_low).ravel()


def pins_of(clocks: np.ndarray, side: str) -> Columns:
    return {f"{side}_{name}": (clocks & bit > 0).view(np.uint8) for name, bit in _BITS.items()}


class VideoScoreboard(Scoreboard):
    """Sends frames on a `raster`, and predicts DE, both syncs and the pixels at every clock.

    A new raster starts with its blanking and `lead_in` frames of one colour, less the first
    `skipped` clocks. Nothing is checked until the first of the traffic's own pixels is due.
    """

    valid_port = "o_de"
    zero_between = True

    def __init__(
        self, traffic: Traffic, raster: Raster, cycle: int, lead_in: int = 0, skipped: int = 0
    ) -> None:
        super().__init__(traffic, 1, None, cycle)
        self._raster, self._at = raster, skipped
        frame, period = raster.frame(), raster.beats.total
        before = [] if raster.has_locked else [raster.blanking(), *[frame] * lead_in]
        self._lines = np.concatenate([*before, *[frame] * len(traffic.frames), raster.tail()])
        self._first = period * sum(map(len, before))
        self._end = period * len(self._lines)
        late = 0 if raster.has_locked else self._first + raster.delay.clocks - skipped
        self.checks_from = cycle + late
        raster.has_locked = True
        traffic.drop_marks()

    @property
    def clocks_left(self) -> int:
        return self._end - self._at

    def pins(self, count: int) -> Columns:
        """The next clocks' inputs. Outside DE the pixels are inverted, and must not show."""
        period, start = self._raster.beats.total, self._at
        line, x = divmod(start, period)
        lines = self._lines[line : -(-(start + count) // period)]
        clocks = self._raster.clocks(lines)[x : x + count]
        pins, self._at = pins_of(clocks, "i"), start + count
        clocks[: max(0, self._first - start)] &= ~np.uint8(_BITS["de"])
        self._clocks, self._came = clocks, clocks & _BITS["de"]
        beat = self.sent + self._came.cumsum(dtype=np.intp) - self._came
        for port, column in self.traffic.beats.items():
            taken = column.take(beat, mode="clip")
            pins[port] = np.where(self._came, taken, taken ^ self.traffic.ones[port])
        return pins

    def _accepted(self, seen: Columns) -> np.ndarray:
        return self._came

    def _timing(self, seen: Columns, came: np.ndarray) -> tuple[np.ndarray, Columns]:
        expected = pins_of(self._raster.delay(self._clocks).view(np.uint8), "o")
        if "o_overrun" in seen:
            expected["o_overrun"] = np.zeros_like(came)
        return expected["o_de"], expected
