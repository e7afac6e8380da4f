# amaranth: UnusedElaboratable=no
"""An 8N1 UART whose bit rate need not divide the clock."""

from itertools import count

from amaranth import Cat, Module, Signal
from amaranth.lib import cdc, stream, wiring
from amaranth.lib.wiring import In, Out

from ...support.errors import InputError

MIN_CLOCKS_PER_BIT = 4
_RATE_ERROR = 0.0025  # a UART tolerates about 4 % between its two ends


class BitClock(wiring.Component):
    """A fractional divider: `tick` is high for one clock in each `clocks_per_bit`, on average.

    The first tick comes half a bit after `hold` falls, which is where a receiver samples.
    """

    hold: In(1)
    tick: Out(1)

    def __init__(self, clocks_per_bit: float) -> None:
        if not clocks_per_bit >= MIN_CLOCKS_PER_BIT:
            raise InputError(
                f"the UART needs {MIN_CLOCKS_PER_BIT} clocks a bit, and has {clocks_per_bit:.3g}"
            )
        for self._width in count(2):  # the narrowest accumulator that is accurate enough
            self._step = round(2**self._width / clocks_per_bit)
            if abs(self._step * clocks_per_bit / 2**self._width - 1) <= _RATE_ERROR:
                break
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        phase = Signal(self._width)
        with m.If(self.hold):
            # Starting early makes up for the clocks that it takes to see an edge and to tick.
            early = min(2 ** (self._width - 1) + 2 * self._step, 2**self._width - 1)
            m.d.sync += Cat(phase, self.tick).eq(early)
        with m.Else():
            m.d.sync += Cat(phase, self.tick).eq(phase + self._step)
        return m


class UartRx(wiring.Component):
    """Bytes from the asynchronous pin `rx`.

    `o.valid` is high for one clock, in the middle of the stop bit. `o.payload` is steady for a bit
    before that. A byte without its stop bit is dropped.
    """

    rx: In(1, init=1)
    o: Out(stream.Signature(8, always_ready=True))

    def __init__(self, clocks_per_bit: float) -> None:
        self._clock = BitClock(clocks_per_bit)
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.clock = clock = self._clock
        line = Signal(init=1)
        m.submodules.synchronizer = cdc.FFSynchronizer(self.rx, line, init=1)

        # A marker bit shifts in ahead of the data, and comes out once there are eight bits.
        full = Signal()
        shifter = Cat(full, self.o.payload)
        m.d.sync += self.o.valid.eq(0)
        with m.FSM():
            with m.State("idle"):
                m.d.comb += clock.hold.eq(1)
                with m.If(~line):
                    m.next = "start"
            with m.State("start"), m.If(clock.tick):
                m.d.sync += shifter.eq(1 << 8)
                with m.If(line):  # only a glitch
                    m.next = "idle"
                with m.Else():
                    m.next = "data"
            with m.State("data"), m.If(clock.tick):
                with m.If(full):
                    m.d.sync += self.o.valid.eq(line)
                    m.next = "idle"
                with m.Else():
                    m.d.sync += shifter.eq(Cat(shifter[1:], line))
        return m


class UartTx(wiring.Component):
    """Bytes from `i` onto the pin `tx`, with no gap between them if `i` keeps up.

    `i.ready` is high for one clock at each moment when a start bit could begin.
    """

    i: In(stream.Signature(8))
    tx: Out(1, init=1)

    def __init__(self, clocks_per_bit: float) -> None:
        self._clock = BitClock(clocks_per_bit)
        super().__init__()

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.clock = clock = self._clock
        shifter = Signal(9)  # the data and the stop bit, with zeros shifted in behind
        empty = Signal()
        m.d.sync += empty.eq(shifter == 0)
        m.d.comb += self.i.ready.eq(clock.tick & empty)
        with m.If(clock.tick):
            with m.If(~empty):
                m.d.sync += Cat(self.tx, shifter).eq(shifter)
            with m.Elif(self.i.valid):
                m.d.sync += Cat(self.tx, shifter).eq(Cat(0, self.i.payload, 1))
        return m
