"""Resets the camera, checks its identity, sets it up, and starts again if it fails."""

from math import ceil, log2
from typing import Any

from amaranth import Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.ram import Ram
from . import registers
from .options import CameraOptions
from .sccb import Sccb

_QUARTER_S = 2.5e-6  # of a bit, at 100 kHz
_LEAST_QUARTER_S = 0.7e-6  # within the data sheet's 400 kHz
_PAUSE_S = 1e-3  # after every step: a camera can lock up if writes come closer
_WAKING_S = 8e-3  # after a reset; the data sheet asks for 1 ms, and drivers wait longer

# A step's flags. One with none of the first three is a wait.
_FLAGS = data.StructLayout({"sends": 1, "resets": 1, "awaits": 1, "reads": 1, "two_bytes": 1})
_BYTES = data.StructLayout({"first": 8, "second": 8})
Step = dict[str, int]


def _write(register: int, value: int) -> list[Step]:
    return [{"sends": 1, "two_bytes": 1, "first": register, "second": value}]


def _expect(register: int, value: int) -> list[Step]:
    return [{"sends": 1, "first": register}, {"sends": 1, "reads": 1, "first": value}]


class Supervisor(wiring.Component):
    """Drives the camera's `reset_n`, and SCCB on `sioc`, `siod_low` and `siod`.

    `identified` is high from a right answer to the identity check until any wrong answer.
    `configured` rises when the set-up has been read back, and `streaming` at the next pulse on
    `frame_starts`. One register is read again after each frame's start. If it has changed, or no
    frame starts for `silence_s` (or up to twice that), both fall and everything is done again.
    `speedup` divides the waits, and takes the bus from 100 kHz to nearly 400.
    """

    frame_starts: In(1)
    identified: Out(1)
    configured: Out(1)
    streaming: Out(1)
    reset_n: Out(1)
    sioc: Out(1, init=1)
    siod_low: Out(1)
    siod: In(1, init=1)

    def __init__(
        self, options: CameraOptions, clock_hz: float, silence_s: float, speedup: float = 1
    ) -> None:
        self._tick_clocks = ceil(clock_hz * max(_QUARTER_S / speedup, _LEAST_QUARTER_S))
        self._pause, self._waking, self._silence = (
            max(1, ceil(log2(seconds * clock_hz / self._tick_clocks + 1)))  # the timer's bit
            for seconds in (_PAUSE_S / speedup, _WAKING_S / speedup, silence_s)
        )
        self._steps: list[Step] = [{"resets": 1}, {}]
        for register in registers.IDENTITY.items():
            self._steps += _expect(*register)
        self._identified_at = len(self._steps)
        self._steps += [*_write(*registers.RESET), {}]  # for a module whose reset is not wired
        for register in registers.settings(options):
            self._steps += _write(*register)
        self._loop_at = len(self._steps)
        self._steps += [*_expect(*registers.AUTOMATIC), {"awaits": 1}]
        super().__init__()

    def _rom(self, layout: data.StructLayout) -> Ram:
        words = [{name: step.get(name, 0) for name in layout.members} for step in self._steps]
        return Ram(layout, len(words), words, writable=False)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.bus = bus = Sccb(registers.ADDRESS)
        # Apart from the flags, the bytes are as wide as one of an iCE40's block RAMs.
        m.submodules.flags = flags = self._rom(_FLAGS)
        m.submodules.sent = sent = self._rom(_BYTES)
        at, step = flags.r_addr, flags.r_data
        m.d.comb += [self.sioc.eq(bus.sioc), self.siod_low.eq(bus.siod_low), bus.siod.eq(self.siod)]
        m.d.comb += [sent.r_addr.eq(at), bus.reads.eq(step.reads), bus.two_bytes.eq(step.two_bytes)]
        m.d.comb += [bus.first.eq(sent.r_data.first), bus.second.eq(sent.r_data.second)]

        divider = Signal(signed(self._tick_clocks.bit_length() + 1))
        m.d.sync += divider.eq(Mux(divider[-1], self._tick_clocks - 2, divider - 1))
        m.d.comb += bus.tick.eq(divider[-1])
        timer = Signal(max(self._waking, self._silence) + 1)
        m.d.sync += timer.eq(timer + bus.tick)
        m.d.sync += bus.start.eq(0)
        with m.If(at == self._identified_at):
            m.d.sync += self.identified.eq(1)

        with m.FSM():
            with m.State("fetch"), m.If(bus.tick):  # which is later than the ROM's latency
                m.next = "begin"
            with m.State("begin"), m.If(bus.tick):
                m.d.sync += [bus.start.eq(step.sends), self.reset_n.eq(~step.resets), timer.eq(0)]
                with m.If(step.sends):
                    m.next = "send"
                with m.Elif(step.awaits):
                    m.d.sync += self.configured.eq(1)
                    m.next = "await"
                with m.Else():
                    m.next = "pause"
            with m.State("send"), m.If(~bus.start & ~bus.busy):
                m.d.sync += timer.eq(0)
                with m.If(bus.differs):
                    m.d.sync += self.identified.eq(0)
                    m.next = "fail"
                with m.Else():
                    m.next = "pause"
            with m.State("pause"):
                is_short = step.sends | step.resets
                with m.If(Mux(is_short, timer[self._pause], timer[self._waking])):
                    m.next = "advance"
            with m.State("advance"):
                m.d.sync += at.eq(at + 1)
                m.next = "fetch"
            with m.State("await"):
                with m.If(self.frame_starts):
                    m.d.sync += [self.streaming.eq(1), at.eq(self._loop_at)]
                    m.next = "fetch"
                with m.Elif(timer[self._silence]):
                    m.next = "fail"
            with m.State("fail"):
                m.d.sync += [self.configured.eq(0), self.streaming.eq(0), at.eq(0)]
                m.next = "fetch"
        return m
