"""An OV7670 at its pins. Times are in seconds."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from ..simulator import Columns
from .bus import Bus
from .video import DEFAULTS, Mode

Damage = Callable[[list[np.ndarray]], list[np.ndarray]]

_CLKRC, _COM7, _READ_ONLY = 0x11, 0x12, (0x0A, 0x0B, 0x1C, 0x1D)
_WAKING = 1e-3  # after any reset


class Ov7670:
    """A camera that shows `pictures` (RGB, all of one size) in turn, for ever. `Rig` runs it.

    It needs XCLK, and RESET and PWDN inactive; and it sends noise until it is set up. `violations`
    lists the data sheet's rules that were broken; give it the design's `speedup`. PCLK is XCLK as
    the registers scale it, times `drift`, so that it meets the design's clock at every phase.
    A new mode or a write to CLKRC starts the first picture again, the share `start` into its frame.
    `swap_bytes`, `invert_vsync` and `invert_href` make a module that differs from the data sheet.

    Between runs, change `pictures`; set `stopped` to freeze PCLK; `unplug` and `plug` it; or add to
    `damage` a function for each coming frame, which edits the list of its lines' bytes.
    """

    def __init__(
        self,
        pictures: Sequence[np.ndarray],
        *,
        speedup: float = 1,
        start: float = 0,
        drift: float = 0.9973,
        swap_bytes: bool = False,
        invert_vsync: bool = False,
        invert_href: bool = False,
    ) -> None:
        self.pictures, self.stopped, self.present = list(pictures), False, True
        self.damage: deque[Damage] = deque()
        self.violations: list[str] = []
        self.xclk_hz = 0.0
        self.restarts = 0  # of the video
        self._waking, self._start, self._drift = _WAKING / speedup, start, drift
        self._quirks = swap_bytes, invert_vsync, invert_href
        self._bus = Bus(lambda at: self.registers.get(at, 0), self._write, self._complain)
        self._time, self._is_held, self._is_down, self._awake_at = 0.0, False, False, -inf
        self._coming: Columns = {}
        self._reset()

    def unplug(self) -> None:
        """It loses its power, and with that its settings."""
        self.present = False
        self._reset()

    def plug(self) -> None:
        self.present = True

    @property
    def pulls_siod_low(self) -> bool:
        return self._bus.pulls_low

    @property
    def pclk_hz(self) -> float:
        """0 while PCLK stands still."""
        runs = self._is_on and not (self.stopped or self.mode.is_asleep)
        return self.xclk_hz * self.mode.clock_ratio * self._drift if runs else 0

    def sees(self, time: float, *, reset_n: int, pwdn: int, sioc: int, siod_low: int) -> None:
        """The levels that the design gives its control pins, from `time` on."""
        self._time, was_on = time, self._is_on
        if not reset_n and not self._is_held:
            self._reset()
        if reset_n and self._is_held:
            self._awake_at = time + self._waking
        self._is_held, self._is_down = not reset_n, bool(pwdn)
        self.restarts += was_on != self._is_on
        self._bus.sees(time, sioc, 1 - siod_low)
        if self._bus.is_busy and time < self._awake_at:
            self._complain("SCCB is used too soon after a reset")
        if not self._is_on or time < self._awake_at:
            self._bus.release()

    def sees_xclk(self, levels: np.ndarray, sample_hz: float) -> None:
        """A stretch of XCLK, long enough for some periods."""
        rises = np.flatnonzero(levels[1:] > levels[:-1])
        self.xclk_hz = 0
        if len(rises) > 1:
            hz = sample_hz / np.median(np.diff(rises))
            duty = np.median(np.add.reduceat(levels, rises, dtype=int)[:-1]) * hz / sample_hz
            if 10e6 <= hz <= 48e6 and 0.45 <= duty <= 0.55:
                self.xclk_hz = float(hz)
            else:
                self._complain(f"XCLK is {hz / 1e6:.1f} MHz and high for {duty:.0%}")

    def video(self, edges: int) -> Columns:
        """VSYNC, HREF and the data at the next `edges` rising edges of PCLK."""
        while len(self._coming["data"]) < edges:
            frame = self._next_frame()
            self._coming = {k: np.concatenate([self._coming[k], frame[k]]) for k in frame}
        now = {name: column[:edges] for name, column in self._coming.items()}
        self._coming = {name: column[edges:] for name, column in self._coming.items()}
        return now

    @property
    def _is_on(self) -> bool:
        return self.present and self.xclk_hz > 0 and not (self._is_held or self._is_down)

    def _next_frame(self) -> Columns:
        picture = self.pictures[self._frames % len(self.pictures)]
        swap_bytes, invert_vsync, invert_href = self._quirks
        mode = replace(
            self.mode,
            swaps_bytes=self.mode.swaps_bytes ^ swap_bytes,
            vsync_low=self.mode.vsync_low ^ invert_vsync,
            href_low=self.mode.href_low ^ invert_href,
        )
        lines = mode.lines(picture)
        if self.damage and mode.format:
            lines = self.damage.popleft()(lines)
        frame = mode.frame(lines, (picture.shape[1], picture.shape[0]))
        skipped = 0 if self._frames else int(self._start * len(frame["data"]))
        self._frames += 1
        return {name: column[skipped:] for name, column in frame.items()}

    def _write(self, register: int, value: int) -> None:
        if register == _COM7 and value & 0x80:
            self._reset()
            self._awake_at = self._time + self._waking
        elif register not in _READ_ONLY:
            self.registers[register] = value
            if register == _CLKRC or Mode.of(self.registers) != self.mode:
                self._restart()

    def _reset(self) -> None:
        self.registers = dict(DEFAULTS)
        self._bus.release()
        self._restart()

    def _restart(self) -> None:
        self.mode = Mode.of(self.registers)
        self.restarts += 1
        self._frames = 0
        self._coming = {name: np.empty(0, np.uint8) for name in ("vsync", "href", "data")}

    def _complain(self, what: str) -> None:
        if self.present and not self._is_held:
            self.violations.append(f"at {self._time * 1e3:.3f} ms, {what}")
