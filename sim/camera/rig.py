"""A design and a camera, pin to pin, each on its own clocks."""

from collections.abc import Iterable, Mapping
from math import ceil
from typing import Self

import numpy as np

from ...hdl import Design
from ..clocked import Clocked
from ..simulator import Columns
from .model import Ov7670

_PS = 1e12
_SLICE = 200_000_000  # ps: short enough for its columns to stay in the processor's cache
_XCLK_SAMPLES = 64
_CONTROLS = ("reset_n", "pwdn", "sioc", "siod_low")


class Rig:
    """Runs `design`, whose `camera_*` ports go to `camera`. Use it as a context manager.

    The component has a member `camera: Out(PINS)`, or another named by `prefix`. `clocks` gives
    the MHz of `sync` and of each domain named in `Design.of(..., domains=...)`. All of them rise
    at time 0, so that multiples stay in step as they do from a PLL. PCLK is the camera's own.

        design = Design.of(top, domains=["pixel"])
        with Rig(design, {"sync": 48, "pixel": 25.2}, Ov7670([photo], speedup=100)) as rig:
            rig.run(0.005, record=[])
            rig.camera.stopped = True
            out = rig.run(clocks=len(rx), pins={"rx": rx, "button": 1}, record={"red": "pixel"})
    """

    def __init__(
        self, design: Design, clocks: Mapping[str, float], camera: Ov7670, prefix: str = "camera"
    ) -> None:
        self.design, self.camera, self._prefix = design, camera, f"{prefix}_"
        self._clock_ports = {name: f"{name}_clk" for name in clocks} | {"sync": design.clock.name}
        self._periods = {self._clock_ports[name]: 1e6 / mhz for name, mhz in clocks.items()}
        self._sync, self._pclk, self._xclk = design.clock.name, f"{prefix}_pclk", f"{prefix}_xclk"
        watched = [self._prefix + name for name in _CONTROLS]
        self._circuit = Clocked(design, [*self._periods, self._pclk], watched)
        self._now = 0
        self._edges = dict.fromkeys(self._periods, 0)  # how many each clock has had
        self._next_pclk = 0.0
        self._siod_low = 0
        self._recent_xclk = np.empty(0, np.uint8)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._circuit.close()

    @property
    def seconds(self) -> float:
        """How long it has run."""
        return self._now / _PS

    def run(
        self,
        seconds: float = 0,
        *,
        clocks: int = 0,
        pins: Mapping[str, int | np.ndarray] | None = None,
        record: Mapping[str, str] | Iterable[str] | None = None,
    ) -> Columns:
        """Go on for `seconds`, or for so many `clocks` of `sync`.

        Each of `pins` is a level, or a column with a row for each clock of `sync`; an input keeps
        its last level. `record` names the outputs that are wanted, by default all. They come as
        they stand before each edge of `sync`, or of the domain that a mapping gives for each.
        """
        names = self.design.outputs if record is None else record
        domains = record if isinstance(record, Mapping) else dict.fromkeys(names, "sync")
        recorded = {name: self._clock_ports[domain] for name, domain in domains.items()}
        columns = {}
        for name, levels in (pins or {}).items():
            if np.ndim(levels):
                columns[name] = np.asarray(levels)
            else:
                self._circuit.hold(name, int(levels))
        first, period = self._edges[self._sync], self._periods[self._sync]
        end = round((first + (clocks or round(seconds * _PS / period))) * period)
        parts: list[Columns] = []
        while self._now < end or not parts:
            done = self._edges[self._sync] - first
            rest = {name: column[done:] for name, column in columns.items()}
            # The camera must soon learn of XCLK, which it is told about between slices.
            length = _SLICE if self._now else ceil(_XCLK_SAMPLES * period)
            parts.append(self._slice(min(end, self._now + length), rest, recorded))
        return {name: np.concatenate([part[name] for part in parts]) for name in recorded}

    def _slice(self, end: int, columns: Columns, recorded: dict[str, str]) -> Columns:
        """Run until `end`, or until the camera's video changes course."""
        times = {}
        for clock, period in self._periods.items():
            edges = np.arange(self._edges[clock], ceil(end / period) + 1)
            times[clock] = _before(end, edges * period)
        pclk_hz = self.camera.pclk_hz
        pclk_period = _PS / (pclk_hz or 1)
        count = ceil((end - self._now) / pclk_period) + 1 if pclk_hz else 0
        times[self._pclk] = _before(end, self._next_pclk + np.arange(count) * pclk_period)

        rows = len(times[self._sync])
        video = self.camera.video(len(times[self._pclk]))
        driven = {
            self._sync: {k: _held(each[:rows], rows) for k, each in columns.items() if len(each)},
            self._pclk: {self._prefix + name: column for name, column in video.items()},
        }
        self._drive_siod()
        wanted = recorded | {self._xclk: self._sync}
        outputs, stopped_at = self._circuit.play(times, driven, wanted, self._react)

        self._now = end if stopped_at is None else stopped_at + 1
        for clock in self._periods:
            self._edges[clock] += int(times[clock].searchsorted(self._now))
        self._next_pclk += int(times[self._pclk].searchsorted(self._now)) * pclk_period
        self._next_pclk = max(self._next_pclk, self._now)
        xclk = np.append(self._recent_xclk, outputs[self._xclk][-_XCLK_SAMPLES:])
        self._recent_xclk = xclk[-_XCLK_SAMPLES:]
        self.camera.sees_xclk(self._recent_xclk, _PS / self._periods[self._sync])
        return outputs

    def _react(self, time: int, levels: dict[str, int]) -> bool:
        restarts = self.camera.restarts
        controls = dict(zip(_CONTROLS, levels.values(), strict=True))
        self.camera.sees(time / _PS, **controls)
        self._siod_low = controls["siod_low"]
        self._drive_siod()
        return self.camera.restarts != restarts

    def _drive_siod(self) -> None:
        is_low = self._siod_low or self.camera.pulls_siod_low
        self._circuit.hold(f"{self._prefix}siod", not is_low)


def _before(end: int, times: np.ndarray) -> np.ndarray:
    whole = np.rint(times).astype(np.int64)
    return whole[: whole.searchsorted(end)]


def _held(column: np.ndarray, rows: int) -> np.ndarray:
    return np.pad(column, (0, rows - len(column)), mode="edge")
