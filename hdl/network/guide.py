# amaranth: UnusedElaboratable=no
"""The delay line in which the pixels' guides wait for their own frame's context."""

from typing import Any

from amaranth import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ..flops import delayed, load_enable
from ..ram.single_port import SinglePortRam
from .geometry import Geometry
from .line_tracker import LineTracker, line_layout

_PER_WORD = 4  # beats in a word; the RAM is read at the first of them, and written at the last


class GuideDelay(wiring.Component):
    """Delays `i` by `lines` seen lines, in a single-port RAM. It takes one beat a clock.

    `o` follows each `valid` by `latency` clocks. With `in_blocks`, it keeps only the pixels that
    the context sees, and gives each for its whole block. `line_ends` is the `LineTracker`'s.
    """

    latency = SinglePortRam.latency + 4

    def __init__(self, geometry: Geometry, bits: int, lines: int, in_blocks: bool) -> None:
        self._geometry, self._in_blocks = geometry, in_blocks
        kept = (
            (lines, -(-width >> halvings)) if in_blocks else (lines << halvings, width)
            for halvings, width in geometry.widths.items()
        )
        per_word = _PER_WORD * geometry.config.lanes
        self._depth = max((count + 1) * -(-width // per_word) for count, width in kept)
        beats = dict.fromkeys(("valid", "last", "line_ends"), In(1))
        super().__init__(beats | {"line": In(line_layout(geometry)), "i": In(bits), "o": Out(bits)})

    def elaborate(self, platform: Any) -> Module:
        m, bits, line = Module(), len(self.i), self.line
        m.submodules.ram = ram = SinglePortRam(_PER_WORD * bits, self._depth)
        ends_block = is_kept = Value.cast(1)
        if self._in_blocks:
            x = self._geometry.phase_along(m, self.valid, self.last, line.step, 0)
            ends_block, is_kept = self._geometry.ends_block(x, line.step) | self.last, line.is_seen
        place = Signal(_PER_WORD, init=1)  # one-hot, within the word
        following = Mux(self.last, 1, place.rotate_left(1))
        m.d.sync += load_enable(self.valid & ends_block, place, following)

        packed = Signal(_PER_WORD * bits, reset_less=True)
        for at in range(_PER_WORD):
            m.d.sync += load_enable(place[at] & self.valid, packed.word_select(at, bits), self.i)
        # A line's last word may be read and filled by one beat, so it is written a clock later.
        takes = self.valid & ends_block & is_kept
        ends_line = delayed(m, takes & self.last, 1, "ends_line", reset=True)
        writes = delayed(m, takes & place[-1] & ~self.last | ends_line, 1, "writes", reset=True)
        in_word = Signal()
        m.d.sync += load_enable(self.valid, in_word, ~(ends_block & (place[-1] | self.last)))
        reads = delayed(m, self.valid & ~in_word, 1, "reads", reset=True)

        w_addr, r_addr = self._addresses(m, writes, reads)
        m.d.comb += [
            ram.addr.eq(delayed(m, Mux(writes, w_addr, r_addr), 1, "address")),
            ram.w_en.eq(delayed(m, writes, 1, "w_en")),
            ram.w_data.eq(delayed(m, packed, 1, "w_data")),
        ]

        loads = delayed(m, reads, self.latency - 2, "loads")
        shifts = delayed(m, self.valid & ends_block, self.latency, "shifts")
        word, unpacked = delayed(m, ram.r_data, 1, "word"), Signal.like(packed)
        with m.If(loads | shifts):
            m.d.sync += unpacked.eq(Mux(loads, word, unpacked[bits:]))
        m.d.comb += self.o.eq(unpacked)
        return m

    def _addresses(self, m: Module, writes: Value, reads: Value) -> tuple[Value, Value]:
        """Both go round the RAM. The reader waits at the frame's first line until that is due."""
        line, ended = self.line, delayed(m, self.line_ends, LineTracker.settling, "ended")
        w_addr, r_addr, line_start = (
            Signal(range(self._depth), name=name, reset_less=True)
            for name in ("w_addr", "r_addr", "line_start")
        )
        for address, step in (w_addr, writes), (r_addr, reads):
            wraps = delayed(m, address == self._depth - 1, 1, "wraps")  # steps are 2 clocks apart
            with m.If(step):
                m.d.sync += address.eq(Mux(wraps, 0, address + 1))
        if self._in_blocks:  # a block's second line reads the same words again
            with m.If(ended):
                m.d.sync += line_start.eq(r_addr)
            with m.If(ended & ~line.is_seen):
                m.d.sync += r_addr.eq(line_start)
        restarts = Signal(init=1)
        m.d.sync += restarts.eq(ended & line.top)
        with m.If(restarts):
            m.d.sync += w_addr.eq(0)
        with m.If(~line.out_real):
            m.d.sync += r_addr.eq(0)
        return w_addr, r_addr
