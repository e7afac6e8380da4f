"""The one frame repairer: it holds a stream to a known frame size, as AMD's UG934 asks."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed, equal_parts, load_enable, plus_one
from ..options import Options
from ..streams import MARKS, Fields, beat
from .size import fixed_size, size_fields


def sized_beat(fields: Fields, options: Options) -> data.StructLayout:
    """A beat as it comes. With a `max_size`, a first beat has the fields of `decode_size`."""
    marks: dict[str, Any] = {**MARKS, **size_fields(options)}
    return beat(fields, options.lanes, marks)


def whole_beat(fields: Fields, options: Options) -> data.StructLayout:
    """A beat whose marks can be trusted. With a `max_size`, it has its frame's limits."""
    limits = {k: shape for k, shape in size_fields(options).items() if k.endswith("limit")}
    marks: dict[str, Any] = {**MARKS, "end": 1, "padding": options.lanes, **limits}
    return beat(fields, options.lanes, marks)


class FrameRepair(wiring.Component):
    """Passes beats from `i` to `o`, one a clock and a clock later, and marks each frame's `end`.

    It drops what lies beyond a line's or a frame's end, and all before the first frame. A line that
    ends early is filled up with zeros if it `fills_lines`. So is the rest of a frame, when the next
    starts early if it `fills_frames`, and after a clock of `cut` if it `can_cut`. `i` waits
    meanwhile. Otherwise they end early on `o` too, neither stream can be stalled, and `i` must
    hold the size throughout a frame.

    `in_frame` says that a frame still lacks beats, and `mends` that one is dropped or made up.
    """

    latency = 1

    def __init__(
        self,
        fields: Fields,
        options: Options,
        fills_lines: bool,
        fills_frames: bool,
        can_cut: bool = False,
    ) -> None:
        self._fields, self._options = fields, options
        self._fills_lines, self._fills_frames, self._can_cut = fills_lines, fills_frames, can_cut
        taken, given = (
            stream.Signature(layout(fields, options), always_ready=not fills_lines)
            for layout in (sized_beat, whole_beat)
        )
        status = {"cut": In(1), "in_frame": Out(1), "mends": Out(1)}
        super().__init__({"i": In(taken), "o": Out(given), **status})

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        # This state describes the latest beat that was taken or made up. It is kept in the form
        # that the handshake and the counters' enables read, as they have time for few gates.
        is_full, is_bottom = (Signal(name=n, reset_less=True) for n in ("is_full", "is_bottom"))
        source_ended = Signal(reset_less=True)  # it was the source's last of a line
        is_short = Signal()  # its line is being filled up
        abandoned = Signal()  # its frame is, after a `cut`

        fills_frame: Value = abandoned if self._can_cut else Const(0)
        if self._fills_frames:
            fills_frame |= self.in_frame & i.valid & i.p.first
        fills: Value = Const(0)
        has_room: Value = Const(1)
        if self._fills_lines:
            fills, has_room = is_short | fills_frame, ~o.valid | o.ready
            m.d.comb += i.ready.eq(has_room & ~fills)
        starts, takes = i.p.first & ~fills, i.valid & i.ready
        is_wanted = i.p.first | self.in_frame & (source_ended | ~is_full)
        m.d.comb += self.mends.eq(has_room & fills | takes & ~is_wanted)

        # Dropped beats are counted too, which saves gates as well.
        steps = has_room & (fills | i.valid)
        new_line = fills_frame & is_full | ~fills & (i.p.first | source_ended)
        announced, kept = self._sizes(m, takes & i.p.first)
        one_beat = Mux(starts, announced["x_limit"][-1], kept["x_limit"][-1])
        two_beats = Mux(starts, announced["two_beats"], kept["two_beats"])
        one_line, two_lines = announced["y_limit"][-1], announced["two_lines"]
        x_ends = _counter(m, "x", steps, new_line, kept["x_limit"], two_beats)
        y_ends = _counter(m, "y", steps & new_line, starts, kept["y_limit"], two_lines)

        # The state after a step.
        full = Mux(new_line, one_beat, is_full | x_ends)
        bottom = Mux(starts, one_line, is_bottom | y_ends)  # if it starts a line
        with m.If(takes):
            m.d.sync += source_ended.eq(i.p.last)
        with m.If(steps):
            m.d.sync += is_full.eq(full)
        with m.If(steps & new_line):
            m.d.sync += is_bottom.eq(bottom)
        m.d.sync += load_enable(has_room, o.valid, fills | i.valid & is_wanted)
        if self._fills_lines:
            inside = starts | self.in_frame
            in_frame = inside & ~(full & Mux(new_line, bottom, is_bottom))
            m.d.comb += o.p.last.eq(is_full)
            m.d.sync += [
                load_enable(steps, self.in_frame, in_frame),
                load_enable(steps, is_short, inside & ~full & Mux(fills, source_ended, i.p.last)),
                abandoned.eq((abandoned | self.cut) & self.in_frame & (in_frame | ~steps)),
            ]
        else:  # no enable waits for `in_frame` here, and gates are faster than its register
            was_inside = Signal()
            m.d.sync += load_enable(steps & new_line, was_inside, starts | was_inside & ~is_bottom)
            m.d.comb += o.p.last.eq(is_full | source_ended)
            m.d.comb += self.in_frame.eq(was_inside & ~(is_bottom & o.p.last))

        taken, given = (Cat(port.p[name] for name in ("first", *self._fields)) for port in (i, o))
        shown = kept
        if self._options.max_size and not self._fills_lines:
            shown = {name: delayed(m, value, 1, name) for name, value in kept.items()}
        held = Signal(len(given), reset_less=True)
        with m.If(has_room):
            m.d.sync += held.eq(taken & (~fills).as_signed())  # a Mux would become a slow reset
        m.d.comb += [
            given.eq(held),
            o.p.end.eq(~self.in_frame),
            o.p.padding.eq(Mux(is_full, shown["padding"], 0)),
        ]
        if self._options.max_size:
            m.d.comb += [o.p.x_limit.eq(shown["x_limit"]), o.p.y_limit.eq(shown["y_limit"])]
        return m

    def _sizes(self, m: Module, loads: Value) -> tuple[Any, Any]:
        """The size of a frame that starts on `i`, and of the frame that is being counted."""
        if self._options.size:
            return fixed_size(self._options), fixed_size(self._options)
        announced = {name: self.i.p[name] for name in size_fields(self._options)}
        if not self._fills_lines:
            return announced, announced
        kept = {k: Signal.like(value, name=k, reset_less=True) for k, value in announced.items()}
        with m.If(loads):
            m.d.sync += [kept[name].eq(value) for name, value in announced.items()]
        return announced, kept


def _counter(m: Module, name: str, step: Value, start: Value, limit: Value, is_two: Value) -> Value:
    """High if the next step is the last of `limit` + 2. `start` comes with the first.

    `limit` is needed from the second step on. The count runs up, and is compared a step ahead: to
    load one that runs down takes a multiplexer behind the carry chain, and 40 MHz on an ECP5.
    """
    count = Signal(len(limit) - 1, name=name, reset_less=True)
    parts = equal_parts(count, limit)
    matches = Signal(len(parts) + 1, name=f"{name}_matches", reset_less=True)
    with m.If(step):
        m.d.sync += [
            count.eq(Mux(start, 1, plus_one(count))),
            matches[:-1].eq(Mux(start, -1, parts)),
            matches[-1].eq(~start | is_two),
        ]
    return matches.all()
