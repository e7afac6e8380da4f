"""The one frame repairer: it holds a stream to a known frame size, as AMD's UG934 asks."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..flops import load_enable
from ..options import Options
from ..streams import MARKS, Fields, beat
from .size import decode_size, depth_shape, size_fields, span_shape


def sized_beat(fields: Fields, options: Options) -> data.StructLayout:
    """A beat as it comes. With a `max_size`, a first beat has the fields of `decode_size`."""
    marks: dict[str, Any] = {**MARKS, **size_fields(options)}
    return beat(fields, options.lanes, marks)


def whole_beat(fields: Fields, options: Options) -> data.StructLayout:
    """A beat whose marks can be trusted. With a `max_size`, it has its frame's `span`."""
    span = {"span": span_shape(options)} if options.max_size else {}
    marks: dict[str, Any] = {**MARKS, "end": 1, "spare": options.lanes, **span}
    return beat(fields, options.lanes, marks)


class FrameRepair(wiring.Component):
    """Passes beats from `i` to `o`, one a clock and a clock later, and marks each frame's `end`.

    It drops what lies beyond a line's or a frame's end, and all before the first frame. A line that
    ends early is filled up with zeros if it `fills_lines`. So is the rest of a frame, when the next
    starts early or after a clock of `cut`, if it `fills_frames`. `i` waits meanwhile. Otherwise
    they end early on `o` too, and neither stream can be stalled.

    `in_frame` says that a frame still lacks beats, and `mends` that one is dropped or made up.
    """

    latency = 1

    def __init__(
        self, fields: Fields, options: Options, fills_lines: bool, fills_frames: bool
    ) -> None:
        self._fields, self._options = fields, options
        self._fills_lines, self._fills_frames = fills_lines, fills_frames
        taken, given = (
            stream.Signature(layout(fields, options), always_ready=not fills_lines)
            for layout in (sized_beat, whole_beat)
        )
        status = {"cut": In(1), "in_frame": Out(1), "mends": Out(1)}
        super().__init__({"i": In(taken), "o": Out(given), **status})

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        # This state describes the latest beat that was put on `o`.
        beats_left = Signal(span_shape(self._options), reset_less=True)
        lines_left = Signal(depth_shape(self._options), reset_less=True)
        is_full, is_bottom = beats_left[-1], lines_left[-1]
        source_ended = Signal(reset_less=True)  # the source has sent this line's `last`
        started = Signal()  # there has been a frame since the reset
        abandoned = Signal()
        line_done = is_full if self._fills_lines else is_full | source_ended
        m.d.comb += self.in_frame.eq(started & ~(line_done & is_bottom))

        fills: Value = Const(0)
        has_room: Value = Const(1)
        if self._fills_lines:
            fills, has_room = started & source_ended & ~is_full, ~o.valid | o.ready
            if self._fills_frames:
                fills |= self.in_frame & (i.valid & i.p.first | abandoned)
                m.d.sync += abandoned.eq(self.in_frame & (abandoned | self.cut))
            m.d.comb += i.ready.eq(has_room & ~fills)
        starts, takes = i.p.first & ~fills, i.valid & i.ready
        is_wanted = i.p.first | self.in_frame & (source_ended | ~is_full)
        gives = fills | i.valid & is_wanted
        m.d.comb += self.mends.eq(has_room & fills | takes & ~is_wanted)

        announced, kept = self._sizes(m, takes & i.p.first)
        span = Mux(starts, announced["span"], kept["span"])
        with m.If(has_room & gives):
            m.d.sync += beats_left.eq(Mux(starts | line_done, span, beats_left - 1))
        with m.If(has_room & gives & (starts | line_done)):
            m.d.sync += lines_left.eq(Mux(starts, announced["depth"], lines_left - 1))
        with m.If(takes):
            m.d.sync += source_ended.eq(i.p.last | source_ended & ~is_wanted)
        m.d.sync += [started.eq(started | takes & i.p.first), load_enable(has_room, o.valid, gives)]

        taken, given = (Cat(port.p[name] for name in ("first", *self._fields)) for port in (i, o))
        held = Signal(len(given), reset_less=True)
        with m.If(has_room):
            m.d.sync += held.eq(Mux(fills, 0, taken))
        m.d.comb += [
            given.eq(held),
            o.p.last.eq(line_done),
            o.p.end.eq(line_done & is_bottom),
            o.p.spare.eq(Mux(is_full, kept["spare"], 0)),
        ]
        if self._options.max_size:
            m.d.comb += o.p.span.eq(kept["span"])
        return m

    def _sizes(self, m: Module, starts: Value) -> tuple[Any, Any]:
        """The size of a frame that starts on `i`, and of the frame that is on `o`."""
        if self._options.size:
            fixed = decode_size(*self._options.size, self._options.lanes)
            return fixed, fixed
        kept = {k: Signal.like(self.i.p[k], name=k, reset_less=True) for k in ("span", "spare")}
        with m.If(starts):
            m.d.sync += [signal.eq(self.i.p[name]) for name, signal in kept.items()]
        return self.i.p, kept
