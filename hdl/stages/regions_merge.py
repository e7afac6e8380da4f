"""The pipeline in which regions join a patch. A patch's extent has one, and its sums another."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from ..flops import delayed
from ..ram import Ram

# Clocks after a step. Its addend is chosen, then added; the patch is then whole, and is written.
CHOOSING, ADDING, WRITING, LEAVING = range(Ram.latency, Ram.latency + 4)


class Merge:
    """Has `steps` by their age, and five registers of `layout`, of which the caller drives three.

    The caller gathers the patch's pixels on this line in `own`, and each `addend` in `joined`. It
    empties both when `restarts` is high, and joins the two in `patch`. `ended` is the patch before.
    """

    def __init__(self, m: Module, step: Any, layout: data.StructLayout) -> None:
        self._m, self.steps = m, [step]
        for age in range(1, LEAVING + 2):
            self.steps.append(_later(m, self.steps[-1], f"step{age}"))
        self.own, self.addend, self.joined, self.patch, self.ended = (
            Signal(layout, name=name, reset_less=True)
            for name in ("own", "addend", "joined", "patch", "ended")
        )
        goes_on, self._from_ended, self._from_ram = self._resumes()
        self.restarts = Signal(init=1)  # also for a reset, which would be slow to reach so many
        m.d.sync += self.restarts.eq(_ends(self.steps[CHOOSING]) & ~goes_on)
        # After a frame's last patch, `patch` is the empty region.
        hands_over = _ends(self.steps[ADDING]) | self.steps[LEAVING].frame_end
        with m.If(delayed(m, hands_over, 1, "hands_over", reset=True)):
            m.d.sync += self.ended.eq(self.patch)

    def choose(self, stored: Value, loads: Value | int) -> None:
        """`stored` is what a RAM answers to a step. `loads` comes a clock before such an answer,
        if it joins though it was not suspended."""
        m = self._m
        is_stored = delayed(m, self._from_ram | loads, 1, "is_stored", reset=True)
        is_ended = delayed(m, self._from_ended, 1, "is_ended", reset=True)
        m.d.sync += self.addend.eq(
            _gated(is_ended, self.ended.as_value()) | _gated(is_stored, stored)
        )

    def _resumes(self) -> list[Value]:
        """Where a resumed region is, by the clocks since its suspend. After 1 or 2 it can simply go
        on, as no other patch fits in between; after 3 or 4 it is in `ended`; later, in the RAM."""
        m, step = self._m, self.steps[0]
        # Bit n: suspended n + 1 clocks ago, and not yet resumed.
        waiting = Signal(WRITING, reset_less=True)
        latest = Cat(bit & ~waiting[:at].any() for at, bit in enumerate(waiting))
        m.d.sync += waiting.eq(Cat(step.suspend, Mux(step.resume, waiting & ~latest, waiting)))
        at_once = delayed(m, step.resume & latest[0], 1, "at_once", reset=True)
        stored = (step.resume & each for each in (latest[2:].any(), ~waiting.any()))
        later = (delayed(m, each, CHOOSING - 1, "resumes", reset=True) for each in stored)
        return [at_once | step.resume & latest[1], *later]


def _later(m: Module, step: Any, name: str) -> Any:
    """By a clock. Only the flags have a reset, as a net for all of it would be slow."""
    flags = delayed(m, step.as_value()[: -len(step.x)], 1, name, reset=True)
    return step.shape()(Cat(flags, delayed(m, step.x, 1, f"{name}_x")))


def _ends(step: Any) -> Value:
    return step.suspend | step.finish


def _gated(bit: Value, word: Value) -> Value:
    return word & bit.replicate(len(word))
