"""Holds a stream's marks to a known frame size, as AMD's UG934 asks of video cores."""

from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ..flops import delayed
from ..options import Options
from ..streams import Fields, fields_of, free_running


class Framer(wiring.Component):
    """Passes the stream `i` to `inner`, whose `o` it shares. It adds no clock and no pause.

    A line ends at `last` or at the frame's width, and the rest of a longer one is dropped. A frame
    starts at `first`, however early; what follows its last line, or a reset, is dropped until then.
    With `max_size`, `i` has the fields `width` and `height`, which count only beside `first`.
    """

    def __init__(self, inner: wiring.Component, options: Options) -> None:
        self._inner, self._options = inner, options
        self.latency, self.window = inner.latency, getattr(inner, "window", None)
        self._passed = fields_of(inner.i)
        self._passed.pop("spare", None)
        largest = zip(("width", "height"), options.max_size or (), strict=False)
        taken = data.StructLayout(self._passed | {key: n.bit_length() for key, n in largest})
        signature = stream.Signature(taken, always_ready=inner.i.signature.always_ready)
        super().__init__({"i": In(signature), "o": Out(inner.o.signature)})

    def elaborate(self, platform: Any) -> Module:
        m, i, lanes = Module(), self.i, self._options.lanes
        m.submodules.u = inner = self._inner
        wiring.connect(m, inner.o, wiring.flipped(self.o))
        fixed = self._options.size
        width, height = map(Const, fixed) if fixed else (i.p.width, i.p.height)
        moves = Signal()
        m.d.comb += moves.eq(i.valid & i.ready)

        def anew(name: str, at_first: Value) -> tuple[Signal, Signal]:
            """A register, and its value for this beat, which a frame's first beat replaces."""
            kept = Signal(len(at_first), name=name, reset_less=True)
            now = Signal(len(at_first), name=f"{name}_now")
            m.d.comb += now.eq(Mux(i.p.first, at_first, kept))
            return kept, now

        frame_width, is_one_beat = width, width <= lanes
        if self._options.max_size:
            kept_width, frame_width = anew("frame_width", width)
            kept_flag, is_one_beat = anew("is_one_beat", is_one_beat)
            with m.If(moves):
                m.d.sync += [kept_width.eq(frame_width), kept_flag.eq(is_one_beat)]
        # What is left includes this beat. The flags are found a beat ahead, for the clock's sake.
        kept_pixels, pixels_left = anew("pixels_left", width)
        kept_lines, lines_left = anew("lines_left", height)
        kept_end, fills_line = anew("fills_line", width <= lanes)
        line_is_over = Signal()
        frame_is_over = Signal(init=1)
        wanted = Signal()
        m.d.comb += wanted.eq(i.p.first | ~(line_is_over | frame_is_over))
        ends_line = i.p.last | fills_line

        m.d.comb += [inner.i.p[name].eq(i.p[name]) for name in self._passed if name != "last"]
        m.d.comb += [inner.i.valid.eq(i.valid & wanted), inner.i.p.last.eq(ends_line)]
        if "spare" in fields_of(inner.i):
            m.d.comb += inner.i.p.spare.eq(Mux(fills_line, -frame_width, 0))
        if not i.signature.always_ready:
            m.d.comb += i.ready.eq(inner.i.ready)

        with m.If(moves & wanted):
            m.d.sync += [
                kept_pixels.eq(Mux(ends_line, frame_width, pixels_left - lanes)),
                kept_end.eq(Mux(ends_line, is_one_beat, pixels_left <= 2 * lanes)),
                kept_lines.eq(Mux(ends_line, lines_left - 1, lines_left)),
                line_is_over.eq(fills_line & ~i.p.last),
                frame_is_over.eq(ends_line & (lines_left == 1)),
            ]
        with m.Elif(moves & i.p.last):
            m.d.sync += line_is_over.eq(0)
        return m


class SpareLanes(wiring.Component):
    """`core`, with the field `spare` on `i`: so many of that beat's highest lanes leave as zeros.

    Its latency and throughput are the core's.
    """

    def __init__(self, core: wiring.Component, fields: Fields) -> None:
        self._core, self._fields, self.latency = core, fields, core.latency
        taken = data.StructLayout(fields_of(core.i) | {"spare": exact_log2(core.lanes)})
        super().__init__({"i": In(free_running(taken)), "o": Out(core.o.signature)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.u = core = self._core
        m.d.comb += [core.i.p[name].eq(self.i.p[name]) for name in fields_of(core.i)]
        m.d.comb += [core.i.valid.eq(self.i.valid), self.o.valid.eq(core.o.valid)]
        m.d.comb += [self.o.p.first.eq(core.o.p.first), self.o.p.last.eq(core.o.p.last)]
        spare = delayed(m, self.i.p.spare, self.latency, "spare")
        used = [Const(1), *(spare < core.lanes - lane for lane in range(1, core.lanes))]
        for name, bits in self._fields.items():
            kept = Cat(each.replicate(bits) for each in used)
            m.d.comb += self.o.p[name].eq(core.o.p[name] & kept)
        return m
