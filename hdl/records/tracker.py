# amaranth: UnusedElaboratable=no
"""`track`, between frames: a table of boxes, searched one side a clock."""

from typing import Any

from amaranth import Array, Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from ...golden.stages.region import BOX, MOST_REGIONS, TRACK_BITS
from ...golden.stages.track import LONGEST_GAP, SLACK
from ..flops import delayed, position, toggles
from ..ram import Ram
from ..stages.records import exceeds, without

_SLOT_BITS = exact_log2(MOST_REGIONS)
_LABEL, _CLAIM = 4, 5  # a slot's words after its box: the id and age; the claimant and distance
_READ = Ram.latency + 1  # clocks from an address to its word
_SEARCHED = _READ + 6  # clocks from a search's last address until its choice stands
_DECIDED = _READ + 4  # and from then until the table can be written


class Tracker(wiring.Component):
    """Takes a frame's ranked records on `i` twice, and gives them on `o` with an id and an age.

    The first time, each region claims the nearest track, unless a nearer one has. The second time,
    it finds its claim or else a spare slot, and stores its box there. A record must stay on `i`
    until it is taken, and takes `clocks` for both times together.
    """

    clocks = 5 * MOST_REGIONS + 2 * (_SEARCHED + _DECIDED + _CLAIM + 10)

    def __init__(self, record: data.StructLayout) -> None:
        found = without(record, *TRACK_BITS)
        super().__init__({"i": In(stream.Signature(found)), "o": Out(stream.Signature(record))})
        x, y = (1 << len(self.i.p[side]) for side in ("x0", "y0"))
        self._distance = range(2 * (x + y) + SLACK)
        self._slot, self._word = Signal(_SLOT_BITS, name="slot"), Signal(3, name="word")
        self._is_second = Signal(name="is_second")
        self._rank = Signal(_SLOT_BITS, name="rank")
        self._next_id = Signal(TRACK_BITS["id"], name="next_id")

    def elaborate(self, platform: Any) -> Module:
        m, i, o, is_second = Module(), self.i, self.o, self._is_second
        done = Signal()
        starts, frame_ends = self._handshake(m, done)
        choice, nearest = (
            Signal(_SLOT_BITS, reset_less=True),
            Signal(self._distance, reset_less=True),
        )
        claim = Cat(self._rank, nearest)
        label = Cat(o.p.age, o.p.id[_SLOT_BITS:])
        m.submodules.table = table = Ram(max(len(claim), len(label)), MOST_REGIONS << 3)
        m.d.comb += table.r_addr.eq(Cat(self._word, self._slot))
        searching, decides, writing = self._sequence(m, starts, choice, done)

        # `_READ` clocks after an address: the word, and the region's own side.
        sides = Array(i.p[each] for each in BOX)
        side = delayed(
            m, Value.cast(sides[delayed(m, self._word[:2], _READ - 1, "word")]), 1, "side"
        )
        slot, stored = delayed(m, self._slot, _READ, "slot"), delayed(m, table.r_data, 1, "stored")
        claimed = Signal(MOST_REGIONS)
        live = _recently_seen(m, claimed, frame_ends)
        is_claimed, is_live = (_flag(m, each, self._slot) for each in (claimed, live))
        searches = delayed(m, searching, _READ, "searches", reset=True)
        nearer, found = self._find_nearest(m, starts, searches & is_live, side, stored, nearest)
        better, is_own = self._find_slot(m, starts, searches, stored, is_claimed, is_live)
        candidate = Mux(is_second, *(delayed(m, slot, clocks, "slot") for clocks in (1, 4)))
        with m.If(nearer | better):
            m.d.sync += choice.eq(candidate)

        is_nearest = delayed(m, exceeds(stored[_SLOT_BITS:], nearest), 1, "is_nearest")
        wins = Signal(reset_less=True)
        with m.If(decides):
            m.d.sync += wins.eq(is_second | found & (is_nearest | ~is_claimed))
        self._label(m, decides & is_second, is_own, choice, stored)

        word = delayed(m, self._word, _READ, "late_word")
        writes = delayed(
            m,
            writing & wins & (is_second | (self._word == _CLAIM)),
            _READ + 1,
            "writes",
            reset=True,
        )
        m.d.comb += [
            table.w_en.eq(writes),
            table.w_addr.eq(Cat(delayed(m, word, 1, "written"), choice)),
            table.w_data.eq(delayed(m, Mux(word[2], Mux(word[0], claim, label), side), 1, "data")),
        ]
        # As gates: an iCE40 gives each bit's own set and reset a whole tile.
        chosen = Cat(writes & (choice == each) for each in range(MOST_REGIONS))
        m.d.sync += claimed.eq((claimed | chosen) & ~frame_ends.as_signed())
        return m

    def _handshake(self, m: Module, done: Value) -> tuple[Value, Value]:
        """When the work on a region starts, and when a frame is over."""
        i, o, is_second = self.i, self.o, self._is_second
        busy = Signal()
        arrives = delayed(m, i.valid & ~busy, 1, "arrives", reset=True)
        is_last = delayed(m, i.p.last, 1, "is_last")
        finishes = done | arrives & is_last
        moved = delayed(m, i.ready, 1, "moved", reset=True)
        m.d.comb += [o.p[name].eq(i.p[name]) for name, _ in i.p.shape()]
        m.d.sync += [
            busy.eq(i.valid),
            i.ready.eq(finishes & ~is_second | o.valid & o.ready),
            o.valid.eq(finishes & is_second | o.valid & ~o.ready),
        ]
        with m.If(moved):
            m.d.sync += [
                self._rank.eq(Mux(is_last, 0, self._rank + 1)),
                is_second.eq(is_second ^ is_last),
            ]
        starts = delayed(m, arrives & ~is_last, 1, "starts", reset=True)
        return starts, delayed(m, moved & is_last & is_second, 1, "frame_ends", reset=True)

    def _sequence(self, m: Module, starts: Value, choice: Value, done: Value) -> list[Value]:
        """The table's address: through all slots from the next id's, and then the chosen one."""
        slot, word, is_second = self._slot, self._word, self._is_second
        searching, steps, writing = Signal(), Signal(), Signal()
        ends = steps & position(m, _SLOT_BITS, steps, 0, "searched").all()
        chosen = delayed(m, ends, _SEARCHED, "chosen", reset=True)
        decides = delayed(m, chosen, _DECIDED - 2, "decides", reset=True)
        writes, written = delayed(m, decides, 1, "decided", reset=True), writing & (word == _CLAIM)
        m.d.sync += [
            searching.eq(starts | searching & ~ends),
            steps.eq(Mux(is_second, starts | searching & ~ends, searching & (word[:2] == 2))),
            writing.eq(writes | writing & ~written),
        ]
        m.d.comb += done.eq(delayed(m, written, _READ + 1, "done", reset=True))
        with m.If(starts):
            m.d.sync += [slot.eq(self._next_id), word.eq(Mux(is_second, _CLAIM, 0))]
        with m.Elif(chosen):
            m.d.sync += [slot.eq(choice), word.eq(Mux(is_second, _LABEL, _CLAIM))]
        with m.Elif(writes):
            m.d.sync += word.eq(0)
        with m.Elif(writing):
            m.d.sync += word.eq(word ^ toggles(word, Const(1)))
        with m.Elif(searching):
            m.d.sync += slot.eq(slot ^ toggles(slot, steps))
            m.d.sync += word[:2].eq(word[:2] ^ toggles(word[:2], ~is_second))
        return [searching, decides, writing]

    def _find_nearest(
        self, m: Module, starts: Value, counts: Value, side: Value, stored: Value, nearest: Value
    ) -> tuple[Value, Value]:
        """High 4 clocks after the last side of each nearest track so far; and if there is one."""
        p, word = self.i.p, delayed(m, self._word[:2], _READ, "side_word")
        difference = delayed(m, side - stored[: len(side)], 1, "difference")
        sign = delayed(m, difference[-1], 1, "sign")
        flipped = delayed(m, difference[:-1] ^ difference[-1].replicate(len(side)), 1, "flipped")
        total, distance = (
            Signal(self._distance, name=n, reset_less=True) for n in ("total", "distance")
        )
        is_first = delayed(m, word == 0, 2, "is_first")
        m.d.sync += total.eq((Cat(1, Mux(is_first, 0, total)) + Cat(sign, flipped))[1:])
        is_whole = delayed(m, counts & word.all() & ~self._is_second, 3, "is_whole", reset=True)
        nearer = delayed(m, is_whole & exceeds(nearest, total), 1, "nearer", reset=True)
        m.d.sync += distance.eq(total)

        width, height = (
            delayed(m, (b - a)[: len(a)], 1, "extent") for a, b in ((p.x0, p.x1), (p.y0, p.y1))
        )
        reach = delayed(m, width + height, 1, "reach")
        found = Signal(reset_less=True)
        with m.If(nearer):
            m.d.sync += [nearest.eq(distance), found.eq(1)]
        with m.If(delayed(m, starts, 1, "reaches")):
            m.d.sync += [nearest.eq(2 * reach + SLACK), found.eq(0)]
        return nearer, found

    def _find_slot(
        self, m: Module, starts: Value, counts: Value, claim: Value, claimed: Value, live: Value
    ) -> tuple[Value, Value]:
        """High a clock after each slot that is the best yet: its own, then a free one, then that of
        a missing region. And whether its own is among them."""
        is_own = claimed & (claim[:_SLOT_BITS] == self._rank)
        merits = Cat(is_own | ~claimed, is_own | ~claimed & ~live, is_own)
        merit = delayed(m, Mux(counts & self._is_second, merits, 0), 1, "merit", reset=True)
        best = Signal(len(merit), reset_less=True)
        m.d.sync += best.eq((best | merit) & ~starts.as_signed())
        return (merit & ~best).any(), best[-1]

    def _label(self, m: Module, decides: Value, is_own: Value, slot: Value, stored: Value) -> None:
        o, next_id = self.o, self._next_id
        age, high = stored[: len(o.p.age)], stored[len(o.p.age) :]
        wraps = delayed(m, exceeds(next_id[:_SLOT_BITS], slot), 1, "wraps")
        new_high = delayed(m, next_id[_SLOT_BITS:] + wraps, 1, "new_high")
        older = delayed(m, age + 1, 1, "older")
        with m.If(decides):
            m.d.sync += o.p.id.eq(Cat(slot, Mux(is_own, high, new_high)))
            m.d.sync += o.p.age.eq(Mux(is_own, older | older[-1].as_signed(), 0))
        with m.If(delayed(m, decides & ~is_own, 1, "is_new", reset=True)):
            m.d.sync += next_id.eq(o.p.id + 1)


def _recently_seen(m: Module, seen: Value, frame_ends: Value) -> Value:
    """The slots that were `seen` within the longest gap, and the frame before that."""
    within: Value = seen
    for frames in range(1, LONGEST_GAP + 2):
        sooner, within = within, Signal(MOST_REGIONS, name=f"seen_within{frames}")
        with m.If(frame_ends):
            m.d.sync += within.eq(seen | sooner)
    return within


def _flag(m: Module, flags: Value, slot: Value) -> Value:
    """A slot's flag, as late as its words are. One clock is too short for the whole multiplexer."""
    four = delayed(m, flags.word_select(slot[2:], 4), 1, "flags")
    return delayed(m, four.bit_select(delayed(m, slot[:2], 1, "among"), 1), _READ - 1, "flag")
