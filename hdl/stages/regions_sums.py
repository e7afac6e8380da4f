# amaranth: UnusedElaboratable=no
"""Areas, boxes and sums: the arithmetic half of `regions`."""

from collections.abc import Sequence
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
    next, and given on `marks` after `mark_latency` clocks. Any other of at least `min_area` pixels
    is a record on `r`, for 2 clocks, after `latency` clocks. 2 clocks later, an empty record with
    `last` follows a frame's end.

    `colour` is that of the step's pixel. Least values are kept inverted, so that all zeros is the
    empty region.
    """

    mark_latency = Ram.latency + 2
    latency = mark_latency + 1

    def __init__(self, size: tuple[int, int], record: data.StructLayout, min_area: int) -> None:
        self._width, self._min_area, bits = size[0], min_area, record_bits(size)
        self._line_bits = record_bits((size[0], 1))
        self._line_bits["sum_y"] = (size[0] * (size[1] - 1)).bit_length()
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
            steps.append(_next_step(m, steps[-1], f"step{len(steps)}"))
        choosing, adding, writing, leaving = steps[Ram.latency : self.latency + 1]
        ends = [delayed(m, each.suspend | each.finish, 1, "ends", reset=True) for each in steps]
        y = position(m, len(r.p.y0), leaving.line_end, leaving.frame_end, "y")
        # A reset of so many registers would be slow, so an empty patch runs through them instead.
        was_reset = Signal(init=1)
        m.d.sync += was_reset.eq(0)
        early = steps[Ram.latency - 1]
        will_end = early.suspend | early.finish | was_reset
        patch = Signal(self._sums, reset_less=True)
        addend = Signal(self._sums, reset_less=True)
        ended = Signal(self._sums, reset_less=True)  # the patch before

        # Far RAMs need their enables straight from registers.
        keeps, will_keep = Signal(), Signal()
        m.d.sync += [keeps.eq(will_keep), self.marks.write.eq(will_keep | adding.skin)]
        m.d.comb += [
            self.marks.set.eq(keeps),
            self.marks.leftmost.eq(Mux(writing.skin, writing.x, ~patch.not_leftmost)),
            self.marks.rightmost.eq(Mux(writing.skin, writing.x, patch.rightmost)),
        ]

        own_y = delayed(m, y, 1, "y")
        goes_on, from_ended, from_stack = self._resumes(m)
        own = self._pixels(m, choosing, delayed(m, will_end, 1, "empties"), own_y)
        kept, stacked = self._stored(m, patch, keeps, writing.suspend)
        choices = will_end, from_ended, early.load, from_stack
        m.d.sync += addend.eq(_one_of(m, choices, own, ended, kept, stacked))
        emptied = delayed(m, was_reset, 2, "emptied")
        gated = min(_GATED_BITS, _ALL_GATED_BITS // len(self._added))
        will_restart = ends[Ram.latency] & ~goes_on | emptied
        restarts = delayed(m, will_restart, 1, "restarts")
        m.d.comb += will_keep.eq(adding.finish & (addend.alive | patch.alive & ~restarts))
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
        m.d.sync += r.p.last.eq(closes)
        found = delayed(m, writing.finish & ~patch.alive | closes, 1, "found", reset=True)
        if self._min_area > 1:
            found &= r.p.last | delayed(m, exceeds(patch.area, self._min_area - 1), 1, "is_large")
        m.d.comb += r.valid.eq(found)
        m.d.comb += [r.p.x0.eq(~ended.not_x0), r.p.y0.eq(~ended.not_y0)]
        m.d.comb += [r.p[name].eq(ended[name]) for name in ("x1", *self._added)]
        return m

    def _stored(self, m: Module, patch: Any, keeps: Value, suspends: Value) -> tuple[Value, Value]:
        """What the regions kept for the next line answer, and what the stack does.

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
            return either, either
        return (
            ram("kept", len(kept), depth, step.x[1:], keeps, kept_at, kept),
            ram("stack", len(sums), stack_depth, top, suspends, pushed_at, sums),
        )

    def _pixels(self, m: Module, step: Any, ends: Value, y: Value) -> Any:
        """The patch's pixels on this line. They join it as it ends, when nothing else does."""
        own = Signal(self._sums, reset_less=True)
        colour = delayed(m, self.colour, Ram.latency, "colour")
        terms = {"area": 1, "sum_x": step.x, "sum_y": y}
        terms |= {f"sum_{name}": colour[name] for name, _ in colour.shape()}
        with m.If(ends):
            m.d.sync += own.eq(0)
        with m.Elif(step.skin):
            m.d.sync += [own.alive.eq(1), own.not_y0.eq(~y)]
            m.d.sync += [own.x1.eq(step.x), own.rightmost.eq(step.x)]
            for name, term in terms.items():  # one line's sums leave the top bits at zero
                m.d.sync += own[name].eq((own[name] + term)[: self._line_bits[name]])
            with m.If(~own.alive):
                m.d.sync += [own.not_x0.eq(~step.x), own.not_leftmost.eq(~step.x)]
        return own

    def _resumes(self, m: Module) -> list[Value]:
        """Where a resumed region is, by the clocks since its suspend. After 1 or 2 it can go on in
        `patch`, as no load fits in between; after 3 or 4 it is in `ended`; later, on the stack."""
        resume = self.step.resume
        # Bit n: suspended n + 1 clocks ago, and not yet resumed.
        waiting = Signal(_UNWRITTEN, reset_less=True)
        latest = Cat(bit & ~waiting[:at].any() for at, bit in enumerate(waiting))
        m.d.sync += waiting.eq(Cat(self.step.suspend, Mux(resume, waiting & ~latest, waiting)))
        at_once = delayed(m, resume & latest[0], 1, "at_once", reset=True)
        goes_on = delayed(m, at_once | resume & latest[1], Ram.latency - 1, "goes_on", reset=True)
        places = latest[2:].any(), ~waiting.any()
        later = (delayed(m, resume & at, Ram.latency - 1, "resumes", reset=True) for at in places)
        return [goes_on, *later]


def _next_step(m: Module, step: Any, name: str) -> Any:
    """A clock later. Only the flags have a reset, as a net for all of it would be slow."""
    flags = delayed(m, step.as_value()[: -len(step.x)], 1, name, reset=True)
    return step.shape()(Cat(flags, delayed(m, step.x, 1, f"{name}_x")))


def _one_of(m: Module, choices: Sequence[Value], *words: Any) -> Value:
    """The word whose choice was high a clock ago, or zero. It takes two LUTs a bit, and the last
    two words, which come from far away, pass only one: the first LUT then says which of them."""
    first, second, third, fourth = choices
    is_near, is_odd, is_far = (
        delayed(m, each, 1, "choice") for each in (first | second, second | fourth, third | fourth)
    )
    a, b, c, d = map(Value.cast, words)
    near = Mux(is_near, Mux(is_odd, b, a), is_odd.replicate(len(a)))
    return Mux(is_far, near & d | ~near & c, near)


def _accumulate(
    m: Module, total: Value, addend: Value, will_restart: Value, restarts: Value, gated: int
) -> None:
    """Adds to `total`, or to zero if it `restarts`. A long carry chain leaves time for a gate only
    before its top `gated` bits, so the others come from a copy that is cleared a clock ahead."""
    low = Signal(max(0, len(total) - gated), reset_less=True)
    result = Cat(low, total[len(low) :] & ~restarts.as_signed()) + addend
    m.d.sync += [total.eq(result), low.eq(Mux(will_restart, 0, result))]
