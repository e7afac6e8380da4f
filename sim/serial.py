"""A simulated circuit's UART pins, behind the interface of a serial port."""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Mapping
from typing import Protocol

import numpy as np

_BITS = 10  # start, eight of data, stop
_STEP_BYTES = 64  # how far the simulation runs between looks at the host


class UartCircuit(Protocol):
    def run(self, inputs: dict[str, np.ndarray], /) -> Mapping[str, np.ndarray]: ...


class SerialPort:
    """Drives `circuit`'s pin `rx` and listens to its `tx`, at 8N1, as `serial.Serial` would.

    Time is simulated: it passes in `advance` and while `read` waits; `seconds` tells how much has.
    Bytes take `latency` seconds each way, on top of their time on the line.
    """

    def __init__(
        self, circuit: UartCircuit, *, clocks_per_bit: float, baud: int, latency: float = 0
    ) -> None:
        self.timeout: float | None = 1
        self._circuit = circuit
        self._bit = clocks_per_bit
        self._clock_hz = clocks_per_bit * baud
        self._latency = latency * self._clock_hz
        self._now = 0  # all times are in clocks
        self._line_free = 0.0
        self._outgoing: deque[tuple[int, np.ndarray]] = deque()  # start time, and `rx` from then
        self._undecoded = np.ones(1, np.uint8)  # the latest of `tx`
        self._incoming = bytearray()
        self._arrivals: list[float] = []

    @property
    def seconds(self) -> float:
        return self._now / self._clock_hz

    @property
    def clocks(self) -> int:
        return self._now

    @property
    def in_waiting(self) -> int:
        return bisect_right(self._arrivals, self._now)

    def write(self, data: bytes) -> int:
        words = np.frombuffer(data, np.uint8).astype(np.uint16) << 1 | 1 << _BITS - 1
        bits = (words[:, None] >> np.arange(_BITS) & 1).astype(np.uint8).ravel()
        start = max(self._line_free, self._now + self._latency)
        self._line_free = start + bits.size * self._bit
        edges = np.ceil(start + np.arange(bits.size + 1) * self._bit).astype(np.int64)
        self._outgoing.append((int(edges[0]), np.repeat(bits, np.diff(edges))))
        return len(data)

    def read(self, size: int = 1) -> bytes:
        deadline = math.inf if self.timeout is None else self.seconds + self.timeout
        while self.in_waiting < size and self.seconds < deadline:
            self.advance(_STEP_BYTES)
        size = min(size, self.in_waiting)
        data = bytes(self._incoming[:size])
        del self._incoming[:size], self._arrivals[:size]
        return data

    def advance(self, size: int) -> None:
        """Run the circuit for as long as `size` bytes take."""
        rx = self._levels(round(size * _BITS * self._bit))
        self._now += rx.size
        self._decode(self._circuit.run({"rx": rx})["tx"])

    def _levels(self, clocks: int) -> np.ndarray:
        rx = np.ones(clocks, np.uint8)
        while self._outgoing and (at := self._outgoing[0][0] - self._now) < clocks:
            _, levels = self._outgoing.popleft()
            part, rest = levels[: clocks - at], levels[clocks - at :]
            rx[at : at + part.size] = part
            if rest.size:
                self._outgoing.appendleft((self._now + clocks, rest))
        return rx

    def _decode(self, tx: np.ndarray) -> None:
        """Sample each bit in its middle, and drop a byte that has no stop bit."""
        line = np.concatenate([self._undecoded, tx])
        middles = ((np.arange(1, _BITS) + 0.5) * self._bit).astype(int)
        stop = int(middles[-1])
        starts: list[int] = []
        keep = line.size - 1
        for edge in (np.flatnonzero(line[:-1] > line[1:]) + 1).tolist():
            if starts and edge <= starts[-1] + stop:
                continue
            if edge + stop >= line.size:
                keep = edge - 1
                break
            starts.append(edge)
        self._undecoded = line[keep:]

        times = np.array(starts, int)
        times = times[line[times + stop] == 1]
        samples = line[times[:, None] + middles[:-1]]
        self._incoming += np.packbits(samples, axis=1, bitorder="little").tobytes()
        self._arrivals += (times + stop + self._now - line.size + self._latency).tolist()
