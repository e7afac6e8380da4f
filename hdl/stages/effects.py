# amaranth: UnusedElaboratable=no
"""`tint`, `blackout` and `pixelate`."""

from collections.abc import Callable
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed

from ...golden.stages import Stage
from ...golden.stages.effects import TINT, Pixelate
from ..datapath import Sum, select
from ..flops import delayed, position
from ..ram import Ram
from ..stage import StageCircuit, StageConfig
from .formulas import each_pixel
from .window import Pixel, Window


def tint(stage: Stage, config: StageConfig) -> Window:
    return _on_skin(stage, config, lambda name, level: (level / 2).floor() + (TINT[name] + 1) // 2)


def blackout(stage: Stage, config: StageConfig) -> Window:
    return _on_skin(stage, config, lambda name, level: Sum())


def _on_skin(stage: Stage, config: StageConfig, change: Callable[[str, Sum], Sum]) -> Window:
    def formula(pixel: Pixel) -> Pixel:
        return {k: select(pixel["skin"].node(), change(k, pixel[k]), pixel[k]) for k in "rgb"}

    return each_pixel(config, stage.reads, formula)


class PixelateCircuit(StageCircuit):
    """One beat a clock, 5 clocks later. A RAM has the colours of one row of blocks."""

    latency = 3 + Ram.latency

    def __init__(self, stage: Pixelate, config: StageConfig) -> None:
        super().__init__(config)
        self._lines, self._beats = stage.size, stage.size // config.lanes

    def elaborate(self, platform: Any) -> Module:
        m, i, lanes = Module(), self.i, self.config.lanes
        m.submodules.colours = ram = Ram(24, max(2, -(-self.config.line_beats // self._beats)))
        valid = delayed(m, i.valid & i.p.real, 1, "real", reset=True)
        line_ends = delayed(m, i.valid & i.p.real & i.p.last, 1, "line_ends", reset=True)
        last, end = (delayed(m, i.p[name], 1, name) for name in ("last", "end"))
        is_left, is_right = _block_edges(m, self._beats, valid, last)
        is_top, _ = _block_edges(m, self._lines, line_ends, end)
        block = position(m, len(ram.r_addr), line_ends | valid & is_right, last, "block")
        corner = delayed(m, Cat(i.p[name][:8] for name in "rgb"), 1, "corner")
        m.d.comb += [ram.r_addr.eq(block), ram.w_addr.eq(block), ram.w_data.eq(corner)]
        m.d.comb += ram.w_en.eq(valid & is_left & is_top)

        held = Signal(24, reset_less=True)
        with m.If(is_left):
            m.d.sync += held.eq(corner)
        in_top_line = delayed(m, is_top, Ram.latency, "in_top_line")
        colour = delayed(m, Mux(in_top_line, delayed(m, held, 1, "held"), ram.r_data), 1, "colour")

        def changed(beat: Any) -> dict[str, Value]:
            return {
                name: Cat(
                    Mux(beat.skin[lane], colour.word_select(at, 8), beat[name].word_select(lane, 8))
                    for lane in range(lanes)
                )
                for at, name in enumerate("rgb")
            }

        self.pass_on(m, changed)
        return m


def _block_edges(m: Module, size: int, step: Value, wrap: Value) -> tuple[Value, Value]:
    """Whether a count of `step`s is at a block's first, and at its last."""
    left = Signal(signed(size.bit_length() + 1), init=size - 2, name="left")
    is_first, is_last = Signal(init=1, name="is_first"), left[-1]
    with m.If(step):
        m.d.sync += [left.eq(Mux(is_last | wrap, size - 2, left - 1)), is_first.eq(is_last | wrap)]
    return is_first, is_last
