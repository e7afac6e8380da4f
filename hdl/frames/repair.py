"""The one frame repairer: it holds a stream to a known frame size, as AMD's UG934 asks."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..flops import load_enable, plus_one
from ..options import Options
from ..streams import MARKS, Fields, beat
from .size import fixed_size, size_fields, span_shape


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
        # This state describes the latest beat that was taken or made up.
        is_full, is_bottom = Signal(), Signal()
        source_ended = Signal(reset_less=True)  # it was the source's last of a line
        inside = Signal()  # its line is one of a frame's
        line_done = is_full if self._fills_lines else is_full | source_ended
        m.d.comb += self.in_frame.eq(inside & ~(line_done & is_bottom))

        fills: Value = Const(0)
        has_room: Value = Const(1)
        if self._fills_lines:
            may_fill = Signal()  # `inside & source_ended`, as the counters' enables have no time
            fills, has_room = may_fill & ~is_full, ~o.valid | o.ready
            if self._fills_frames:
                abandoned = Signal()
                fills |= self.in_frame & (i.valid & i.p.first | abandoned)
                m.d.sync += abandoned.eq(self.in_frame & (abandoned | self.cut))
            m.d.comb += i.ready.eq(has_room & ~fills)
        starts, takes = i.p.first & ~fills, i.valid & i.ready
        is_wanted = i.p.first | self.in_frame & (source_ended | ~is_full)
        m.d.comb += self.mends.eq(has_room & fills | takes & ~is_wanted)

        # Dropped beats are counted too, so that few gates lie before the counters' enables.
        steps, new_line = has_room & (fills | i.valid), starts | Mux(fills, is_full, source_ended)
        announced, kept = self._sizes(m, takes & i.p.first)
        one_beat = Mux(starts, announced["span"][-1], kept["span"][-1])
        two_beats = Mux(starts, announced["two_beats"], kept["two_beats"])
        few_lines = announced["depth"][-1], announced["two_lines"]
        m.d.comb += [
            is_full.eq(_is_last(m, "x", steps, new_line, kept["span"], one_beat, two_beats)),
            is_bottom.eq(_is_last(m, "y", steps & new_line, starts, kept["depth"], *few_lines)),
        ]
        with m.If(takes):
            m.d.sync += source_ended.eq(i.p.last)
        if self._fills_lines:
            stays = Mux(new_line, starts | inside & ~is_bottom, inside)
            m.d.sync += load_enable(takes, may_fill, i.p.last & stays)
        m.d.sync += [
            load_enable(steps & new_line, inside, starts | inside & ~is_bottom),
            load_enable(has_room, o.valid, fills | i.valid & is_wanted),
        ]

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

    def _sizes(self, m: Module, loads: Value) -> tuple[Any, Any]:
        """The size of a frame that starts on `i`, and of the frame that is on `o`."""
        if self._options.size:
            return fixed_size(self._options), fixed_size(self._options)
        announced = {name: self.i.p[name] for name in size_fields(self._options)}
        kept = {k: Signal.like(value, name=k, reset_less=True) for k, value in announced.items()}
        with m.If(loads):
            m.d.sync += [kept[name].eq(value) for name, value in announced.items()]
        return announced, kept


def _is_last(
    m: Module, name: str, step: Value, start: Value, span: Value, is_one: Value, is_two: Value
) -> Value:
    """High from the last of `span` + 2 steps until the next `start`, which comes with the first.

    `span` is needed from the second step on. The count runs up, and is compared a step ahead: to
    load one that runs down takes a multiplexer behind the carry chain, and 40 MHz on an ECP5.
    """
    count, limit = Signal(len(span) - 1, name=name, reset_less=True), span[:-1]
    pairs = Cat(count[at : at + 2] == limit[at : at + 2] for at in range(0, len(count), 2))
    matches = Signal(len(pairs) + 1, name=f"{name}_matches", reset_less=True)
    is_last = Signal(name=f"{name}_is_last", reset_less=True)
    with m.If(step):
        m.d.sync += [
            count.eq(Mux(start, 1, plus_one(count))),
            matches[:-1].eq(Mux(start, -1, pairs)),
            matches[-1].eq(~start | is_two),
            is_last.eq(Mux(start, is_one, is_last | matches.all())),
        ]
    return is_last
