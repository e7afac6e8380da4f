"""A user's own module, in a simulator."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil
from pathlib import Path
from time import perf_counter

import numpy as np

from ..diagnosis import Finding
from ..golden import Pipeline
from ..golden.pixels import check_width
from ..hdl import Options
from ..sim.dut import stimulus
from ..sim.dut.bench import DutBench
from ..sim.dut.compiled import CompiledModule
from ..sim.dut.icarus import IcarusModule
from ..sim.dut.mapping import Mapping as PortMapping
from ..sim.dut.matching import match
from ..sim.dut.module import Module, Unreadable
from ..sim.dut.sources import Sources
from ..sim.dut.trace import save_trace
from ..sim.traffic import palettes, random_frames
from ..support.errors import InputError, InputWarning
from ..support.parallel import parallel_map
from ..support.pictures import check_size
from ..support.progress import progress, waiting
from ..support.tools import find_tool
from .comparison import Comparison
from .diagnosed import Diagnosed, Verdict
from .dut_run import DutRun
from .screening import Size
from .target import Outputs

ALL_COLOURS, ICARUS_COLOURS = 1 << 24, 1 << 18
_CHUNK = 1024, 1024
_PROBE = 64, 64
_WINDOWED = 640, 480
_MOST_LEAD_IN = 2
_SEED = 0
_GAP = Finding(
    "gap",
    "Data is lost after a gap or a stall: pixels are wrong that are right without them. "
    "Check which registers wait for valid and ready.",
)

_File = str | os.PathLike[str]


@dataclass(frozen=True)
class Dut:
    """Verilog or SystemVerilog `files`. The other fields are the options of the same names."""

    files: Sequence[_File] | _File
    top: str | None = None
    params: Mapping[str, int] = field(default_factory=dict)
    maps: Mapping[str, str] = field(default_factory=dict)
    ties: Mapping[str, int] = field(default_factory=dict)
    includes: Sequence[_File] = ()

    def sources(self) -> Sources:
        files = [self.files] if isinstance(self.files, str | os.PathLike) else self.files
        for name, value in self.params.items():
            if not isinstance(value, int) or not -(1 << 31) <= value < 1 << 32:
                raise InputError(f"the parameter {name} takes a whole number of 32 bits: {value!r}")
        return Sources([*map(Path, files)], self.top, self.params, [*map(Path, self.includes)])


class DutTarget(Diagnosed):
    """Random pixels go through first, to settle what names cannot and to find the latency.

    `size` is the one that frames must have, if any.
    """

    def __init__(
        self,
        dut: Dut,
        pipeline: Pipeline,
        options: Options,
        simulator: str | None = None,
        stalls: bool = False,
        tolerance: int = 0,
        trace: Path | None = None,
    ) -> None:
        self.module = _module(dut.sources(), simulator)
        mapping = match(self.module, pipeline, options, dut.maps, dut.ties)
        is_live = pipeline.is_network and "i_de" in mapping
        pipeline = replace(
            pipeline, input=mapping.input, previous_frame=pipeline.previous_frame or is_live
        )
        super().__init__(pipeline, mapping.output, tolerance)
        if stalls:
            stimulus.refuse_stalls(mapping, pipeline)
        self.size: Size | None = options.mode.size if options.mode else options.size
        if not (self.size or options.max_size or pipeline.is_per_pixel or "i_width" in mapping):
            self.size = self.module.sources.frame_size
        self._options, self.stalls, self._trace = options, stalls, trace
        self._bench = DutBench(self.module, mapping, pipeline, options)
        self._probe: DutRun | None = None
        self.first_wrong: Comparison | None = None  # of the random frames that `verify` sent

    @property
    def lead_in(self) -> int:
        return self._bench.lead_in

    @property
    def mapping(self) -> PortMapping:
        return self._bench.mapping

    def check_frame(self, width: int, height: int) -> None:
        check_size(width, height)
        check_width(self.pipeline.input, width)
        self._options.check_frame(width, height)
        for role, side in (("i_width", width), ("i_height", height)):
            if role in self.mapping and side >> self.mapping.roles[role][0].width:
                raise InputError(f"{self.mapping.port(role)} has too few bits for {side:,}")

    def verify(self) -> Verdict:
        """All colours in a scrambled order or, where neighbours matter, random frames."""
        width, height = self._verified_size()
        self.check_frame(width, height)
        self._settle(width, height)
        if self.pipeline.is_per_pixel:
            colours = ICARUS_COLOURS if self.module.simulator == "icarus" else ALL_COLOURS
            batches, total = _colour_frames(colours, width, height), colours
        else:
            frames = np.stack(random_frames(self.pipeline, Options(size=(width, height)), seed=1))
            batches, total = iter([frames]), frames[..., 0].size
        started = perf_counter()
        with progress(f"simulating ({self.module.simulator})", total, "px") as bar:
            for run in parallel_map(self._run, batches):
                self._count_run(run)
                bar.update(run.result.wrong.size)
        self.totals.sim_seconds += perf_counter() - started
        if not self.pipeline.is_per_pixel and (wrong := run.result.wrong).any():
            at = int(wrong.any((1, 2)).argmax())
            hardware, software, _ = self._outputs(run.result, None, at)
            count, rgb = int(wrong[at].sum()), run.result.rgb[at]
            self.first_wrong = Comparison(hardware, software, wrong[at], count, 0, None, rgb=rgb)
        return self.totals

    def _verified_size(self) -> tuple[int, int]:
        if self.size:
            return self.size[0], self.size[1] or max(3 * self.size[0] // 4, 1)
        if self._options.max_size:
            return self._options.max_size
        if not self.pipeline.is_per_pixel or "i_width" in self.mapping:
            return _WINDOWED
        return (512, 128) if self.module.simulator == "icarus" else _CHUNK

    def _send(self, frames: list[np.ndarray]) -> Outputs:
        height, width, _ = frames[0].shape
        self.check_frame(width, height)
        with waiting(f"simulating ({self.module.simulator})"):
            self._settle(width, height)
            started = perf_counter()
            run = self._run(np.stack(frames))
            self.totals.sim_seconds += perf_counter() - started
        if self._trace and not self.totals.mismatches and (not self.totals.pixels or run.error):
            save_trace(self._trace, run.capture, run.result.expected, run.first_wrong_clock)
        self._count_run(run)
        return self._outputs(run.result, run.planes)

    def _run(self, frames: np.ndarray) -> DutRun:
        assert self._probe
        seed = _SEED if self.stalls else None
        return DutRun(self._bench, frames, self.tolerance, seed, self._sampling)

    def _count_run(self, run: DutRun) -> None:
        self.totals.cycles += run.capture.clocks
        self._judge(run.result, partial(self._explain, run))

    def _explain(self, run: DutRun) -> list[Finding]:
        assert self._probe
        if not self.stalls:
            return run.faults(self._probe)
        steady = DutRun(self._bench, run.result.rgb, self.tolerance, None, self._probe.sampling)
        findings = steady.faults(self._probe) if steady.error else run.undefined_faults()
        return findings + [_GAP] * (run.error > 2 * steady.error)

    def _settle(self, width: int, height: int) -> None:
        """Take each other polarity, packing or lead-in that brings it closer to golden."""
        if self._probe and (
            self.pipeline.is_per_pixel or self._probe.result.rgb.shape[1:3] == (height, width)
        ):
            return
        frames = self._probe_frames(width, height)
        best = DutRun(self._bench, frames)
        for choices in () if self._probe else self.mapping.doubts:
            roles = best.bench.mapping.roles
            for choice in choices:
                if best.error:
                    mapping = replace(self.mapping, roles=roles | choice)
                    other = DutRun(replace(self._bench, mapping=mapping), frames)
                    best = other if other.is_likelier_than(best) else best
        for lead_in in range(1, _MOST_LEAD_IN + 1):
            if "i_vsync" in self.mapping and best.drops_first_frame:
                later = DutRun(replace(best.bench, lead_in=lead_in), frames)
                best = best if later.drops_first_frame or later.error > best.error else later
        self._probe, self._bench, self._sampling = best, best.bench, best.sampling
        if self.stalls and not self.mapping.valids:  # only gaps tell clocks from pixels
            self._sampling = DutRun(self._bench, frames, seed=_SEED).sampling
        delays = best.capture.delays[: best.capture.line_beats]
        if self.totals.latency is None and len(delays):
            period = np.inf if self.pipeline.is_per_pixel else best.capture.period
            lines, clocks = divmod(max(0, np.median(delays)), period)
            self.totals.latency_lines, self.totals.latency = int(lines), int(clocks)

    def _probe_frames(self, width: int, height: int) -> np.ndarray:
        if not self.pipeline.is_per_pixel:
            frames = np.stack(random_frames(self.pipeline, Options(size=(width, height)))[:1])
            # Patches that are skin only to a module that mixes its channels up.
            frames[:, height // 2 :] = frames[:, : height - height // 2, :, ::-1]
            return frames
        if not (self.size or self._options.max_size or "i_width" in self.mapping):
            width, height = _PROBE
        random = np.random.default_rng(_SEED)
        shape = 1 + (width * height < 1 << 16), height, width
        skin, other = (random.choice(each, shape) for each in palettes(self.pipeline, random))
        return np.where(random.random((*shape, 1)) < 0.5, skin, other)


def _module(sources: Sources, simulator: str | None) -> Module:
    if simulator in ("icarus", "cocotb"):
        return IcarusModule(sources)
    if simulator not in (None, "compiled"):
        raise InputError(f"--dut runs in the simulators compiled and icarus, not {simulator}")
    try:
        if not (simulator or find_tool("c++")):
            raise Unreadable("no C++ compiler was found")
        return CompiledModule(sources)
    except Unreadable as error:
        if simulator or not find_tool("iverilog"):
            raise InputError(f"{error} (--sim icarus reads more, with Icarus Verilog)") from None
        try:
            module = IcarusModule(sources)
        except Unreadable:
            raise error from None
        warnings.warn(f"this uses Icarus, which is far slower: {error}", InputWarning, stacklevel=2)
        return module


def _colour_frames(count: int, width: int, height: int) -> Iterator[np.ndarray]:
    """Neighbours are unlike, so that a wrong clock shows. A sample has the extremes."""
    frames, most = ceil(count / (width * height)), max(1, _CHUNK[0] * _CHUNK[1] // (width * height))
    for first in range(0, frames, most):
        last = min(first + most, frames)
        colours = np.arange(first * width * height, last * width * height, dtype=np.uint32)
        for factor in (0x9E3779, 0x5BD1E9):  # odd, so that no two colours become one
            colours = colours * np.uint32(factor) & 0xFFFFFF
            colours ^= colours >> 12
        rgb = colours.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].copy()
        if count < ALL_COLOURS and not first:
            grid = np.indices((16, 16, 16)).reshape(3, -1).T * 17
            rgb[: len(grid)] = grid
        yield rgb.reshape(-1, height, width, 3)
