"""DVI without a vendor's primitive: a frame's timing, and pixels as two bits a lane and clock."""

from typing import Any

from amaranth import Cat, Const, DomainRenamer, Module, Mux, Signal, Value
from amaranth.lib import cdc, data, wiring
from amaranth.lib.wiring import In, Out

from ...hdl.timing import TIMINGS, Scan
from .tmds import WORD_BITS, TmdsEncoder

VIDEO = data.StructLayout({"active": 1, "hsync": 1, "vsync": 1, "r": 8, "g": 8, "b": 8})
LANES = 4  # blue, green, red and the clock


def scans(size: tuple[int, int]) -> tuple[Scan, Scan]:
    """640x480p60, whose syncs are active low. A smaller `size` keeps its blanking."""
    mode = TIMINGS["640x480p60"]
    return mode.horizontal._replace(active=size[0]), mode.vertical._replace(active=size[1])


def _in_sync(position: Value, scan: Scan) -> Value:
    start = scan.active + scan.front_porch
    return (position >= start) & (position < start + scan.sync)


class TimingGenerator(wiring.Component):
    """Scans frames of `size`, one pixel a clock. The syncs are active high here."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._scans = across, down = scans(size)
        flags = dict.fromkeys(("active", "hsync", "vsync"), Out(1))
        super().__init__({"x": Out(range(across.total)), "y": Out(range(down.total)), **flags})

    def elaborate(self, platform: Any) -> Module:
        m, x, y = Module(), self.x, self.y
        across, down = self._scans
        m.d.sync += x.eq(x + 1)
        with m.If(x == across.total - 1):
            m.d.sync += [x.eq(0), y.eq(Mux(y == down.total - 1, 0, y + 1))]
        after_hsync_starts = x >= across.active + across.front_porch  # VSYNC changes with that edge
        m.d.comb += [
            self.active.eq((x < across.active) & (y < down.active)),
            self.hsync.eq(_in_sync(x, across)),
            self.vsync.eq(_in_sync(y + after_hsync_starts, down)),
        ]
        return m


class DviTransmitter(wiring.Component):
    """Takes `video` in the domain `pixel`, and gives its lanes in `shift`, at five times that rate.

    Each clock gives a bit for each lane in `rising`, and the next in `falling`. The two clocks
    must come from one source, in any phase.
    """

    video: In(VIDEO)
    rising: Out(LANES)
    falling: Out(LANES)

    def elaborate(self, platform: Any) -> Module:
        m, video = Module(), self.video
        words = []
        for name in "bgr":
            m.submodules[name] = encoder = DomainRenamer("pixel")(TmdsEncoder())
            m.d.comb += [encoder.active.eq(video.active), encoder.byte.eq(video[name])]
            words.append(encoder.word)
        m.d.comb += m.submodules.b.control.eq(~Cat(video.hsync, video.vsync))

        load = self._load(m)
        for lane, word in enumerate([*words, Const(0b00000_11111, WORD_BITS)]):
            bits = Signal(WORD_BITS, name=f"lane{lane}", reset_less=True)
            m.d.shift += bits.eq(Mux(load, word, bits[2:]))
            m.d.shift += Cat(self.rising[lane], self.falling[lane]).eq(bits)
        return m

    def _load(self, m: Module) -> Value:
        """High in every fifth clock, when the words are 2 or 3 clocks old.

        Only the first pixel sets that phase, as jitter would move it if every pixel did.
        """
        began, seen, running, ring = Signal(), Signal(), Signal(), Signal(WORD_BITS // 2)
        m.d.pixel += began.eq(1)
        m.submodules.began = cdc.FFSynchronizer(began, seen, o_domain="shift", reset_less=False)
        m.d.shift += [running.eq(seen), ring.eq(Cat(ring[-1] | seen & ~running, ring))]
        return ring[-1]
