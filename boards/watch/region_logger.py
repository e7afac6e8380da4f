"""Each frame's regions and the camera's health, as items in the ring buffer."""

from amaranth import Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from ...hdl.flops import delayed
from ...hdl.stages.records import exceeds
from ...hdl.streams import free_running
from ..payloads import region_items, status_item
from ..records import STATUS
from .layout import BANK_BITS, WORD_BYTES
from .ring_buffer import FILL, POINTER_BITS, banks

HEALTH = data.StructLayout(
    {name: STATUS[name] for name in ("identified", "streaming", "overflows", "faults")}
)
BACKLOG = 1024  # items; a frame that starts behind so many is dropped whole
_WORD_BITS = 8 * WORD_BYTES  # half an item


class RegionLogger(wiring.Component):
    """While `enable` is high, writes a frame's first `slots` records from `r`, and then a status.

    Records may come 2 clocks apart, and each is written within 2 clocks. Tracked ones come 4 apart,
    and stay for 2 clocks more, as their ids are a second item. Only whole frames are
    written, and only once `begun` is high. If the ring is empty, a status also comes at the start
    and after `timeout` clocks (rounded up to a power of two) without one, so that a host hears of
    a silent camera.
    """

    def __init__(
        self, size: tuple[int, int], record: data.StructLayout, slots: int, timeout: int
    ) -> None:
        self._size, self._slots, self._timer_bits = size, slots, ceil_log2(timeout)
        inputs = {"r": In(free_running(record)), "health": In(HEALTH)}
        inputs |= {"enable": In(1), "begun": In(1)}
        super().__init__(inputs | {"tail": In(POINTER_BITS), "fill": Out(FILL)})

    def elaborate(self, platform: object) -> Module:
        m, r = Module(), self.r
        items = Signal(POINTER_BITS - 1)
        waiting = Signal(POINTER_BITS)  # words
        m.d.comb += self.fill.head.eq(items << 1)
        m.d.sync += waiting.eq(self.fill.head - self.tail)
        admitted, frames = self._admit(m, waiting < 2 * BACKLOG)

        found, full, closing = Signal(len(r.p.x0) + len(r.p.y0) + 1), Signal(), Signal()
        counts = r.valid & admitted & ~exceeds(r.p.x0, r.p.x1)
        m.d.sync += [found.eq(found + counts), full.eq(found >= self._slots)]
        timer = Signal(self._timer_bits + 1, init=1 << self._timer_bits)
        m.d.sync += timer.eq(timer + ~timer[-1])

        region, *details = region_items(m, self._size, r.p)
        health = {name: self.health[name] for name in HEALTH.members}
        status = status_item(m, closes=closing, frames=frames, found=found, **health)

        # A record cannot wait, so it overwrites a status that is half written.
        takes = counts & ~full
        if details:
            follows = delayed(m, takes, 2, "follows", reset=True)
            takes, region = takes | follows, Mux(follows, *details, region)
        tells = self.enable & (closing | timer[-1] & (waiting == 0))
        owes, is_status, closes = Signal(), Signal(), Signal()
        second = Signal(_WORD_BITS, reset_less=True)
        completes, item = owes & ~takes, Mux(takes, region, status)
        m.d.sync += [
            owes.eq(takes | tells & ~owes),
            second.eq(item[_WORD_BITS:]),
            is_status.eq(~takes),
            closes.eq(closing),
            items.eq(items + completes),
        ]
        with m.If(completes & is_status):
            m.d.sync += timer.eq(0)
            with m.If(closes):
                m.d.sync += [closing.eq(0), found.eq(0)]
        with m.If(r.valid & r.p.last & admitted):
            m.d.sync += closing.eq(1)

        word = Mux(completes, second, item[:_WORD_BITS])
        for at, bank in enumerate(banks(self.fill)):
            m.d.comb += [
                bank.en.eq(takes | tells | owes),
                bank.addr.eq(Cat(completes, items)),
                bank.data.eq(word.word_select(at, BANK_BITS)),
            ]
        return m

    def _admit(self, m: Module, room: Value) -> tuple[Value, Value]:
        """Whether this frame is written, and how many have ended since the first that was."""
        r = self.r
        under_way = Signal(reset_less=True)  # the frame has had a record, before a HELLO even
        admitted, counting, frames = Signal(), Signal(), Signal(STATUS["frames"])
        with m.If(r.valid):
            m.d.sync += under_way.eq(~r.p.last)
        with m.Elif(~under_way):
            m.d.sync += admitted.eq(self.begun & room)
        with m.If(r.valid & r.p.last & (admitted | counting)):
            m.d.sync += [frames.eq(frames + 1), counting.eq(1)]
        return admitted, frames
