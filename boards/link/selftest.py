"""Every colour through the chain, at its full clock."""

from amaranth import Module, Mux, ResetInserter, Signal, Value
from amaranth.lib import crc, wiring
from amaranth.lib.wiring import In, Out

from ...golden.pixels import INPUTS
from .. import wire
from .packets import PAYLOAD

_COLOUR_BITS = 24
_LINE_BITS = 12  # golden's `all_colours` has lines of 4,096 pixels


class SelfTest(wiring.Component):
    """Stands in for `core`, a chain on single pixels. `i` takes a beat in two clocks.

    One clock of `start`, with no pixel in flight, sends all 2^24 colours through the core as one
    frame, a colour a clock. Nothing leaves on `o`; the CRC-32 of the results leaves on `report`.
    """

    def __init__(self, core: wiring.Component, input: str, output: str) -> None:
        self.core, self._input, self._output = core, input, output
        streams = {name: core.signature.members[name] for name in "io"}
        super().__init__({**streams, "start": In(1), "report": Out(PAYLOAD)})

    def elaborate(self, platform: object) -> Module:
        m = Module()
        m.submodules.core = core = self.core
        active = Signal()
        count = Signal(_COLOUR_BITS + 1, reset_less=True)
        swept = count[-1]
        # The count runs on until the core must be empty, so even a dead core gets a checksum.
        drained = swept & count[(core.latency + 3).bit_length()]
        m.d.sync += count.eq(Mux(active, count + 1, 0))

        pixel = Signal(self.i.payload.shape(), reset_less=True)
        line_ends = Signal()
        m.d.sync += [
            line_ends.eq(count[:_LINE_BITS] == 2**_LINE_BITS - 2),
            core.i.valid.eq(Mux(active, ~swept, self.i.valid & ~self.i.ready)),
            pixel.eq(self.i.payload),
        ]
        with m.If(active):
            m.d.sync += [
                *(pixel[name].eq(value) for name, value in self._colour(count).items()),
                pixel.first.eq(~core.i.valid),
                pixel.last.eq(line_ends),
            ]
        m.d.comb += [
            core.i.payload.eq(pixel),
            self.i.ready.eq(core.i.valid & core.i.ready & ~active),
            core.o.ready.eq(self.o.ready | active),  # so that the sweep is never stalled
            self.o.valid.eq(core.o.valid & ~active),
            self.o.payload.eq(core.o.payload),
        ]

        result = core.o.payload[wire.FIELDS[self._output]]
        check = crc.catalog.CRC32_ISO_HDLC(data_width=len(result)).create()
        m.submodules.crc = ResetInserter(self.start)(check)
        m.d.sync += [check.data.eq(result), check.valid.eq(core.o.valid & active)]

        report = self.report
        index = Signal(range(wire.CHECKSUM_BYTES))
        m.d.comb += report.p.kind.eq(wire.Reply.CHECKSUM)
        m.d.sync += [  # `PacketTx` takes a byte in three clocks at most, so these may lag by one
            report.p.byte.eq(check.crc.word_select(index, 8)),
            report.p.last.eq(index.all()),
        ]
        with m.If(self.start):
            m.d.sync += active.eq(1)
        with m.Elif(active & drained):
            m.d.sync += [active.eq(0), report.valid.eq(1)]
        with m.If(report.valid & report.ready):
            m.d.sync += [index.eq(index + 1), report.valid.eq(~report.p.last)]
        return m

    def _colour(self, count: Value) -> dict[str, Value]:
        """The fields of a pixel, as `wire.sweep_results` has them."""
        low, middle, high = (count.word_select(at, 8) for at in range(3))
        if self._input == "ycbcr422":
            return {"y": low, "c": Mux(count[0], high, middle)}
        channels = zip(INPUTS[self._input].items(), (high, middle, low), strict=True)
        return {name: value[-bits:] for (name, bits), value in channels}
