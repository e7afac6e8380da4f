"""Holds the record stream of `bbox` or `regions` against golden."""

from collections import Counter

import numpy as np

from ..golden.stages.region import Region, TrackedColourRegion
from .scoreboard import Mismatch
from .simulator import Columns
from .traffic import Traffic

Record = tuple[int, ...]  # the first fields of a Region, as many as the circuit gives


class RecordCheck:
    """A frame's records may come in any order. One may be missing only if the sink has stalled, and
    if the circuit counts it. `frames` has the records that came, for each frame that is closed.
    """

    def __init__(self, traffic: Traffic) -> None:
        self._golden = [each["regions"] for each in traffic.golden]
        self._largest = traffic.golden[-1].get("largest", [])
        self.frames: list[list[Record]] = []
        self.mismatches = self.dropped = 0
        self.first_mismatch: Mismatch | None = None
        self._open: list[Record] = []
        self._before: Columns = {}
        self._has_stalled = False
        self._cycle = 0

    @property
    def is_waiting(self) -> bool:
        return len(self.frames) < len(self._golden)

    def check(self, seen: Columns, cycle: int) -> None:
        """Check some more clocks, of which the first is `cycle`."""
        ports = {port: column for port, column in seen.items() if port.startswith("r_")}
        if "r_ready" in ports:
            self._check_stalls(ports, cycle)
        fields = [f"r_{name}" for name in TrackedColourRegion._fields if f"r_{name}" in ports]
        clocks = np.flatnonzero(ports["r_valid"] & ports.get("r_ready", 1))
        records = zip(*(ports[port][clocks].tolist() for port in fields), strict=True)
        for at, record in zip(clocks.tolist(), records, strict=True):
            self._cycle = cycle + at
            if not self.is_waiting:
                self._fault("r_valid", 0, 1, "after the last frame")
                continue
            if record[0] <= record[2] or not ports["r_last"][at]:
                self._open.append(record)
            if ports["r_last"][at]:
                counts = (int(ports[p][at]) if p in ports else 0 for p in ("r_dropped", "r_missed"))
                self._close(fields, *counts)
        self._cycle = cycle + len(ports["r_valid"])

    def finish(self) -> None:
        if self.is_waiting:
            self._fault("r_last", 1, 0, f"the end of frame {len(self.frames)}")

    def check_snapshot(self, found: list[Region], fields: list[str]) -> None:
        """The registers must list the last frame's largest regions, in order."""
        if len(found) != len(self._largest):
            self._fault("COUNT", len(self._largest), len(found), "the registers")
        for rank, (meant, record) in enumerate(zip(self._largest, found, strict=False)):
            if meant != record:
                self._wrong(fields, record, [meant], f"the registers' place {rank}")

    def _check_stalls(self, ports: Columns, cycle: int) -> None:
        """A record that is not taken must stay as it is."""
        both = {k: np.concatenate([self._before.get(k, v[:0]), v]) for k, v in ports.items()}
        self._before = {port: column[-1:] for port, column in ports.items()}
        stalled = both["r_valid"] > both.pop("r_ready")
        self._has_stalled |= bool(stalled.any())
        for port, column in both.items():
            for at in np.flatnonzero(stalled[:-1] & (column[:-1] != column[1:]))[:1].tolist():
                self._cycle = cycle + at + 1 + len(ports[port]) - len(column)
                self._fault(port, int(column[at]), int(column[at + 1]), "a stalled record")

    def _close(self, fields: list[str], dropped: int, missed: int) -> None:
        frame = len(self.frames) + missed
        covered = self._golden[len(self.frames) : frame + 1]
        expected = Counter(region[: len(fields)] for each in covered for region in each)
        found = Counter(self._open)
        absent, place = list((expected - found).elements()), f"frame {frame}"
        if wrong := list((found - expected).elements()):
            self._wrong(fields, wrong[0], absent, place)
        elif missed and (not self._has_stalled or len(covered) <= missed):
            self._fault("r_missed", 0, missed, place)
        elif absent and not (dropped and self._has_stalled):
            self._fault("r_valid", 1, 0, f"region {absent[0]} of {place}")
        elif dropped != len(absent):
            self._fault("r_dropped", len(absent), dropped, place)
        self.dropped += dropped
        self.frames += [*([] for _ in covered[1:]), self._open]
        self._open = []

    def _wrong(self, fields: list[str], record: Record, absent: list[Record], place: str) -> None:
        """Name the field in which a record differs from the most similar of those that are due."""
        if not absent:
            self._fault("r_valid", 0, 1, f"region {record} of {place}")
            return
        meant = min(absent, key=lambda each: sum(a != b for a, b in zip(each, record, strict=True)))
        port, a, b = next(t for t in zip(fields, meant, record, strict=True) if t[1] != t[2])
        self._fault(port, a, b, f"region {meant} of {place}")

    def _fault(self, port: str, expected: int, actual: int, place: str) -> None:
        self.mismatches += 1
        fault = Mismatch(self._cycle, port, expected, actual, place)
        self.first_mismatch = self.first_mismatch or fault
