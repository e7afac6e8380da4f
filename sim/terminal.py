"""A simulated circuit's UART pins, behind a pseudo-terminal that any program can open."""

import os
import select
import threading
import time
from contextlib import suppress
from typing import Self

from ..support.errors import ToolError
from .serial import SerialPort, UartCircuit

_STEP_BYTES = 4096  # how far the circuit runs between looks at a silent host
_NAP_SECONDS = 0.002  # before each such step, so that a host can answer


class Terminal:
    """Runs `circuit` in a thread, with its `rx` and `tx` on the serial device `path`.

    The circuit runs on while the host is silent, as a board does. `cycles` and `seconds` count its
    clocks and the time that they took. The baud rate set on the device makes no difference.
    """

    def __init__(self, circuit: UartCircuit, *, clocks_per_bit: float) -> None:
        if not hasattr(os, "openpty"):
            raise ToolError("a simulated port needs pseudo-terminals, which this system lacks")
        import tty

        self._pins = SerialPort(circuit, clocks_per_bit=clocks_per_bit, baud=1)
        self._near, self._far = os.openpty()
        tty.setraw(self._far)  # or the terminal would echo the board's first words back to it
        os.set_blocking(self._near, False)
        self.path, self.seconds = os.ttyname(self._far), 0.0
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    @property
    def cycles(self) -> int:
        return self._pins.clocks

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()
        os.close(self._near)
        os.close(self._far)

    def _serve(self) -> None:
        unsent = bytearray()
        while not self._closing.is_set():
            heard, _, _ = select.select([self._near], [], [], _NAP_SECONDS)
            data = os.read(self._near, _STEP_BYTES) if heard else b""
            started = time.perf_counter()
            self._pins.write(data)
            self._pins.advance(len(data) or _STEP_BYTES)
            unsent += self._pins.read(self._pins.in_waiting)
            self.seconds += time.perf_counter() - started
            with suppress(BlockingIOError):  # the host is not reading just now
                del unsent[: os.write(self._near, unsent)]
