"""Holds a circuit's outputs against golden's values and against its promised timing."""

from dataclasses import dataclass

import numpy as np

from ..hdl import Edge
from .simulator import Columns
from .traffic import Traffic


@dataclass(frozen=True)
class Mismatch:
    cycle: int
    port: str
    expected: int
    actual: int
    pixel: str

    def __str__(self) -> str:
        values = f"expected {self.expected}, actual {self.actual}"
        return f"cycle {self.cycle}, {self.pixel}: {self.port} {values}"


class Delay:
    """A column that comes in pieces, some clocks later."""

    def __init__(self, clocks: int) -> None:
        self.clocks, self._tail = clocks, np.zeros(clocks, np.int8)

    def __call__(self, piece: np.ndarray) -> np.ndarray:
        joined = np.concatenate([self._tail, piece.view(np.int8)])
        self._tail = joined[len(piece) :]
        return joined[: len(piece)]


class Scoreboard:
    """Checks one run of traffic through a circuit that starts empty, at clock `cycle`.

    With no `edge`, a beat must leave exactly `latency` clocks after it came. With one, the
    circuit must keep the timing that `Edge` states. `mismatches` counts clocks with any fault.
    """

    valid_port = "o_valid"
    zero_between = False  # the outputs must be zero where there is no beat
    checks_from = 0

    def __init__(self, traffic: Traffic, latency: int, edge: Edge | None, cycle: int) -> None:
        self.traffic, self._edge, self.cycle = traffic, edge, cycle
        self.sent = self.received = self.mismatches = 0
        self.first_mismatch: Mismatch | None = None
        self.actual = {name: np.zeros_like(traffic.expects[f"o_{name}"]) for name in traffic.fields}
        self._through, self._noticed = Delay(latency), Delay(2)
        self._counted = Delay(edge.ready_latency if edge else 0)
        self._released = Delay(latency - 1)
        self._arrived = self._inside = 0

    def check(self, seen: Columns) -> Columns:
        """Check some more clocks, given every handshake and output. Returns what was expected."""
        came = self._accepted(seen)
        leaving, expected = self._timing(seen, came)
        beat = leaving.cumsum(dtype=np.intp)
        beat -= leaving
        beat += self.received

        wrong = {port: column != seen[port] for port, column in expected.items()}
        offered = expected[self.valid_port].view(bool)
        for port, column in self.traffic.expects.items():
            expected[port] = column.take(beat, mode="clip")
            if port in self.traffic.cares:
                expected[port] |= seen[port] & ~self.traffic.cares[port].take(beat, mode="clip")
            if self.zero_between:
                expected[port] *= offered
            wrong[port] = (expected[port] != seen[port]) & (offered | self.zero_between)
        self._note(wrong, expected, seen, beat, came)

        for name, column in self.actual.items():
            room = column[self.received :]
            taken = seen[f"o_{name}"][leaving.view(bool)][: len(room)]
            room[: len(taken)] = taken
        self.sent += int(np.count_nonzero(came))
        self.received += int(np.count_nonzero(leaving))
        self.cycle += len(came)
        return expected

    def give_up(self) -> None:
        """Note that the circuit has hung. Here, the clock at which it did is a mismatch already."""

    def _accepted(self, seen: Columns) -> np.ndarray:
        return seen["i_valid"] & seen.get("i_ready", 1)

    def _timing(self, seen: Columns, came: np.ndarray) -> tuple[np.ndarray, Columns]:
        """The clocks at which beats leave, and what is expected of the handshake."""
        arriving = self._arriving(came)
        if self._edge is None:
            return arriving.view(np.uint8), {"o_valid": arriving.view(np.uint8)}
        # Each prediction follows from the clocks before it, so the first fault is a true one.
        leaving = seen["o_valid"] & seen["o_ready"]
        inside = self._inside + self._noticed(self._counted(came) - leaving.view(np.int8)).cumsum()
        arrived = self._arrived + arriving.cumsum()
        self._inside, self._arrived = int(inside[-1]), int(arrived[-1])
        gone = self.received + leaving.cumsum(dtype=np.intp) - leaving
        return leaving, {"i_ready": inside < self._edge.window, "o_valid": arrived > gone}

    def _arriving(self, came: np.ndarray) -> np.ndarray:
        """The clocks at which beats reach the output. One that waits is just ahead of the next."""
        if self.traffic.waits is None:
            return self._through(came)
        waits = self.traffic.waits.take(self.sent + came.cumsum(dtype=np.intp) - came, mode="clip")
        second = came & ~waits
        return self._through(second) | self._released(second)

    def _note(
        self, wrong: Columns, expected: Columns, seen: Columns, beat: np.ndarray, came: np.ndarray
    ) -> None:
        faulty = np.flatnonzero(np.logical_or.reduce(list(wrong.values())))
        faulty = faulty[faulty >= self.checks_from - self.cycle]
        self.mismatches += len(faulty)
        if len(faulty) and not self.first_mismatch:
            at = int(faulty[0])
            port = next(port for port, column in wrong.items() if column[at])
            index = self.sent + np.count_nonzero(came[:at]) if port == "i_ready" else beat[at]
            values = int(expected[port][at]), int(seen[port][at])
            pixel = self.traffic.describe(int(index), port, values[0] ^ values[1])
            self.first_mismatch = Mismatch(self.cycle + at, port, *values, pixel)
