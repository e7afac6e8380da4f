# amaranth: UnusedElaboratable=no
"""Areas, boxes and sums: the arithmetic of `regions`."""

from operator import add
from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...golden.stages.region import BOX
from ..flops import delayed, late_position
from ..ram import Ram
from ..streams import free_running
from .records import exceeds, record_bits, record_fields
from .regions_extent import orders
from .regions_merge import ADDING, CHOOSING, LEAVING, Merge


class RegionAccumulator(wiring.Component):
    """Carries out one step of `orders` a clock. A finished region that is not kept, and has at
    least `min_area` pixels, is a record on `r`, for 2 clocks, after `latency` clocks. 2 clocks
    later, an empty record with `last` follows a frame's end.

    `colour` is that of the step's pixel. Least values are kept inverted, so that all zeros is the
    empty region.
    """

    latency = LEAVING

    def __init__(self, size: tuple[int, int], record: data.StructLayout, min_area: int) -> None:
        self._min_area, bits = min_area, record_bits(size)
        self._line_bits = record_bits((size[0], 1))
        self._line_bits["sum_y"] = (size[0] * (size[1] - 1)).bit_length()
        # Of the other fields, a merge takes the greater.
        self._added = [name for name in record_fields(record) if name not in BOX]
        colour = data.StructLayout({name: 8 for name in "rgb" if f"sum_{name}" in self._added})
        box = {"not_x0": bits["x0"], "not_y0": bits["y0"], "x1": bits["x1"]}
        self._sums = data.StructLayout(box | {name: bits[name] for name in self._added})
        taken = {"orders": In(orders(bits["x0"])), "colour": In(colour)}
        super().__init__(taken | {"r": Out(free_running(record))})

    def elaborate(self, platform: Any) -> Module:
        m, r, orders = Module(), self.r, self.orders
        merge = Merge(m, orders.step, self._sums)
        steps, patch, ended = merge.steps, merge.patch, merge.ended
        y = late_position(m, len(r.p.y0), steps[LEAVING].line_end, steps[LEAVING].frame_end, "y")
        self._gather(m, merge, y)

        m.submodules.ram = ram = Ram(self._sums.size, 1 << len(orders.r_addr))
        m.d.comb += [
            ram.r_addr.eq(orders.r_addr),
            ram.w_en.eq(delayed(m, orders.keeps | steps[ADDING].suspend, 1, "writes", reset=True)),
            ram.w_addr.eq(orders.w_addr),
            ram.w_data.eq(patch),
        ]
        merge.choose(ram.r_data, steps[CHOOSING - 1].load)
        for name, _ in self._sums:
            join, joined = add if name in self._added else _greater, merge.joined[name]
            m.d.sync += joined.eq(Mux(merge.restarts, 0, join(joined, merge.addend[name])))
            m.d.sync += patch[name].eq(join(joined, merge.own[name]))

        closes = steps[LEAVING + 1].frame_end
        with m.If(steps[LEAVING + 1].line_end):
            m.d.sync += r.p.y1.eq(Mux(closes, 0, y))
        m.d.sync += r.p.last.eq(closes)
        is_whole = delayed(m, steps[ADDING].finish & ~orders.keeps, 1, "is_whole", reset=True)
        found = delayed(m, is_whole | closes, 1, "found", reset=True)
        if self._min_area > 1:
            found &= r.p.last | delayed(m, exceeds(patch.area, self._min_area - 1), 1, "is_large")
        m.d.comb += r.valid.eq(found)
        m.d.comb += [r.p.x0.eq(~ended.not_x0), r.p.y0.eq(~ended.not_y0)]
        m.d.comb += [r.p[name].eq(ended[name]) for name in ("x1", *self._added)]
        return m

    def _gather(self, m: Module, merge: Merge, y: Value) -> None:
        """The patch's pixels on this line."""
        own, step, has_any = merge.own, merge.steps[ADDING], Signal(reset_less=True)
        colour = delayed(m, self.colour, ADDING, "colour")
        terms = {"area": 1, "sum_x": step.x, "sum_y": y}
        terms |= {f"sum_{name}": colour[name] for name, _ in colour.shape()}
        with m.If(merge.restarts):
            m.d.sync += [own.eq(0), has_any.eq(0)]
        with m.Elif(step.skin):
            m.d.sync += [has_any.eq(1), own.not_y0.eq(~y), own.x1.eq(step.x)]
            for name, term in terms.items():  # one line's sums leave the top bits at zero
                m.d.sync += own[name].eq((own[name] + term)[: self._line_bits[name]])
            with m.If(~has_any):
                m.d.sync += own.not_x0.eq(~step.x)


def _greater(a: Value, b: Value) -> Value:
    return Mux(exceeds(b, a), b, a)
