# amaranth: UnusedElaboratable=no
"""`steady`: a window's votes, against a threshold that the frame before sets for each cell."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.utils import exact_log2

from ...golden.stages import Stage
from ...golden.stages.steady import AFTER_BACKGROUND, AFTER_SKIN, AT_FIRST, CELL, NEAR, Votes
from ..datapath import Sum, all_of, at_least, negate, settled
from ..flops import delayed, position
from ..ram import Ram
from ..stage import StageCircuit, StageConfig
from .formulas import each_pixel, totals
from .records import exceeds
from .window import Pixel, Window

_CELL_BITS, _CENTRE = exact_log2(CELL), CELL // 2


def doubtful(stage: Stage, config: StageConfig) -> Window:
    def formula(pixel: Pixel) -> Pixel:
        level, margin = pixel["threshold"], NEAR * (pixel["score"] - pixel["threshold"]).added_up()
        tests = (
            at_least(level + margin, 0),
            at_least(256 - level, margin + NEAR),
            at_least(level, 1),
        )
        return {"doubtful": Sum.of(settled(all_of(*tests)))}

    return each_pixel(config, stage.reads, formula)


def votes(stage: Votes, config: StageConfig) -> Window:
    def down(column: list[Pixel]) -> Pixel:
        sure = (settled(all_of(p["skin"].node(), negate(p["doubtful"].node()))) for p in column)
        return {
            "votes": sum((2 * Sum.of(each) for each in sure), totals(column)["doubtful"]).within(
                0, 2 * stage.size
            )
        }

    return Window(config, stage.radius, stage.reads, down, totals)


class HysteresisCircuit(StageCircuit):
    """One beat a clock, 7 clocks later. Its RAM has two bits for each cell: this frame writes one,
    and reads the other.
    """

    latency = 5 + Ram.latency
    idle_after_frame = latency + 2

    def __init__(self, stage: Stage, config: StageConfig) -> None:
        super().__init__(config)
        self._columns, self._rows = (-(-side // CELL) for side in config.size)

    def elaborate(self, platform: Any) -> Module:
        m, i, lanes = Module(), self.i, self.config.lanes
        m.submodules.centres = ram = Ram(1, 2 * self._columns * self._rows)
        (centre_beat, centre_lane), beat_bits = (
            divmod(_CENTRE, lanes),
            _CELL_BITS - exact_log2(lanes),
        )
        real = i.valid & i.p.real
        valid, line_ends, ends = (
            delayed(m, real & each, 1, "marks", reset=True) for each in (1, i.p.last, i.p.end)
        )
        is_inside = delayed(m, ~i.p.padding[centre_lane], 1, "is_inside")
        x = position(m, beat_bits + (self._columns - 1).bit_length(), valid, line_ends, "x")
        y = position(m, _CELL_BITS + (self._rows - 1).bit_length(), line_ends, ends, "y")
        is_centre = valid & is_inside & (x[:beat_bits] == centre_beat) & (y[:_CELL_BITS] == _CENTRE)

        # Two clocks after a beat.
        column, row = delayed(m, x[beat_bits:], 1, "column"), delayed(m, y[_CELL_BITS:], 1, "row")
        is_centre = delayed(m, is_centre, 1, "is_centre", reset=True)
        row_start, bank = Signal(len(ram.r_addr) - 1), Signal()
        with m.If(delayed(m, line_ends & y[:_CELL_BITS].all(), 1, "row_ends", reset=True)):
            m.d.sync += row_start.eq(row_start + self._columns)
        with m.If(ended := delayed(m, ends, 1, "ended", reset=True)):
            m.d.sync += [row_start.eq(0), bank.eq(~bank)]
        is_known = delayed(m, _was_written(m, column, row, is_centre, ended), 3, "is_known")
        address = delayed(m, Cat(bank, row_start + column)[: len(ram.r_addr)], 1, "address")
        was_skin = delayed(m, ram.r_data, 1, "was_skin")

        counts = delayed(m, i.p.votes, self.latency - 2, "votes")
        counts = [counts.word_select(lane, len(counts) // lanes) for lane in range(lanes)]
        at_first, after_skin, after_background = (
            delayed(m, Cat(each >= least for each in counts), 1, "enough")
            for least in (AT_FIRST, AFTER_SKIN, AFTER_BACKGROUND)
        )
        skin = Mux(is_known, Mux(was_skin, after_skin, after_background), at_first)
        self.pass_on(m, lambda _: {"skin": skin})
        m.d.comb += [
            ram.r_addr.eq(address),
            ram.w_en.eq(delayed(m, is_centre, self.latency - 2, "writes", reset=True)),
            ram.w_addr.eq(delayed(m, address ^ 1, self.latency - 3, "written")),
            ram.w_data.eq(self.o.p.skin[centre_lane]),
        ]
        return m


def _was_written(m: Module, column: Value, row: Value, writes: Value, ended: Value) -> Value:
    """A clock later, whether the frame before reached this cell's centre. So no RAM is cleared."""
    places = Cat(column, row)
    last, last_before = (Signal.like(places, name=n, reset_less=True) for n in ("last", "before"))
    has_any, had_any = Signal(), Signal()
    with m.If(writes):
        m.d.sync += [last.eq(places), has_any.eq(1)]
    with m.If(delayed(m, ended, 1, "hands_over", reset=True)):
        m.d.sync += [last_before.eq(last), had_any.eq(has_any), has_any.eq(0)]
    lasts = last_before[: len(column)], last_before[len(column) :]
    beyond = Cat(exceeds(*each) for each in zip((column, row), lasts, strict=True))
    return delayed(m, Cat(beyond, ~had_any), 1, "beyond") == 0
