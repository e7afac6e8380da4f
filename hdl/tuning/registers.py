"""A tunable circuit's registers, whose changes enter the pipeline with a frame's first pixel."""

from typing import Any

from amaranth import Cat, Module, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...golden.tuning import CONTROL, MOST_WORDS, TABLE_ENTRY, TABLE_START, WORD_BITS, Tuning
from ..bus import read_word, register_bus
from ..datapath import Setting
from ..flops import delayed, equal, load_enable
from .table_loader import TableLoader

BUS = register_bus(MOST_WORDS)
_LEAD = 2  # clocks from a frame's first pixel to the first load


class Registers(wiring.Component):
    """Words on `bus`, and `settings` for the datapath.

    After `frame_starts`, a wave runs along the pipeline beside that pixel, and each stage takes
    its own copy of what it needs. So no frame sees two values. A write waits 2 clocks for its
    address to be decoded, and for any wave to end.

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
        words = {
            each.word + at: signal[at * WORD_BITS : (at + 1) * WORD_BITS]
            for each, signal in self._registers.items()
            for at in range(each.word_count)
        }
        m.d.comb += bus.r_data.eq(read_word(m, bus.address, {CONTROL: Cat(hold, waiting), **words}))
        writes, is_control = bus.valid & bus.ready, equal(m, bus.address, CONTROL, "is_control")
        launch, is_open = self.frame_starts & waiting & ~hold, Signal()
        is_offered = delayed(m, bus.valid & bus.write & ~bus.ready, 1, "is_offered", reset=True)
        m.d.sync += [
            load_enable(writes & is_control, hold, bus.w_data[0]),
            waiting.eq((waiting | writes & ~is_control) & ~launch),
            is_open.eq((is_open | self._wave[-1]) & ~launch),
            bus.ready.eq(is_offered & ~bus.ready & is_open & ~launch),
            Cat(self._wave).eq(Cat(delayed(m, launch, 1, "launch", reset=True), self._wave)),
        ]

        # Words are written a clock late, which the wave waits for.
        def is_written(address: int) -> Value:
            return delayed(
                m, writes & equal(m, bus.address, address, "is_chosen"), 1, "writes", reset=True
            )

        w_data = delayed(m, bus.w_data, 1, "w_data")
        for address, word in words.items():
            with m.If(is_written(address)):
                m.d.sync += word.eq(w_data)
        if loader := self.loader:
            m.submodules.loader = loader
            m.d.comb += [
                loader.start.eq(is_written(TABLE_START)),
                loader.write.eq(is_written(TABLE_ENTRY)),
                loader.entry.eq(w_data),
                loader.taken.eq(self._wave[0]),
            ]
        if setting := self.settings.get("threshold"):
            m.d.sync += load_enable(self._wave[0], self.threshold, setting.meaning)
        return m
