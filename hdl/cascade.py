# amaranth: UnusedElaboratable=no
"""The middle of the chain: input format, white balance, engine and stages, one after another."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from amaranth import Cat, Const, Module, ResetInserter, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from ..golden import Network, Pipeline
from ..golden.pixels import INPUTS
from ..golden.stages import Phase, Stage
from ..golden.tuning import Tuning, thresholds_apart
from .chroma_pairs import ChromaPairs
from .control.region_bank import RegionBank, has_region_bank
from .engines import Classifier
from .flops import delayed
from .network import network_circuit
from .options import Options
from .pixel_engine import PixelEngine
from .records import RecordPath
from .stage import PACING, StageCircuit, StageConfig
from .stages import CIRCUITS
from .stages.boxes import BoxesCircuit
from .stages.fail_safe import FailSafeCircuit
from .stages.records import record_layout
from .streams import Fields, beat, copy_fields, free_running
from .tuning.registers import BUS, Registers
from .tuning.threshold import ThresholdLatch, one_change_at_a_time

_YCBCR = {"y": 8, "cb": 8, "cr": 8}


class Cascade(wiring.Component):
    """Takes beats with `marks` on `i`, and gives the output's fields on `o`. One beat a clock.

    It cannot be stalled, and its timing is that of `circuits`, one after another. The pixels come
    `skew` clocks before their marks. `restart` resets all but the registers, `mends` tells of a
    broken frame, and `pacing` is for a network. Where the options ask for them, it has the regions'
    records on `r`, a `RegionBank`'s on `largest`, the registers' `bus`, and `threshold` with the
    beats that meet it on `scores`.
    """

    def __init__(
        self, pipeline: Pipeline, options: Options, marks: Fields, most_skew: float = 0
    ) -> None:
        self._pipeline, self._options, self.skew = pipeline, options, 0
        self._can_restart = "real" in marks and options.interface in ("bare", "video")
        self._tuning = Tuning.of(pipeline) if options.tunable else None
        self._registers = Registers(self._tuning) if self._tuning else None
        fields, self.records = pipeline.fields(options.output), record_layout(pipeline, options)
        self._config = StageConfig(
            given=fields,
            wanted=fields,
            lanes=options.lanes,
            size=options.frame,
            marks=marks,
            threshold=pipeline.threshold,
            records=self.records,
            is_fixed=bool(options.size),
            is_raster=options.interface == "video",
            family=options.family,
        )
        self.circuits: list[StageCircuit] = []
        self._names: list[str] = []
        self._by_phase: dict[Phase, Any] = {}
        self._latches: list[ThresholdLatch] = []
        self._build(most_skew)
        self.latency = sum(each.latency for each in self.circuits)

        shown = {name: marks[name] for name in ("first", "last", "real") if name in marks}
        ports = {
            "i": In(self.circuits[0].i.signature.flip()),
            "o": Out(free_running(beat(fields, options.lanes, shown))),
            "restart": In(1),
            "mends": In(1),
            "pacing": In(PACING),
        }
        self._path = None
        if self.records:
            sink_clocks = RegionBank.clocks * has_region_bank(pipeline, options)
            self._path = RecordPath(self.records, sink_clocks, self._can_restart)
            sorting = (c.sorting_clocks for c in self.circuits if isinstance(c, BoxesCircuit))
            self._by_phase[Phase.REGIONS].idle_after_frame += self._path.clocks + sum(sorting)
            ports["r"] = Out(free_running(self.records))
            if sink_clocks:
                ports |= {"largest": Out(stream.Signature(self.records)), "abandons": Out(1)}
        if options.tunable:
            ports["bus"] = In(BUS)
        if options.score_tap:
            ports["threshold"] = In(8, init=pipeline.threshold)
            ports["scores"] = Out(free_running(beat({"score": 8}, options.lanes)))
        super().__init__(ports)

    def _build(self, most_skew: float) -> None:
        """It works back from the output, so that only the fields that are needed are made."""
        pipeline, options = self._pipeline, self._options
        balances = [part for part in pipeline.parts if part.phase is Phase.BALANCE]
        parts = pipeline.parts[len(balances) :]
        if not (thresholds_apart(pipeline) or options.score_tap):
            parts = tuple(part for part in parts if part.phase is not Phase.THRESHOLD)
        self._add_parts(parts)

        has_pairs = pipeline.input == "ycbcr422" and options.lanes == 1
        source = _YCBCR if has_pairs else INPUTS[pipeline.input]
        seen = INPUTS["rgb888"] if balances else source
        self._engine: StageCircuit
        if isinstance(pipeline.engine, Network):
            make = partial(network_circuit, pipeline.engine, pipeline.previous_frame, options)
            self._engine = self._add("network", seen, make)
        else:
            # Registers change with the first beat's marks, so those cannot lag.
            skew = 0 if balances or has_pairs or options.tunable else most_skew
            classifier = Classifier(pipeline, self._tuning, self._registers)
            engine = self._add("u", seen, lambda c: PixelEngine(c, classifier, skew))
            self._engine, self.skew = engine, engine.skew
        self._add_parts(balances)
        if seen != source:
            self._add("to_rgb", source, lambda c: PixelEngine(c, Classifier(pipeline, None, None)))
        if has_pairs:
            self._add("pairs", INPUTS[pipeline.input], ChromaPairs)

    def _add_parts(self, parts: Iterable[Stage]) -> None:
        bits = {name: n for part in self._pipeline.parts for name, n in part.writes.items()}
        bits["has_context"] = 1
        is_live = self._options.score_tap or (self._tuning and self._tuning.has_threshold)
        for part in reversed(list(parts)):
            wanted = self._config.given
            if part.phase is not Phase.REGIONS and not part.writes.keys() & wanted.keys():
                continue
            names = [name for name in wanted if name not in part.writes] + list(part.reads)
            given = {name: bits.get(name, 8) for name in names}
            latched = {"threshold": 8} if is_live and part.follows_threshold else {}
            circuit = self._add(part.name, given | latched, partial(CIRCUITS[type(part)], part))
            self._by_phase[part.phase] = circuit
            if latched:
                self._latches.insert(0, self._add("latch", given, ThresholdLatch))

    def _add[C: StageCircuit](
        self, name: str, given: Fields, make: Callable[[StageConfig], C]
    ) -> C:
        self._config = replace(self._config, given=given, wanted=self._config.given)
        self.circuits.insert(0, circuit := make(self._config))
        self._names.insert(0, name)
        return circuit

    def elaborate(self, platform: Any) -> Module:
        m, restart = Module(), self.restart
        restarts: dict[StageCircuit, Value] = {}
        for at, (name, circuit) in enumerate(zip(self._names, self.circuits, strict=True)):
            # It travels along the stages, as one net for them all would be slow.
            restarts[circuit], placed = restart, circuit
            if self._can_restart:
                placed = ResetInserter(restart)(circuit)
                restart = delayed(m, restart, min(1, circuit.latency), "restart", reset=True)
            m.submodules[name if name == "u" else f"{name}{at}"] = placed
            if circuit.workload:
                wiring.connect(m, wiring.flipped(self.pacing), circuit.pacing)
        wiring.connect(m, wiring.flipped(self.i), self.circuits[0].i)
        for before, after in pairwise(self.circuits):
            wiring.connect(m, before.o, after.i)
        self._give_pixels(m)
        if self._path:
            self._give_records(m, self._path, restarts[self._by_phase[Phase.REGIONS]])
        if isinstance(last := self.circuits[-1], FailSafeCircuit):
            self._guard(m, last)
        self._tune(m, restarts)
        return m

    def _give_pixels(self, m: Module) -> None:
        last = self.circuits[-1].o
        m.d.comb += copy_fields(last, self.o)
        if "padding" in self._config.marks:
            for name, bits in self._pipeline.fields(self._options.output).items():
                padding = Cat(each.replicate(bits) for each in (Const(0), *last.p.padding[1:]))
                m.d.comb += self.o.p[name].eq(last.p[name] & ~padding)
        if self._options.score_tap:
            scores = self._by_phase[Phase.THRESHOLD].i
            m.d.comb += copy_fields(scores, self.scores)
            m.d.comb += self.scores.valid.eq(scores.valid & scores.p.real)

    def _give_records(self, m: Module, path: RecordPath, restart: Value) -> None:
        m.submodules.records = path
        finder = self._by_phase[Phase.REGIONS]
        if self._can_restart:
            m.d.comb += path.restart.eq(delayed(m, restart, bool(path.clocks), "restart"))
        wiring.connect(m, finder.r, path.i)
        wiring.connect(m, path.r, wiring.flipped(self.r))
        if "largest" in path.signature.members:
            wiring.connect(m, path.largest, wiring.flipped(self.largest))
            m.d.comb += self.abandons.eq(path.restart)
        lag = 0  # the boxes are delayed as the beats are
        for circuit in self.circuits[self.circuits.index(finder) :]:
            if isinstance(circuit, BoxesCircuit):
                m.d.comb += circuit.boxes.valid.eq(delayed(m, path.o.valid, lag, "box", reset=True))
                m.d.comb += circuit.boxes.p.eq(delayed(m, path.o.p, lag, "box"))
            lag += circuit.latency

    def _guard(self, m: Module, fail_safe: FailSafeCircuit) -> None:
        """Its news must not overtake a restart."""
        clocks = self._can_restart * sum(min(1, each.latency) for each in self.circuits[:-1])
        enters = self.i.valid & self.i.p.first
        m.d.comb += fail_safe.enters.eq(delayed(m, enters, clocks, "enters", reset=True))
        m.d.comb += fail_safe.broken.eq(delayed(m, self.mends, clocks + 1, "broken", reset=True))

    def _tune(self, m: Module, restarts: dict[StageCircuit, Value]) -> None:
        starts: Value = self._engine.i.valid & self._engine.i.p.first
        if self._latches:
            most = self.latency + 2 * sum(each.lines + 1 for each in self.circuits)
            latches = {latch: restarts[latch] for latch in self._latches}
            starts = one_change_at_a_time(m, starts, restarts[self._engine], latches, most)
        level = Signal(8, init=self._pipeline.threshold)
        m.d.comb += [latch.level.eq(level) for latch in self._latches]
        if registers := self._registers:
            m.submodules.registers = registers
            wiring.connect(m, wiring.flipped(self.bus), registers.bus)
            m.d.comb += registers.frame_starts.eq(starts)
        if self._options.score_tap:
            with m.If(starts):
                m.d.sync += level.eq(self.threshold)
        elif registers and self._latches:
            m.d.comb += level.eq(registers.threshold)
