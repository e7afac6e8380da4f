# amaranth: UnusedElaboratable=no
"""Which pixels belong together: the control half of `regions`.

A *patch* is a run of columns with skin on this line or the one above, and is always connected.
Regions cannot cross, so along a line they nest like brackets. A mark on each region's leftmost and
rightmost pixel of the line above therefore says everything: no labels, and no table of merges.
"""

from typing import Any

from amaranth import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ..flops import at_line_start, delayed, equal, position
from ..ram import Ram
from .records import record_bits

_READ = Ram.latency + 1  # clocks; a block RAM lies too far away for any logic behind it


def step(x_bits: int) -> data.StructLayout:
    """What to do with the sums of the patch at column `x`.

    - `skin`: add this pixel. `above` is the one above it, and `top` says that there is none.
    - `load`: add the region whose leftmost pixel on the line above is here.
    - `resume`: add the region that was suspended last.
    - `suspend`: the patch has ended, and its region goes on further along the line above.
    - `finish`: the patch has ended, and its region is whole as far as this line.
    """
    flags = ["skin", "above", "top", "load", "resume", "suspend", "finish", "line_end", "frame_end"]
    return data.StructLayout(dict.fromkeys(flags, 1) | {"x": x_bits})


def marks(x_bits: int) -> wiring.Signature:
    """Writes to the two RAMs that describe a line. `left` has the mask and the leftmost marks, and
    `right` the rightmost ones. `keeps` says that they mark a whole region's two ends."""

    def port(bits: int) -> wiring.Member:
        return Out(wiring.Signature({"en": Out(1), "addr": Out(x_bits), "data": Out(bits)}))

    return wiring.Signature({"left": port(2), "right": port(1), "keeps": Out(1)})


class RegionScanner(wiring.Component):
    """A `step` for each `valid` pixel, `latency` clocks later, and one more after each line.

    After a frame it scans a blank line by itself. Lines must lie `pause` clocks apart, in which
    the `marks` of one line are written.
    """

    latency = _READ + 1

    def __init__(self, size: tuple[int, int], pause: int) -> None:
        self._width, self._pause, self._bits = size[0], pause, record_bits(size)["x0"]
        pixel = dict.fromkeys(("valid", "skin", "top", "last", "end"), In(1))
        super().__init__(pixel | {"marks": In(marks(self._bits)), "step": Out(step(self._bits))})

    def elaborate(self, platform: Any) -> Module:
        m, out = Module(), self.step
        blank = Signal()  # the line below the frame
        left = Signal(signed(self._bits + 1), init=-2)  # of its pixels, less 2
        blank_ends = left[-1]
        valid, last = self.valid | blank, Mux(blank, blank_ends, self.last)
        x = position(m, self._bits, valid, last, "x")
        with m.If(self.valid & self.top | blank):  # the top line counts it up
            m.d.sync += left.eq(left + Cat(1, blank).as_signed())
        blank_starts = delayed(m, self.valid & self.end, self._pause, "blank_starts", reset=True)
        m.d.sync += blank.eq(blank_starts | blank & ~blank_ends)

        def read(value: Value, name: str) -> Any:
            return delayed(m, value, _READ, name, reset=True)

        # A line's last marks may be written just as the next line's first column is read.
        collides = self.marks.keeps & at_line_start(m, valid, last)
        collides = delayed(m, collides, Ram.latency, "collides")

        def line(name: str) -> Value:
            port = getattr(self.marks, name)
            m.submodules[name] = ram = Ram(len(port.data), 1 << self._bits)
            m.d.comb += [ram.r_addr.eq(x), ram.w_en.eq(port.en), ram.w_addr.eq(port.addr)]
            m.d.comb += ram.w_data.eq(port.data)
            is_marked = collides & equal(m, port.addr, 0, f"{name}_is_first")
            return ram.r_data | is_marked.replicate(len(port.data))

        here, skin = delayed(m, x, _READ, "x"), read(self.valid & self.skin, "skin")
        beats, has_above = read(valid, "valid"), self.valid & ~self.top | blank
        was_skin, is_leftmost = line("left")
        is_above = was_skin & delayed(m, has_above, Ram.latency, "has_above", reset=True)
        above = delayed(m, is_above, 1, "above", reset=True)
        leftmost = delayed(m, is_above & is_leftmost, 1, "leftmost", reset=True)
        rightmost = delayed(m, is_above & line("right"), 1, "rightmost", reset=True)
        line_end = delayed(m, read(valid & last, "last"), 1, "line_end", reset=True)
        frame_end = delayed(m, read(blank & blank_ends, "end"), 1, "frame_end", reset=True)

        in_patch = Signal()
        patch_ends = in_patch & (line_end | beats & ~skin & ~above)
        m.d.sync += in_patch.eq(skin | above | in_patch & ~patch_ends)

        holds = Signal()  # the patch has the sums of the innermost open region
        closes = rightmost & ~leftmost
        held = self._brackets(m, leftmost & ~rightmost, closes, holds)
        m.d.sync += holds.eq(above & ~rightmost | closes & held | holds & ~closes & ~patch_ends)

        m.d.sync += [
            out.x.eq(here),
            out.skin.eq(skin),
            out.above.eq(above),
            out.top.eq(read(self.valid & self.top, "top")),
            out.load.eq(leftmost),
            out.resume.eq(above & ~leftmost & ~holds),
            out.suspend.eq(patch_ends & holds),
            out.finish.eq(patch_ends & ~holds),
            out.line_end.eq(line_end),
            out.frame_end.eq(frame_end),
        ]
        return m

    def _brackets(self, m: Module, opens: Value, closes: Value, holds: Value) -> Value:
        """A stack with a bit for each open region: whether it has joined the one around it.

        It shifts a clock late, for speed. Only a close can directly follow an open.
        """
        stack = Signal((self._width + 2) // 4 + 1, reset_less=True)
        pushes, moves = delayed(m, opens, 1, "pushes"), delayed(m, opens | closes, 1, "moves")
        bit = delayed(m, holds, 1, "holds")
        with m.If(moves):
            m.d.sync += stack.eq(Mux(pushes, Cat(bit, stack), stack[1:]))
        return Mux(pushes, bit, stack[0])
