# amaranth: UnusedElaboratable=no
"""The largest regions of a whole frame, as registers."""

from functools import reduce
from operator import or_
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...golden import Pipeline
from ...golden import region_registers as registers
from ...golden.stages.region import MOST_REGIONS
from ...golden.tuning import WORD_BITS
from ..bus import register_bus
from ..flops import delayed, position
from ..options import Options
from ..ram import Ram
from ..stages.records import record_fields


def has_region_bank(pipeline: Pipeline, options: Options) -> bool:
    return bool(options.control) and pipeline.has("regions")


class RegionBank(wiring.Component):
    """Stores each frame's ranked records from `i`, in at most `clocks` each. `abandons` gives up a
    frame that is half stored. `bus` is always ready, and a read takes `read_latency` clocks.

    The RAM has two halves. Reads see one, which changes only when a write to STATUS swaps them.
    A swap waits while a frame is being stored. `irq` says that a swap would bring a newer frame.
    """

    clocks, read_latency = 20, 2 + Ram.latency

    def __init__(self, record: data.StructLayout) -> None:
        taken = {"i": In(stream.Signature(record)), "abandons": In(1)}
        super().__init__(taken | {"bus": In(register_bus(registers.ALL_WORDS)), "irq": Out(1)})
        self._stride = registers.words_per_region(record.members)

    def elaborate(self, platform: Any) -> Module:
        m, i, bus, words = Module(), self.i, self.bus, self._words()
        m.submodules.regions = ram = Ram(max(map(len, words)), 2 * MOST_REGIONS * self._stride)
        front, storing = Signal(), Signal()

        turns = Signal(self._stride)  # one bit for each word
        arrives = i.valid & ~delayed(m, i.valid, 1, "offered", reset=True)
        m.d.sync += [turns.eq(Cat(arrives, turns)), i.ready.eq(turns[-1])]
        writes = delayed(m, turns.any() & ~i.p.last, 1, "writes", reset=True)
        closes = delayed(m, i.ready & i.p.last, 1, "closes", reset=True)
        address = position(m, len(ram.w_addr), writes | closes, closes, "address")
        word = reduce(or_, (Mux(turn, each, 0) for turn, each in zip(turns, words, strict=True)))
        m.d.comb += [ram.w_en.eq(writes), ram.w_addr.eq(Cat(address[:-1], ~front))]
        m.d.comb += ram.w_data.eq(delayed(m, word, 1, "word"))

        stored, count = (Signal(range(MOST_REGIONS + 1), name=n) for n in ("stored", "count"))
        frames, frame, asked, swaps = _slow_count(m, closes), Signal(WORD_BITS), Signal(), Signal()
        is_whole = delayed(m, closes, 1, "is_whole", reset=True)
        asks = delayed(m, bus.valid & bus.write & (bus.address == registers.STATUS), 1, "asks")
        m.d.sync += [
            storing.eq(arrives | storing & ~is_whole),
            swaps.eq(asked & ~storing & self.irq & ~swaps),
            asked.eq(asks | asked & storing),
            self.irq.eq(is_whole | self.irq & ~swaps),
        ]
        with m.If(closes):
            m.d.sync += stored.eq(address[exact_log2(self._stride) :])
        with m.If(swaps):
            m.d.sync += [front.eq(~front), frame.eq(frames), count.eq(stored)]
        with m.If(delayed(m, self.abandons, 1, "abandoned") & storing):
            m.d.sync += [
                each.eq(0) for each in (storing, turns, i.ready, writes, closes, address, self.irq)
            ]

        self._read(
            m,
            ram,
            front,
            count,
            {registers.STATUS: Cat(self.irq, asked | asks | swaps), registers.FRAME: frame},
        )
        return m

    def _words(self) -> list[Value]:
        """Each field in its place, with no zeros above the last."""
        words: list[Value] = [Cat()] * self._stride
        for name in sorted(record_fields(self.i.p.shape()), key=registers.PLACES.__getitem__):
            at, bit = divmod(registers.PLACES[name].bit, WORD_BITS)
            words[at] = Cat(words[at], Const(0, bit - len(words[at])), self.i.p[name][:WORD_BITS])
            if len(self.i.p[name]) > WORD_BITS:
                words[at + 1] = self.i.p[name][WORD_BITS:]
        return words

    def _read(
        self, m: Module, ram: Ram, front: Value, count: Value, others: dict[int, Value]
    ) -> None:
        """The places beyond `count` read as zeros, and not as an older frame's regions."""
        bus, address = self.bus, delayed(m, self.bus.address, 1, "r_addr")
        m.d.comb += [bus.ready.eq(1), ram.r_addr.eq(Cat(address[: len(ram.r_addr) - 1], front))]
        is_listed = address[-1] & (address[exact_log2(self._stride) : -1] < count)
        region = Mux(delayed(m, is_listed, Ram.latency, "is_listed"), ram.r_data, 0)
        chosen = (
            Mux(delayed(m, address == at, 1, "is_read"), value, 0)
            for at, value in (others | {registers.COUNT: count}).items()
        )
        m.d.sync += bus.r_data.eq(reduce(or_, chosen, region))


def _slow_count(m: Module, step: Value) -> Value:
    """A word that counts in two halves, for a short carry chain. The upper lags by a clock."""
    low = position(m, WORD_BITS // 2, step, 0, "frames")
    carry = delayed(m, step & delayed(m, low.all(), 1, "is_full"), 1, "carry", reset=True)
    return Cat(low, position(m, WORD_BITS // 2, carry, 0, "more_frames"))
