# amaranth: UnusedElaboratable=no
"""Areas, boxes and sums: the arithmetic half of `regions`."""

from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ...golden.stages.region import BOX
from ..flops import delayed, position
from ..ram import Ram
from ..streams import free_running
from .records import exceeds, record_bits, record_fields
from .regions_scan import marks, step

_GATED_BITS, _ALL_GATED_BITS = 12, 42  # of one sum and of all: what one signal can clear in time
_UNWRITTEN = Ram.latency + 2  # clocks after a suspend in which the stack cannot yet answer


class RegionAccumulator(wiring.Component):
    """Carries out one `step` a clock. A finished region with pixels on this line is kept for the
    next, and given on `marks` after `mark_latency` clocks. Any other is a record on `r`, for 2
    clocks, after `latency` clocks, and 2 clocks later an empty record with `last` follows a frame's
    end.

    `colour` is that of the step's pixel. Least values are kept inverted, so that all zeros is the
    empty region.
    """

    mark_latency = Ram.latency + 2
    latency = mark_latency + 1

    def __init__(self, size: tuple[int, int], record: data.StructLayout) -> None:
        self._width, bits = size[0], record_bits(size)
        # Of the other fields, a merge takes the greater.
        self._added = [name for name in record_fields(record) if name not in BOX]
        colour = data.StructLayout({name: 8 for name in "rgb" if f"sum_{name}" in self._added})
        x = bits["x0"]
        kept = {"not_x0": x, "not_y0": bits["y0"], "x1": x} | {k: bits[k] for k in self._added}
        self._kept_bits = sum(kept.values())
        self._sums = data.StructLayout(kept | {"not_leftmost": x, "rightmost": x, "alive": 1})
        taken = {"step": In(step(x)), "colour": In(colour)}
        super().__init__(taken | {"marks": Out(marks(x)), "r": Out(free_running(record))})

    def elaborate(self, platform: Any) -> Module:
        m, r = Module(), self.r
        steps = [self.step]
        for _ in range(self.latency + 2):
            steps.append(delayed(m, steps[-1], 1, f"step{len(steps)}", reset=True))
        choosing, _, writing, leaving = steps[Ram.latency : self.latency + 1]
        ends = [delayed(m, each.suspend | each.finish, 1, "ends", reset=True) for each in steps]
        y = position(m, len(r.p.y0), leaving.line_end, leaving.frame_end, "y")
        # A reset of so many registers would be slow, so an empty patch runs through them instead.
        was_reset = Signal(init=1)
        m.d.sync += was_reset.eq(0)
        ends_early = steps[Ram.latency - 1].suspend | steps[Ram.latency - 1].finish
        ends[Ram.latency - 1] = delayed(m, ends_early | was_reset, 1, "empties")
        patch = Signal(self._sums, reset_less=True)
        addend = Signal(self._sums, reset_less=True)
        ended = Signal(self._sums, reset_less=True)  # the patch before

        keeps = writing.finish & patch.alive
        m.d.comb += [
            self.marks.set.eq(keeps),
            self.marks.clear.eq(writing.skin),
            self.marks.leftmost.eq(Mux(writing.skin, writing.x, ~patch.not_leftmost)),
            self.marks.rightmost.eq(Mux(writing.skin, writing.x, patch.rightmost)),
        ]

        own_y = delayed(m, y, 1, "y")
        goes_on, from_patch, from_ended, from_stack = self._resumes(m)
        sources = (
            (ends[Ram.latency - 1], self._pixels(m, choosing, ends[Ram.latency - 1], own_y)),
            *self._stored(m, patch, keeps, writing.suspend, choosing.load, from_stack),
            (from_patch, patch),
            (from_ended, ended),
        )
        m.d.sync += addend.eq(reduce(or_, (Mux(use, Value.cast(each), 0) for use, each in sources)))
        emptied = delayed(m, was_reset, 2, "emptied")
        gated = min(_GATED_BITS, _ALL_GATED_BITS // len(self._added))
        will_restart = ends[Ram.latency] & ~goes_on | emptied
        restarts = delayed(m, will_restart, 1, "restarts")
        for name, _ in self._sums:
            old, new = patch[name], addend[name]
            if name in self._added:
                _accumulate(m, old, new, will_restart, restarts, gated)
            else:
                m.d.sync += old.eq(Mux(exceeds(Cat(new, restarts), old), new, old))

        # After a frame's last patch, `patch` is the empty region.
        closes = steps[self.latency + 1].frame_end
        with m.If(ends[self.mark_latency - 1] | closes):
            m.d.sync += ended.eq(patch)
        with m.If(steps[self.latency + 1].line_end):
            m.d.sync += r.p.y1.eq(Mux(closes, 0, own_y))
        m.d.sync += [r.valid.eq(writing.finish & ~patch.alive | closes), r.p.last.eq(closes)]
        m.d.comb += [r.p.x0.eq(~ended.not_x0), r.p.y0.eq(~ended.not_y0)]
        m.d.comb += [r.p[name].eq(ended[name]) for name in ("x1", *self._added)]
        return m

    def _stored(
        self, m: Module, patch: Any, keeps: Value, suspends: Value, loads: Value, resumes: Value
    ) -> list[tuple[Value, Value]]:
        """The regions kept for the next line, and the stack: when each answers, and with what.

        No step needs both, so the stack takes the end of the other's RAM if that has room for it.
        """
        step, most_suspended = self.step, (self._width + 1) // 4
        depth, stack_depth = max(2, 1 << len(step.x) - 1), 1 << max(1, ceil_log2(most_suspended))
        shared = (self._width + 1) // 2 + most_suspended < depth
        top = Signal(range(depth if shared else stack_depth))
        m.d.sync += top.eq(top + Cat(step.suspend | step.resume, step.resume).as_signed())
        pushed_at, kept_at = delayed(m, top, self.mark_latency - 1, "top"), ~patch.not_leftmost[1:]

        def ram(name: str, bits: int, depth: int, r_addr: Value, *write: Value) -> Value:
            m.submodules[name] = words = Ram(bits, depth)
            ports = words.r_addr, words.w_en, words.w_addr, words.w_data
            m.d.comb += [port.eq(v) for port, v in zip(ports, (r_addr, *write), strict=True)]
            return words.r_data

        sums, kept = patch.as_value(), patch.as_value()[: self._kept_bits]
        if shared:
            r_addr, w_addr = Mux(step.load, step.x[1:], ~top), Mux(suspends, ~pushed_at, kept_at)
            word = Cat(kept, Mux(suspends, sums[len(kept) :], 0))
            either = ram("sums", len(sums), depth, r_addr, keeps | suspends, w_addr, word)
            return [(loads | resumes, either)]
        return [
            (loads, ram("kept", len(kept), depth, step.x[1:], keeps, kept_at, kept)),
            (resumes, ram("stack", len(sums), stack_depth, top, suspends, pushed_at, sums)),
        ]

    def _pixels(self, m: Module, step: Any, ends: Value, y: Value) -> Any:
        """The patch's pixels on this line. They join it as it ends, when nothing else does."""
        own, colour = (
            Signal(self._sums, reset_less=True),
            delayed(m, self.colour, Ram.latency, "colour"),
        )
        with m.If(ends):
            m.d.sync += own.eq(0)
        with m.Elif(step.skin):
            m.d.sync += [own.alive.eq(1), own.not_y0.eq(~y), own.area.eq(own.area + 1)]
            m.d.sync += [own.x1.eq(step.x), own.rightmost.eq(step.x)]
            m.d.sync += [own.sum_x.eq(own.sum_x + step.x), own.sum_y.eq(own.sum_y + y)]
            for name, _ in colour.shape():
                m.d.sync += own[f"sum_{name}"].eq(own[f"sum_{name}"] + colour[name])
            with m.If(~own.alive):
                m.d.sync += [own.not_x0.eq(~step.x), own.not_leftmost.eq(~step.x)]
        return own

    def _resumes(self, m: Module) -> list[Value]:
        """Where a resumed region is, by the clocks since its suspend: 1, 2, 3 or 4, or more."""
        resume = self.step.resume
        waiting = Signal(_UNWRITTEN)  # bit n: suspended n + 1 clocks ago, and not yet resumed
        latest = Cat(bit & ~waiting[:at].any() for at, bit in enumerate(waiting))
        m.d.sync += waiting.eq(Cat(self.step.suspend, Mux(resume, waiting & ~latest, waiting)))
        places = latest[0], latest[1], latest[2:].any(), ~waiting.any()
        return [delayed(m, resume & each, Ram.latency, "resumes", reset=True) for each in places]


def _accumulate(
    m: Module, total: Value, addend: Value, will_restart: Value, restarts: Value, gated: int
) -> None:
    """Adds to `total`, or to zero if it `restarts`. A long carry chain leaves time for a gate only
    before its top `gated` bits, so the others come from a copy that is cleared a clock ahead."""
    low = Signal(max(0, len(total) - gated), reset_less=True)
    result = Cat(low, total[len(low) :] & ~restarts.as_signed()) + addend
    m.d.sync += [total.eq(result), low.eq(Mux(will_restart, 0, result))]
