# amaranth: UnusedElaboratable=no
"""A threshold that changes at run time, for the stages that use it."""

from collections.abc import Mapping
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib.wiring import In

from ..flops import delayed, load_enable
from ..stage import StageCircuit, StageConfig
from ..streams import fields_of


class ThresholdLatch(StageCircuit):
    """Adds the field `threshold` to each beat: `level`, as it was at the latest first beat of a
    frame that came with `loads`.

    One beat a clock, a clock later. Each stage that needs the threshold has one in front of it.
    """

    latency = 1

    def __init__(self, config: StageConfig) -> None:
        super().__init__(config, level=In(8), loads=In(1))

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        threshold = Signal(8, reset_less=True)
        with m.If(i.valid & i.p.first & self.loads):
            m.d.sync += threshold.eq(self.level)
        m.d.comb += o.p.threshold.eq(threshold.replicate(self.config.lanes))
        m.d.comb += [o.p[name].eq(delayed(m, i.p[name], 1, name)) for name in fields_of(i)]
        m.d.sync += o.valid.eq(i.valid)
        return m


def one_change_at_a_time(
    m: Module, starts: Value, restart: Value, latches: Mapping[ThresholdLatch, Value], most: int
) -> Value:
    """Those of the frames' `starts` at which the threshold may change. `latches` has each latch's
    own restart, and at `most` so many frames are between the start and the last latch.

    Frames are numbered, and each latch loads with the frame that carries the change. The next
    change waits until the last latch has.
    """

    def frame_number(starts: Value, restart: Value) -> Value:
        number = Signal(range(most + 1), name="frame_number")
        m.d.sync += number.eq(Mux(restart, 0, number + starts))
        return number

    is_on_the_way = Signal()
    changes, carrier = starts & ~is_on_the_way, Signal(range(most + 1))
    m.d.sync += load_enable(changes, carrier, frame_number(starts, restart))
    is_stale = restart  # a restart reaches the last stage late, and beats arrive there meanwhile
    for latch, its_restart in latches.items():
        arrives, is_stale = latch.i.valid & latch.i.p.first, is_stale | its_restart
        m.d.sync += latch.loads.eq(frame_number(arrives, its_restart) == carrier)
    has_arrived = delayed(m, arrives & latch.loads & ~is_stale, 1, "has_arrived", reset=True)
    m.d.sync += is_on_the_way.eq(~restart & (changes | is_on_the_way & ~has_arrived))
    return changes
