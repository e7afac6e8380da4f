"""The scales at which a circuit sees its frames, and the cells that it must have room for."""

from dataclasses import dataclass
from functools import cached_property

from amaranth import Module, Mux, Signal, Value

from ...golden.network import CELL, CELL_BITS, Network
from ..flops import load_enable
from ..stage import StageConfig


def cell_count(pixels: int, halvings: int) -> int:
    """The whole cells along a side."""
    return max(1, -(-pixels >> halvings) // CELL)


def context_rows(height: int, halvings: int) -> int:
    """The rows of cells between which a frame's lines are interpolated."""
    return ((height - 1 >> halvings) + CELL // 2) // CELL + 1


@dataclass(frozen=True)
class Geometry:
    """A pixel's place within its cell is a `phase`, in pixels of the most halved frame.

    So it has the same bits at every scale, and rises by a `step` that halves with each halving.
    """

    network: Network
    config: StageConfig

    @cached_property
    def widths(self) -> dict[int, int]:
        """The widest frame for each number of halvings that can occur."""
        widest = self.config.size[0]
        narrower = (each - 1 for each in self.network.halving_widths if each <= widest)
        widths = [widest] if self.config.is_fixed else [*narrower, widest]
        return {self.network.halvings(width): width for width in widths}

    @property
    def halvings(self) -> int:
        return max(self.widths)

    @property
    def phase_bits(self) -> int:
        return CELL_BITS + self.halvings

    @property
    def seen_width(self) -> int:
        return max(-(-width >> halvings) for halvings, width in self.widths.items())

    @property
    def columns(self) -> int:
        """An even number, as cells may be written in pairs."""
        return cell_count(self.seen_width, 0) + 1 & ~1

    @property
    def rows(self) -> int:
        return context_rows(self.config.size[1], min(self.widths))

    def step(self, is_halved: Value) -> Value:
        """`is_halved` has a bit for each halving beyond the fewest, and those fill from bit 0."""
        step = Value.cast(1 << len(self.widths) - 1)
        for at, bit in enumerate(is_halved):
            step = Mux(bit, 1 << len(self.widths) - 2 - at, step)
        return step

    def phase_along(self, m: Module, valid: Value, last: Value, step: Value, start: int) -> Signal:
        """The phase of each beat's first lane, which is `start` at a line's first."""
        phase = Signal(self.phase_bits, init=start, name="phase")
        following = Mux(last, start, phase + step * self.config.lanes)
        m.d.sync += load_enable(valid, phase, following[: len(phase)])
        return phase

    def ends_block(self, phase: Value, step: Value) -> Value:
        """Whether the beat at `phase` has the last column of a block, which the context sees."""
        return (phase | (step * self.config.lanes - 1))[: self.halvings].all()
