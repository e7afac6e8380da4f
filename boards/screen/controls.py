"""The buttons, and what they set."""

from typing import Any

from amaranth import Module, Signal, Value
from amaranth.lib import cdc, data, wiring
from amaranth.lib.wiring import In, Out

from .look import THRESHOLD_STEP, View

BUTTONS = data.StructLayout(dict.fromkeys(("left", "right", "up", "down", "pattern"), 1))
SAMPLE_SECONDS = 0.01  # longer than a button bounces


class Controls(wiring.Component):
    """`buttons` are high while pressed, and may be asynchronous.

    A button counts once two samples in a row agree, `sample_clocks` apart. The threshold stays
    where it is if a step would leave 0 to 255, so that the way back leads to the model's own.
    A clock of `load` sets it to `level`.
    """

    def __init__(self, threshold: int, sample_clocks: int) -> None:
        self._sample_clocks = sample_clocks
        given = {"view": Out(View), "threshold": Out(8, init=threshold), "pattern": Out(1)}
        super().__init__({"buttons": In(BUTTONS), "load": In(1), "level": In(8), **given})

    def elaborate(self, platform: Any) -> Module:
        m, threshold, view = Module(), self.threshold, Value.cast(self.view)
        pressed = self._presses(m)
        m.d.sync += view.eq(view + pressed.right - pressed.left)
        m.d.sync += self.pattern.eq(self.pattern ^ pressed.pattern)
        with m.If(pressed.up & (threshold < 256 - THRESHOLD_STEP)):
            m.d.sync += threshold.eq(threshold + THRESHOLD_STEP)
        with m.If(pressed.down & (threshold >= THRESHOLD_STEP)):
            m.d.sync += threshold.eq(threshold - THRESHOLD_STEP)
        with m.If(self.load):
            m.d.sync += threshold.eq(self.level)
        return m

    def _presses(self, m: Module) -> Any:
        now, before, held = (Signal(BUTTONS.size, name=n) for n in ("now", "before", "held"))
        m.submodules.pins = cdc.FFSynchronizer(self.buttons.as_value(), now)
        pressed, left = Signal(BUTTONS), Signal(range(-1, self._sample_clocks))
        m.d.sync += [left.eq(left - 1), pressed.eq(0)]
        with m.If(left[-1]):
            m.d.sync += [left.eq(self._sample_clocks - 2), before.eq(now)]
            m.d.sync += [held.eq(now & before | held & (now | before))]
            m.d.sync += pressed.eq(now & before & ~held)
        return pressed
