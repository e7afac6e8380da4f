# amaranth: UnusedElaboratable=no
"""`gray-world` and `white-patch`."""

from typing import Any

from amaranth import Module, Mux, Signal
from amaranth.lib import wiring

from ...golden.stages.balance import MOST_GAIN, UNITY, Balance, WhitePatch
from ..datapath import Node, Sum, minimum, multiply
from ..stage import StageCircuit, StageConfig
from .formulas import each_pixel
from .statistics import FrameStatistics
from .window import Pixel


class BalanceCircuit(StageCircuit):
    """Scales `r`, `g` and `b`, one beat a clock, by gains that a reset sets to 1.

    It works out the next gains in `idle_after_frame` clocks: under 100 at 1920x1080.
    """

    def __init__(self, stage: Balance, config: StageConfig) -> None:
        super().__init__(config)
        self._gains = {
            name: Signal(range(MOST_GAIN + 1), init=UNITY, name=f"gain_{name}")
            for name in stage.reads
        }
        largest = isinstance(stage, WhitePatch)
        quotients, bits = _to_white if largest else _to_gray, MOST_GAIN.bit_length()
        self._statistics = FrameStatistics(self.i, stage.reads, config, quotients, bits, largest)
        self._scale = each_pixel(config, stage.reads, self._scaled)
        self.latency, self.idle_after_frame = self._scale.latency, self._statistics.latency

    def _scaled(self, pixel: Pixel) -> Pixel:
        products = {
            name: multiply(pixel[name], Sum.of(Node.source("gain", gain)))
            for name, gain in self._gains.items()
        }
        return {
            name: minimum(((product + UNITY // 2) / UNITY).floor(), Sum.of(255))
            for name, product in products.items()
        }

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.statistics, m.submodules.scale = self._statistics, self._scale
        wiring.connect(m, wiring.flipped(self.i), self._scale.i)
        wiring.connect(m, self._scale.o, wiring.flipped(self.o))
        with m.If(self._statistics.done):
            for name, divider in self._statistics.dividers.items():
                m.d.sync += self._gains[name].eq(Mux(divider.by_zero, UNITY, divider.quotient))
        return m


def _to_gray(totals: Pixel) -> dict[str, tuple[Sum, Sum]]:
    together = totals["r"] + totals["g"] + totals["b"]
    return {name: (together * UNITY, totals[name] * 3) for name in "rgb"}


def _to_white(largest: Pixel) -> dict[str, tuple[Sum, Sum]]:
    return {name: (Sum.of(255 * UNITY), largest[name]) for name in "rgb"}
