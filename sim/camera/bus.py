"""The camera's end of SCCB, at its pins. Times are in seconds."""

from collections.abc import Callable
from math import inf

_WRITE, _READ = 0x42, 0x43
# The data sheet's least times.
_PERIOD, _LOW, _HIGH = 2.5e-6, 1.3e-6, 0.6e-6
_FREE, _AROUND_START, _DATA_SETUP = 1.3e-6, 0.6e-6, 0.1e-6


class Bus:
    """Follows the master through `sees`, and answers on `pulls_low`.

    It calls `read` and `write` for the registers, and `complain` with each rule that is broken.
    """

    def __init__(
        self,
        read: Callable[[int], int],
        write: Callable[[int, int], None],
        complain: Callable[[str], None],
    ) -> None:
        self._read, self._write, self._complain = read, write, complain
        self._sioc = self._siod = 1
        self._rose = self._fell = self._changed = self._started = self._stopped = -inf
        self._register = 0
        self.release()

    def release(self) -> None:
        """Forget any transmission that has begun."""
        self.pulls_low = False
        self._bits: list[int] | None = None

    @property
    def is_busy(self) -> bool:
        return self._bits is not None

    def sees(self, time: float, sioc: int, siod: int) -> None:
        """The levels that the master gives the lines, from `time` on."""
        clocks, changes = sioc != self._sioc, siod != self._siod
        self._sioc, self._siod = sioc, siod
        if clocks and changes:
            self._complain("SIOC and SIOD change together")
        if changes:
            if sioc:
                (self._stop if siod else self._start)(time)
            self._changed = time
        if clocks:
            (self._rise if sioc else self._fall)(time)

    def _at_least(self, taken: float, least: float, what: str) -> None:
        if taken < least:
            self._complain(f"{what} is {taken * 1e6:.2f} us, below {least * 1e6:g}")

    def _start(self, time: float) -> None:
        if self.is_busy:
            self._complain("SCCB has no repeated start")
        self._at_least(time - self._stopped, _FREE, "the bus's free time")
        self._at_least(time - self._rose, _AROUND_START, "a start's set-up time")
        self._started, self._bits = time, []

    def _stop(self, time: float) -> None:
        self._at_least(time - self._rose, _AROUND_START, "a stop's set-up time")
        bits, self._stopped = self._bits, time
        self.release()
        if bits is None:
            return
        if len(bits) not in (19, 28):  # the stop's own clock is among them
            self._complain(f"a transmission has {len(bits) - 1} bits")
            return
        address, *sent = (_byte(bits[at:]) for at in range(0, len(bits) - 1, 9))
        if address == _READ and not bits[17]:
            self._complain("a read's ninth bit is low")
        if address == _WRITE:
            self._register = sent[0]
            if len(sent) == 2:
                self._write(*sent)

    def _rise(self, time: float) -> None:
        self._at_least(time - self._fell, _LOW, "SIOC's low time")
        self._at_least(time - self._rose, _PERIOD, "SIOC's period")
        self._at_least(time - self._changed, _DATA_SETUP, "SIOD's set-up time")
        self._rose = time
        if self._bits is not None:
            self._bits.append(self._siod and not self.pulls_low)

    def _fall(self, time: float) -> None:
        self._at_least(time - self._rose, _HIGH, "SIOC's high time")
        self._at_least(time - self._started, _AROUND_START, "a start's hold time")
        self._fell, self.pulls_low = time, False
        if self._bits is None or len(self._bits) < 8:
            return
        address, (phase, place) = _byte(self._bits), divmod(len(self._bits), 9)
        if address == _READ and phase == 1:
            self.pulls_low = place < 8 and not self._read(self._register) >> 7 - place & 1
        else:
            self.pulls_low = place == 8 and address in (_WRITE, _READ)


def _byte(bits: list[int]) -> int:
    return sum(bit << 7 - at for at, bit in enumerate(bits[:8]))
