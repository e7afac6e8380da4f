# amaranth: UnusedElaboratable=no
"""A pipeline's stages around its classifier, joined by ticks."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from amaranth import Cat, Const, Module
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from ...golden import Network, Pipeline
from ...golden.pixels import INPUTS
from ...golden.stages import Phase, Stage
from ...support.errors import InputError
from ..core import Core
from ..line_buffers import Flow
from ..network import network_circuit
from ..options import Options
from ..stage import StageCircuit, StageConfig
from ..streams import Fields, beat, fields_of, free_running

Circuits = Mapping[type[Stage], Callable[[Any, StageConfig], StageCircuit]]


class PerPixel(StageCircuit):
    """A `Core` that gives the wanted fields, with the tags beside it."""

    def __init__(self, config: StageConfig, pipeline: Pipeline, tunable: bool = False) -> None:
        super().__init__(config)
        self.core = Core(pipeline.per_pixel, config.wanted, config.lanes, tunable)
        self.latency = self.core.latency

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.core = core = self.core
        m.d.comb += core.i.valid.eq(self.i.valid)
        m.d.comb += [core.i.p[name].eq(self.i.p[name]) for name in fields_of(core.i)]
        flow = Flow.of(self.i, self.config, ()).later(m, self.latency)
        m.d.comb += [self.o.p[name].eq(flow.tags[name]) for name, _ in flow.tags.shape()]
        m.d.comb += [self.o.p[name].eq(core.o.p[name]) for name in self.config.wanted]
        m.d.comb += self.o.valid.eq(core.o.valid)
        return m


class Chain(wiring.Component):
    """Ticks on `i`; on `o` a beat for each, which is part of a frame if it is `real`.

    The timing is that of `circuits`, one after another. `records` is the stream of a stage that
    reports regions, if there is one.
    """

    def __init__(self, pipeline: Pipeline, options: Options, makers: Circuits) -> None:
        self._fields, self._lanes = pipeline.fields(options.output), options.lanes
        self.circuits = _circuits(pipeline, options, makers)
        self.latency = sum(each.latency for each in self.circuits)
        self.records = next((each.r for each in self.circuits if hasattr(each, "r")), None)
        given = data.StructLayout({**beat(self._fields, self._lanes).members, "real": 1})
        super().__init__(
            {"i": In(free_running(self.circuits[0].i.p.shape())), "o": Out(free_running(given))}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        for at, circuit in enumerate(self.circuits):
            m.submodules[f"stage{at}"] = circuit
            if hasattr(circuit, "boxes"):
                circuit.boxes = self.records
        wiring.connect(m, wiring.flipped(self.i), self.circuits[0].i)
        for before, after in pairwise(self.circuits):
            wiring.connect(m, before.o, after.i)
        last = self.circuits[-1].o
        m.d.comb += self.o.valid.eq(last.valid)
        m.d.comb += [self.o.p[name].eq(last.p[name]) for name in ("first", "last", "real")]
        for name, bits in self._fields.items():
            spare = Cat(each.replicate(bits) for each in (Const(0), *last.p.spare[1:]))
            m.d.comb += self.o.p[name].eq(last.p[name] & ~spare)
        return m


def _circuits(pipeline: Pipeline, options: Options, makers: Circuits) -> list[StageCircuit]:
    """Works back from the output, so that only fields and stages that it needs are built."""
    size = options.size or options.max_size
    assert size
    bits = {name: each for part in pipeline.parts for name, each in part.writes.items()}
    wanted: Fields = pipeline.fields(options.output)
    circuits: list[StageCircuit] = []

    def add(given: Fields, make: Callable[[StageConfig], StageCircuit]) -> None:
        nonlocal wanted
        circuits.insert(0, make(StageConfig(given, wanted, options.lanes, size)))
        wanted = given

    def add_parts(phases: set[Phase]) -> None:
        for part in reversed([each for each in pipeline.parts if each.phase in phases]):
            if part.phase is Phase.REGIONS or part.writes.keys() & wanted.keys():
                if type(part) not in makers:
                    raise InputError(f"the stage {part} has no circuit; it runs in software only")
                names = [name for name in wanted if name not in part.writes] + list(part.reads)
                given = {name: bits.get(name, 8) for name in names if name != "regions"}
                add(given, partial(makers[type(part)], part))

    phases = {part.phase for part in pipeline.parts}
    # The classifier may have a cheaper way to its mask.
    if Phase.SCORE not in phases and not pipeline.is_network:
        phases.remove(Phase.THRESHOLD)
    add_parts(phases - {Phase.BALANCE})
    seen = replace(pipeline, input="rgb888") if Phase.BALANCE in phases else pipeline
    if isinstance(seen.engine, Network):
        add(INPUTS[seen.input], partial(network_circuit, seen.engine))
    else:
        add(INPUTS[seen.input], lambda config: PerPixel(config, seen, options.tunable))
    add_parts({Phase.BALANCE})
    if seen.input != pipeline.input:
        add(INPUTS[pipeline.input], lambda config: PerPixel(config, pipeline))
    return circuits
