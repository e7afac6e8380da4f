# amaranth: UnusedElaboratable=no
"""A black picture for as long as the mask cannot be trusted."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib.wiring import In

from ...golden.stages.effects import FailSafe
from ..flops import delayed, equal_parts, position
from ..stage import StageCircuit, StageConfig

_NUMBER_BITS = 12  # for more frames than any chain holds


class FailSafeCircuit(StageCircuit):
    """One beat a clock, 3 clocks later. `enters` is high as each frame enters the chain.

    `broken` says that the latest of them is being mended. Windows would spread that upward, so the
    picture goes black at once, and returns with the first frame that owes nothing to that one.
    """

    latency = 3

    def __init__(self, stage: FailSafe, config: StageConfig) -> None:
        super().__init__(config, enters=In(1), broken=In(1))
        self._warm_up = stage.warm_up

    def elaborate(self, platform: Any) -> Module:
        m, i = Module(), self.i
        starts = delayed(m, i.valid & i.p.first, 1, "starts", reset=True)
        entered = position(m, _NUMBER_BITS, self.enters, 0, "entered")
        started = position(m, _NUMBER_BITS, starts, 0, "started")
        first_valid = Signal(_NUMBER_BITS, init=self._warm_up)
        parts = Cat(equal_parts(started, first_valid), ~self.broken)
        is_due, hides = (
            Signal(len(parts), init=0 if self._warm_up else -1 % (1 << len(parts))),
            Signal(init=1),
        )
        with m.If(self.broken):
            m.d.sync += first_valid.eq(entered + self._warm_up)
        m.d.sync += [
            is_due.eq(parts),
            hides.eq(self.broken | hides & ~(starts & is_due.all())),
        ]

        def changed(beat: Any) -> dict[str, Any]:
            is_black = hides | ~beat.has_context[0] if "has_context" in self.config.given else hides
            return {name: Mux(is_black, 0, beat[name]) for name in "rgb"}

        self.pass_on(m, changed)
        return m
