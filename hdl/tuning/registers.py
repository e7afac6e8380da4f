"""A tunable circuit's registers, whose changes enter the pipeline with a frame's first pixel."""

from typing import Any

from amaranth import Cat, Module, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden.tuning import CONTROL, MOST_WORDS, TABLE_ENTRY, TABLE_START, WORD_BITS, Tuning
from ..bus import register_bus
from ..datapath import Setting
from ..flops import load_enable
from .table_loader import TableLoader

BUS = register_bus(MOST_WORDS)  # its `r_data` follows `address` by a clock
_LEAD = 2  # clocks from a frame's first pixel to the first load


class Registers(wiring.Component):
    """Words on `bus`, and `settings` for the datapath.

    After `frame_starts`, a wave runs along the pipeline beside that pixel, and each stage takes
    its own copy of what it needs. So no frame sees two values. `bus.ready` is low during the wave.
    Stages that come lines later read `threshold`, which has the frame's value from 3 clocks on.
    """

    bus: In(BUS)
    frame_starts: In(1)
    threshold: Out(8)

    def __init__(self, tuning: Tuning) -> None:
        super().__init__()
        self._registers = {
            each: Signal(Shape(each.bits, each.signed), init=each.value, name=each.name)
            for each in tuning.registers
        }
        self._wave = [Signal(init=1, name="load")]  # a reset sends a wave too
        self.settings = {
            each.name: Setting.of(signal, self._load_for, _LEAD + 1)
            for each, signal in self._registers.items()
        }
        self.loader = None
        if tuning.table:
            self.loader = TableLoader(sum(axis.bits for axis in tuning.table.axes))
            self.settings["bank"] = Setting.of(self.loader.bank, self._load_for, _LEAD + 1)

    def _load_for(self, time: int) -> Value:
        while len(self._wave) < time - _LEAD:
            self._wave.append(Signal(name=f"load_d{len(self._wave)}"))
        return self._wave[time - _LEAD - 1]

    def elaborate(self, platform: Any) -> Module:
        m, bus = Module(), self.bus
        hold = Signal()
        waiting = Signal()
        started = Signal()
        words = {CONTROL: hold} | {
            each.word + at: signal[at * WORD_BITS : (at + 1) * WORD_BITS]
            for each, signal in self._registers.items()
            for at in range(each.word_count)
        }
        writes = bus.valid & bus.ready & bus.write
        with m.If(writes & (bus.address != CONTROL)):
            m.d.sync += waiting.eq(1)
        if loader := self.loader:
            m.submodules.loader = loader
            m.d.comb += [
                loader.start.eq(writes & (bus.address == TABLE_START)),
                loader.write.eq(writes & (bus.address == TABLE_ENTRY)),
                loader.entry.eq(bus.w_data),
                loader.taken.eq(self._wave[0]),
            ]
        with m.Switch(bus.address):
            for address, word in words.items():
                with m.Case(address):
                    m.d.sync += bus.r_data.eq(Cat(hold, waiting) if address == CONTROL else word)
                    with m.If(writes):
                        m.d.sync += word.eq(bus.w_data)
            with m.Default():
                m.d.sync += bus.r_data.eq(0)

        if setting := self.settings.get("threshold"):
            m.d.sync += load_enable(self._wave[0], self.threshold, setting.meaning)
        launch = started & waiting & ~hold
        m.d.sync += [started.eq(self.frame_starts), Cat(self._wave).eq(Cat(launch, self._wave))]
        with m.If(self._wave[-1]):
            m.d.sync += bus.ready.eq(1)
        with m.If(launch):
            m.d.sync += [bus.ready.eq(0), waiting.eq(0)]
        return m
