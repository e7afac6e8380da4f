# amaranth: UnusedElaboratable=no
"""The one circuit that a pipeline becomes, behind any interface."""

from typing import Any

from amaranth import Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..golden import Pipeline
from ..golden.pixels import INPUTS
from .cascade import Cascade
from .compatibility import as_built, check, check_timing
from .control import Control
from .control.region_bank import has_region_bank
from .frames.blanking import Blanking
from .frames.size import size_ports
from .interfaces.axis import axis_bus, pack, unpack
from .interfaces.edge import Edge
from .interfaces.record_fifo import RecordFifo
from .interfaces.stream_input import BareInput, StalledInput, TrimmedInput, input_beat
from .interfaces.video import VideoInput, VideoOutput, most_skew, video
from .limits import check_line_buffers
from .options import Options
from .streams import MARKS, beat, copy_fields, fields_of, forward, frame_marks


class Chain(wiring.Component):
    """An input, the `Cascade` of engine and stages, and an output. One beat a clock.

    A pixel leaves `latency` clocks after it came, and as many lines as `blanking` says, which is
    None if the pipeline takes any stream of pixels. Parts that nothing needs are left out.

    | Ports | When |
    |---|---|
    | `i`, `o` | streams, or on `video` structs; on `axis`, `s_axis` and `m_axis` instead |
    | `o_overrun` | on `bare` and `video`, with a `blanking` |
    | `r` | with `bbox` or `regions`; it can be stalled on `stream` and `axis` |
    | `s_axil` or `spi`, and `irq` | a `Control`'s; on `board`, the registers' `bus` instead |
    | `threshold`, `scores` | with a `score_tap` |
    """

    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        check(pipeline := as_built(pipeline, options), options)
        self.pipeline, self.options = pipeline, options
        self._taken, self._given = INPUTS[pipeline.input], pipeline.fields(options.output)
        interface, needs_frames = options.interface, options.score_tap or not pipeline.is_per_pixel
        is_trimmed = bool(options.size or options.max_size) and interface not in ("video", "board")
        marks = {**MARKS, "padding": options.lanes} if is_trimmed else MARKS
        self.cascade = Cascade(
            pipeline,
            options,
            frame_marks(options.lanes) if needs_frames else marks,
            most_skew=most_skew(needs_frames) if interface == "video" else 0,
        )
        self.blanking = Blanking.of(self.cascade.circuits, options) if needs_frames else None
        if self.blanking:
            check_line_buffers(self.lines, options.frame[0])
        check_timing(self.blanking, options)

        self._output = None
        if interface == "video":
            self._output = VideoOutput(self.cascade.o.p.shape(), self._given, options.lanes)
        late = self._output.latency if self._output else 0
        self._input = self._make_input(is_trimmed, late)
        early = self._input.latency if self._input else 0
        self.edge = self._records = None
        self._stalls = interface not in ("bare", "video")
        if self._stalls and not options.always_ready:
            self.edge = Edge(self.cascade, ready_latency=0 if self.blanking else early)
        if self.cascade.records and interface in ("stream", "axis"):
            self._records = RecordFifo(self.cascade.records)
        self.control = None
        if (options.control or options.tunable) and interface != "board":
            self.control = Control(
                options, self.cascade.records if has_region_bank(pipeline, options) else None
            )
        self.latency = early + (self.edge or self.cascade).latency + late
        super().__init__(self._pixel_ports() | self._other_ports())

    @property
    def lines(self) -> int:
        """By how many the widest frame is late."""
        return self.blanking.lines_late(self.options.frame[0]) if self.blanking else 0

    def _make_input(self, is_trimmed: bool, late: int) -> Any:
        fields, options, blanking = self._taken, self.options, self.blanking
        if options.interface == "video":
            later = self.cascade.latency + late
            return VideoInput(fields, options, blanking, self.cascade.skew, later)
        if blanking:
            kind = BareInput if options.interface == "bare" else StalledInput
            return kind(fields, options, blanking)
        return TrimmedInput(fields, options) if is_trimmed else None

    def streams(self) -> tuple[stream.Signature, stream.Signature]:
        """The pixels' way in and out, as plain streams."""
        taken, given = input_beat(self._taken, self.options), beat(self._given, self.options.lanes)
        return (
            stream.Signature(taken, always_ready=not self._stalls),
            stream.Signature(given, always_ready=not self.edge),
        )

    def _pixel_ports(self) -> dict[str, Any]:
        options, lanes = self.options, self.options.lanes
        if options.interface == "video":
            return {"i": In(video(self._taken, lanes)), "o": Out(video(self._given, lanes))}
        if options.interface == "axis":
            sides = {f"i_{side}": In(bits) for side, bits in size_ports(options).items()}
            taken, given = axis_bus(self._taken, lanes), axis_bus(self._given, lanes)
            return {"s_axis": In(taken), "m_axis": Out(given), **sides}
        taken, given = self.streams()
        return {"i": In(taken), "o": Out(given)}

    def _other_ports(self) -> dict[str, Any]:
        inner = self.cascade.signature.members
        ports = {name: inner[name] for name in ("r", "bus", "threshold", "scores") if name in inner}
        if self._records:
            ports["r"] = self._records.signature.members["r"]
        if self.control:
            ports = {name: ports[name] for name in ports if name != "bus"} | self.control.ports
        return ({"o_overrun": Out(1)} if self.blanking and not self._stalls else {}) | ports

    def elaborate(self, platform: Any) -> Module:
        m, cascade, options = Module(), self.cascade, self.options
        m.submodules.u = self.edge or cascade
        if source := self._input:
            m.submodules.source = source
            m.d.comb += cascade.restart.eq(source.restart)
            wiring.connect(m, source.pacing, cascade.pacing)
        if "o_overrun" in self.signature.members:
            m.d.comb += self.o_overrun.eq(source.overrun)

        if self._output:
            self._connect_video(m, self._output)
        elif options.interface == "axis":
            i, o = (each.create(path=(n,)) for each, n in zip(self.streams(), "io", strict=True))
            unpack(m, self.s_axis, i, self._taken, options.lanes)
            pack(m, o, self.m_axis, self._given, options.lanes)
            m.d.comb += [i.p[side].eq(getattr(self, f"i_{side}")) for side in size_ports(options)]
            self._connect_streams(m, i, o)
        else:
            self._connect_streams(m, self.i, self.o)
        self._connect_others(m)
        return m

    def _connect_video(self, m: Module, sink: VideoOutput) -> None:
        source, cascade = self._input, self.cascade
        m.submodules.sink = sink
        m.d.comb += [source.i.eq(self.i), self.o.eq(sink.o)]
        m.d.comb += [sink.hsync.eq(source.hsync), sink.vsync.eq(source.vsync)]
        wiring.connect(m, source.o, cascade.i)
        wiring.connect(m, cascade.o, sink.i)

    def _connect_streams(self, m: Module, i: Any, o: Any) -> None:
        source, edge = self._input, self.edge
        if self.blanking:
            m.d.comb += self.cascade.mends.eq(source.mends)
        body = edge or self.cascade
        m.d.comb += [*copy_fields(i, (source or body).i), *copy_fields(body.o, o)]
        if source:
            m.d.comb += copy_fields(source.o, body.i)
        is_flush_line = ~body.o.p.real if "real" in fields_of(body.o) else None
        if is_flush_line is not None:
            m.d.comb += o.valid.eq(body.o.valid & ~is_flush_line)
        if not self._stalls:
            return
        if edge:
            takes = o.ready if is_flush_line is None else o.ready | is_flush_line
            m.d.comb += edge.o.ready.eq(takes)
        if self.blanking:
            m.d.comb += [source.o.ready.eq(body.i.ready), i.ready.eq(source.i.ready)]
            return
        m.d.comb += i.ready.eq(body.i.ready)
        if source:
            m.d.comb += source.i.valid.eq(i.valid & body.i.ready)

    def _connect_others(self, m: Module) -> None:
        cascade = self.cascade
        if self._records:
            m.submodules.records = self._records
            wiring.connect(m, cascade.r, self._records.i)
        if cascade.records:
            wiring.connect(m, (self._records or cascade).r, wiring.flipped(self.r))
        if control := self.control:
            m.submodules.control = control
            forward(m, self, control, control.ports)
            if self.options.tunable:
                wiring.connect(m, control.tuning, cascade.bus)
            if control.bank:
                wiring.connect(m, cascade.largest, control.bank.i)
                m.d.comb += control.bank.abandons.eq(cascade.abandons)
        elif self.options.tunable:
            wiring.connect(m, wiring.flipped(self.bus), cascade.bus)
        if self.options.score_tap:
            m.d.comb += cascade.threshold.eq(self.threshold)
            wiring.connect(m, cascade.scores, wiring.flipped(self.scores))


class Core(Chain):
    """The chain on the `bare` interface: free-running streams `i` and `o`, with any gaps."""

    def __init__(
        self, pipeline: Pipeline, output: str = "mask", lanes: int = 1, **options: Any
    ) -> None:
        super().__init__(pipeline, Options("bare", output, lanes, **options))
