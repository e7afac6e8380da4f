"""Makes whole frames of whatever a camera sends."""

from typing import Any

from amaranth import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.streams import PIXEL


class WholeFrames(wiring.Component):
    """Passes the stream `i` to `o`, which carries only frames of exactly `size`.

    A short line is filled with black, and so is the rest of a frame when the next one starts early
    or `cut` is high. The rest of a long line, and all between frames, is dropped even while `o`
    is stalled. `fault` pulses once for each frame that needed any of this.

    One pixel every two clocks, offered a clock after it was. Every output is a register.
    """

    i: In(stream.Signature(PIXEL))
    o: Out(stream.Signature(PIXEL))
    cut: In(1)
    fault: Out(1)

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        super().__init__()

    def elaborate(self, platform: Any) -> Module:
        m, i, o = Module(), self.i, self.o
        width, height = self._size
        x, y = Signal(range(width)), Signal(range(height))
        ends_line, is_last_line = Signal(), Signal()  # a clock late, which the half rate allows
        m.d.sync += [ends_line.eq(x == width - 1), is_last_line.eq(y == height - 1)]
        in_frame, fills_line, fills_frame, trims_line = (Signal() for _ in range(4))

        offered = i.valid & ~i.ready & ~self.cut
        fills = fills_line | fills_frame
        is_wanted = Mux(i.p.first, ~in_frame, in_frame & ~trims_line)
        takes = offered & is_wanted & ~fills & ~o.valid
        drops = offered & ~i.p.first & (~is_wanted | fills_frame)
        ends_early = in_frame & (self.cut | offered & i.p.first)
        m.d.sync += [i.ready.eq(takes | drops), o.valid.eq(Mux(o.valid, ~o.ready, takes | fills))]
        with m.If(~o.valid):
            m.d.sync += [o.p.first.eq(~in_frame), o.p.last.eq(ends_line)]
            m.d.sync += [o.p[name].eq(Mux(fills, 0, i.p[name])) for name in "rgb"]

        with m.If(ends_early):
            m.d.sync += fills_frame.eq(1)
        with m.If(drops & i.p.last):
            m.d.sync += trims_line.eq(0)
        with m.If(takes):
            m.d.sync += [
                in_frame.eq(1),
                fills_line.eq(i.p.last & ~ends_line),
                trims_line.eq(~i.p.last & ends_line),
            ]
        with m.If(takes | fills & ~o.valid):
            m.d.sync += x.eq(x + 1)
            with m.If(ends_line):
                m.d.sync += [x.eq(0), y.eq(y + 1), fills_line.eq(0)]
                with m.If(is_last_line):
                    m.d.sync += Cat(y, in_frame, fills_frame).eq(0)

        is_wrong = Signal()
        counted = Signal(init=1)  # what comes before the first frame is no fault
        m.d.sync += is_wrong.eq(ends_early | drops | takes & (i.p.last ^ ends_line))
        m.d.sync += self.fault.eq(is_wrong & ~counted)
        with m.If(takes & i.p.first):
            m.d.sync += counted.eq(0)
        with m.Elif(is_wrong | self.cut & ~in_frame):
            m.d.sync += counted.eq(1)
        return m
