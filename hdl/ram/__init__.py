"""A simple dual-port RAM, generic or built from a family's block RAMs."""

from collections.abc import Iterable
from typing import Any

from amaranth import Const, Module, Shape, ShapeCastable, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

from ...support.families import ECP5
from ..family import ExportPlatform, primitives_for
from ..verilog.memories import LONGEST_CLEARING
from .blank import blank_words
from .blocks import block_count
from .ecp5 import ecp5_ram
from .filled import filled_words
from .ice40 import ice40_ram


class Ram(wiring.Component):
    """A RAM with one write port (`w_en`, `w_addr`, `w_data`) and one read port.

    `r_data` follows `r_addr` by 2 clocks, one word a clock. `r_en` and `r_out_en` enable the
    first and second of those registers, and are high unless driven. A read gives no defined value
    in the clock in which its word is written, in a clock of reset, or beyond `depth`, where
    nothing may be written. A reset keeps the words. The read port is clocked by `r_domain`.
    Without `init` they start as zeros in simulation, but synthesis may not be told so.

    On an ECP5 platform, all but the smallest are DP16KD blocks. Where that takes several rows of
    blocks, `r_data` comes through a multiplexer, so give it a register before much more logic.
    On an iCE40, those that start with contents are SB_RAM40_4K blocks.
    """

    latency = 2

    def __init__(
        self,
        shape: Any,
        depth: int,
        init: Iterable[Any] = (),
        writable: bool = True,
        r_domain: str = "sync",
    ) -> None:
        self.r_domain = r_domain
        self.shape, self.depth, self.init, self.writable = shape, depth, list(init), writable
        address = Shape.cast(range(depth))
        write = {"w_en": In(1), "w_addr": In(address), "w_data": In(shape)} if writable else {}
        read = {"r_addr": In(address), "r_en": In(1, init=1), "r_out_en": In(1, init=1)}
        super().__init__({**write, **read, "r_data": Out(shape)})

    @staticmethod
    def blocks(shape: Any, depth: int, family: str, writable: bool = True) -> int:
        """How many block RAMs it takes in `family`: none if it is small enough to be logic."""
        ExportPlatform(family)  # refuses an unknown one
        return block_count(Shape.cast(shape).width, depth, family, writable)

    def elaborate(self, platform: Any) -> Module:
        family = primitives_for(platform)
        if family and self.blocks(self.shape, self.depth, family.name, self.writable):
            words = self._words()
            if family is ECP5:
                return ecp5_ram(self, words)
            if any(words) and self.r_domain == "sync":
                return ice40_ram(self, words)
        m = Module()
        is_blank = self.writable and not self.init and self.depth > LONGEST_CLEARING
        if is_blank and isinstance(platform, ExportPlatform):
            read = blank_words(m, self)
        elif self.init and not family:
            read = filled_words(m, self, self._words())
        else:
            written = self.w_data if self.writable else None
            read = self.inferred(m, self.shape, self.depth, self.init, written)
        word = Signal(self.shape, reset_less=True)
        m.d.comb += self.r_data.eq(word)
        with m.If(self.r_out_en):
            m.d[self.r_domain] += word.eq(read)
        return m

    def _words(self) -> list[int]:
        if isinstance(self.shape, ShapeCastable):
            fields = self.init + [None] * (self.depth - len(self.init))
            return [Const.cast(self.shape.const(word)).value for word in fields]
        return [int(word) for word in self.init]

    def inferred(self, m: Module, shape: Any, depth: int, init: list[Any], written: Any) -> Value:
        """A `Memory` on this RAM's addresses and enables, and the word that it reads."""
        # Without no_rw_check, synthesis adds logic to define the undefined read.
        m.submodules.words = words = Memory(
            shape=shape, depth=depth, init=init, attrs={"no_rw_check": 1}
        )
        if self.writable:
            write = words.write_port()
            m.d.comb += [write.en.eq(self.w_en), write.addr.eq(self.w_addr)]
            m.d.comb += write.data.eq(written)
        read = words.read_port(domain=self.r_domain)
        m.d.comb += [read.en.eq(self.r_en), read.addr.eq(self.r_addr)]
        return read.data
