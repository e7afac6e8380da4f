# amaranth: UnusedElaboratable=no
"""The harness: sends frames through a circuit in any simulator, and keeps the score."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path
from time import perf_counter
from typing import Self

import numpy as np

from ..golden import Pipeline, Run
from ..golden.pixels import check_width
from ..golden.stages import Planes
from ..golden.tuning import TABLE_ENTRY, Tuning
from ..hdl import Chain, Design, Options
from ..hdl.compatibility import as_built, check_video_frame
from ..hdl.stages.records import record_fields
from ..hdl.timing import Timing
from ..hdl.top import for_harness
from ..support.errors import InputError
from ..support.parallel import stop_if_unwanted
from ..support.pictures import Check
from ..support.progress import progress
from ..support.tools import find_tool
from ..support.totals import Totals
from .cocotb_host import Icarus, Verilator
from .compiled import Compiled
from .flushed import NetworkScoreboard, OrderedScoreboard, PacedScoreboard
from .native import Native
from .netlist import Netlist
from .raster import Raster, VideoScoreboard, least_timing, pins_of
from .records import RecordCheck
from .registers import AxiLiteMaster, SpiMaster
from .scoreboard import Scoreboard
from .simulator import Columns, Simulator
from .traffic import Traffic, bursts
from .waveform import Waveform

SIMULATORS: dict[str, type[Simulator]] = {
    "compiled": Compiled,
    "amaranth": Native,
    "cocotb": Icarus,
    "cocotb-verilator": Verilator,
    "netlist": Netlist,
}
DEFAULT_MAX_SIZE = (8192, 16384)  # for stages, unless a size is given
_PATIENCE = 10_000  # clocks without a beat, after which a circuit counts as hung


def default_simulator() -> str:
    return "compiled" if find_tool("c++") else "amaranth"


def frame_check(pipeline: Pipeline, options: Options) -> Check:
    """What refuses a frame that the bench's circuit would not take, before it is compiled."""
    options = _sized(pipeline, options)
    blanking = Chain(pipeline, options).blanking if options.interface == "video" else None

    def check(width: int, height: int) -> None:
        options.check_frame(width, height)
        check_width(pipeline.input, width)
        if blanking:
            check_video_frame(blanking, options, width, height)

    return check


def _sized(pipeline: Pipeline, options: Options) -> Options:
    if pipeline.is_per_pixel or options.size or options.max_size:
        return options
    return replace(options, max_size=DEFAULT_MAX_SIZE)


class Bench:
    """A context manager around one running circuit.

    `stalls` adds seeded gaps at the input and, where the interface has `ready`, stalls at the
    output. `trace` names a VCD file. `design` takes the place of the pipeline's own circuit.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        options: Options = Options(),  # noqa: B008
        simulator: str | None = None,
        stalls: bool = False,
        seed: int = 0,
        trace: Path | None = None,
        design: Design | None = None,
    ) -> None:
        self.simulator = simulator or default_simulator()
        if self.simulator not in SIMULATORS:
            raise InputError(
                f"unknown simulator {simulator!r}: choose from {', '.join(SIMULATORS)}"
            )
        options = _sized(pipeline, options)
        self.chain = Chain(pipeline, options)
        self.pipeline = pipeline = self.chain.pipeline
        self.options, self.stalls, self.trace = options, stalls, trace
        if stalls and options.interface == "video":
            raise InputError(
                "live video has no gaps or stalls: use --stalls with another interface"
            )
        self.design = design or for_harness(self.chain)
        self.result = Totals()
        self.golden: list[Planes] = []  # of the frames that were last sent
        self.records: RecordCheck | None = None  # of the same frames, with bbox or regions
        self._video = Run(pipeline)
        self._raster: Raster | None = None
        self._is_flipped = self._starts_late = False
        self._random = np.random.default_rng(seed)
        self._waveform = Waveform(self.design.widths)
        self._circuit = SIMULATORS[self.simulator](self.design)
        self.processor = (SpiMaster if options.control == "spi" else AxiLiteMaster)(self._play_idle)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._circuit:
            if self.trace:
                self._waveform.save(self.trace, self._fault_cycle)

    def twin(self) -> Bench:
        """Another of the same circuit, for another core."""
        return Bench(self.pipeline, self.options, self.simulator, design=self.design)

    def send(self, *frames: np.ndarray, reset_after: int | None = None) -> list[Columns]:
        """Send frames back to back, and return each one's outputs by field.

        With `reset_after`, a reset cuts the traffic off after so many clocks. On `video`, each
        change of size is a change of mode.
        """
        for frame in frames:
            self.options.check_frame(frame.shape[1], frame.shape[0])
        modes = groupby(frames, lambda frame: self._is_video and frame.shape)
        self.golden = []
        return [each for _, group in modes for each in self._send(list(group), reset_after)]

    def reset(self) -> None:
        """Start another video: the circuit and golden forget the frames so far."""
        self._play_idle({"rst": np.ones(1, np.uint8)})
        self._video, self._raster = Run(self.pipeline), None

    def pull_cable(self, width: int, height: int) -> None:
        """On `video`, cut a frame off in its first line, with no reset. The next frames come with
        syncs of the other polarity, and start in mid-frame."""
        raster = Raster(self._timing(width, height), self.chain)
        clocks = raster.clocks(np.concatenate([raster.blanking(), raster.frame()[:3]]))
        clocks[-3 * raster.beats.total + max(1, raster.beats.active // 2) :] = 0
        self._play(pins_of(clocks, "i") | {"rst": np.zeros_like(clocks)})
        self._raster, self._is_flipped, self._starts_late = None, not self._is_flipped, True

    def tune(self, pipeline: Pipeline) -> None:
        """Write a tunable circuit's registers, and hold it against `pipeline` from now on."""
        tuning = Tuning.of(pipeline := as_built(pipeline, self.options))
        if not self.options.tunable or tuning.fingerprint != Tuning.of(self.pipeline).fingerprint:
            raise InputError("this circuit cannot be tuned to that model")
        entries = [(TABLE_ENTRY, each) for each in tuning.table.entries] if tuning.table else []
        for index, word in (*tuning.words().items(), *entries):
            self.processor.write(index, word)
        self.pipeline = self._video.pipeline = pipeline  # stages keep what they remember

    @property
    def _is_video(self) -> bool:
        return self.options.interface == "video"

    @property
    def _fault_cycle(self) -> int | None:
        return self.result.first_mismatch.cycle if self.result.first_mismatch else None

    def _send(self, frames: list[np.ndarray], reset_after: int | None) -> list[Columns]:
        board = self._video_scoreboard(frames) if self._is_video else self._scoreboard(frames)
        traffic, self._held = board.traffic, False
        self.golden += traffic.golden
        self.records = RecordCheck(traffic) if self.chain.cascade.records else None
        if reset_after is None:
            self._drain(board)
            if self.records and self.chain.control and self.chain.control.bank:
                fields = record_fields(self.chain.cascade.records)
                self.records.check_snapshot(self.processor.snapshot(fields)[1], fields)
                self._note(board)
        else:
            self._run(board, reset_after + 1, reset=True)
            self._video, self._raster = Run(self.pipeline), None
        self.result.pixels += traffic.pixels * min(board.received, traffic.count) // traffic.count
        self.result.mismatches += sum(each.mismatches for each in (board, self.records) if each)
        pictures = zip(*(traffic.pictures(*each) for each in board.actual.items()), strict=True)
        return [dict(zip(board.actual, each, strict=True)) for each in pictures]

    def _traffic(self, frames: list[np.ndarray]) -> Traffic:
        return Traffic(self.pipeline, self.options.output, frames, self.options.lanes, self._video)

    def _scoreboard(self, frames: list[np.ndarray]) -> Scoreboard:
        traffic, chain, cycle = self._traffic(frames), self.chain, self.result.cycles
        if self.options.max_size:
            traffic.add_sizes()
        if not chain.blanking:
            return Scoreboard(traffic, self.design.latency, chain.edge, cycle)
        if chain.edge:
            return OrderedScoreboard(traffic, chain.latency, None, cycle)
        kind = PacedScoreboard if chain.blanking.overlaps else NetworkScoreboard
        return kind(traffic, chain, cycle, self._busy)

    def _video_scoreboard(self, frames: list[np.ndarray]) -> Scoreboard:
        """With a `max_size`, a new mode's first frame is only measured, so it is not checked."""
        (height, width, _), blanking, lead_in, skipped = frames[0].shape, self.chain.blanking, 0, 0
        if blanking:
            check_video_frame(blanking, self.options, width, height)
        timing = self._timing(width, height)
        if timing.size != (width, height):
            raise InputError(f"a frame is {width}x{height}, which is not the size of {timing.name}")
        if not (self._raster and self._raster.timing == timing):
            self._raster, self._video = Raster(timing, self.chain), Run(self.pipeline)
            lead_in = self._starts_late + bool(blanking and self.options.max_size)
        if self._starts_late:
            lines = timing.vertical.blanking + height // 2
            skipped = lines * self._raster.beats.total + self._raster.beats.active // 2
        self._starts_late, cycle = False, self.result.cycles
        return VideoScoreboard(self._traffic(frames), self._raster, cycle, lead_in, skipped)

    def _timing(self, width: int, height: int) -> Timing:
        timing = self.options.mode or least_timing(self.chain, width, height)
        return replace(timing, active_low=timing.active_low ^ self._is_flipped)

    def _busy(self, clocks: int) -> np.ndarray:
        return bursts(self._random, clocks) if self.stalls else np.ones(clocks, np.uint8)

    def _drain(self, board: Scoreboard) -> None:
        """Run until every beat and record has left, and a while longer: no more may come."""
        blanking, traffic = self.chain.blanking, board.traffic
        widest = max(frame.shape[1] for frame in traffic.frames)
        pause = blanking.idle_after_line(widest) if blanking else 0
        gap = blanking.idle_after_frame(widest) if blanking else 0
        last_beat = board.cycle
        with progress(f"simulating ({self.simulator})", traffic.pixels, "px") as bar:
            while (wanted := self._clocks_wanted(board, pause)) > 0:
                stop_if_unwanted()
                received = board.received
                self._run(board, min(self._circuit.batch, wanted))
                if board.received > received:
                    bar.update(traffic.pixels * board.received // traffic.count - bar.n)
                    last_beat = board.cycle
                elif not self._is_video and board.cycle - last_beat > _PATIENCE + 20 * gap:
                    board.give_up()
                    break
        if not self._is_video:
            idle = max(blanking.frame_gap(widest), blanking.pause, pause) if blanking else 0
            self._run(board, self.design.latency + 2 + idle)
        if self.records:
            started = board.cycle
            while self.records.is_waiting and board.cycle - started < _PATIENCE * (
                not self._is_video
            ):
                self._run(board, 64)
            self.records.finish()
        self._note(board)

    def _clocks_wanted(self, board: Scoreboard, pause: int) -> int:
        if isinstance(board, VideoScoreboard):
            return board.clocks_left
        count = board.traffic.count
        if board.received >= count:
            return 0
        latency = self.design.latency * (count > board.sent)
        return count - board.received + latency + pause + 64 * self.stalls

    def _run(self, board: Scoreboard, clocks: int, reset: bool = False) -> None:
        beats: Columns = {}
        if isinstance(board, VideoScoreboard):
            pins = board.pins(clocks := min(clocks, board.clocks_left))
        else:
            handshakes = [p for p in ("i_valid", "o_ready", "r_ready") if p in self.design.inputs]
            pins = {port: self._busy(clocks) for port in handshakes}
            if isinstance(board, PacedScoreboard):
                pins["i_valid"] = board.offers(clocks)
            pins["i_valid"][0] |= self._held
            ahead = slice(board.sent, board.sent + clocks + 1)
            beats = {port: column[ahead] for port, column in board.traffic.beats.items()}
        pins["rst"] = np.zeros(clocks, np.uint8)
        pins["rst"][-1] = reset

        cycle = self.result.cycles
        seen = self._play(pins, beats)
        self._held = "i_ready" in seen and bool(seen["i_valid"][-1] and not seen["i_ready"][-1])
        expected = board.check(seen)
        if self.records and (unchecked := max(0, board.checks_from - cycle)) < clocks:
            self.records.check({k: v[unchecked:] for k, v in seen.items()}, cycle + unchecked)
        self._note(board)
        if self.trace:
            self._waveform.add(cycle, self._driven(beats, seen) | seen, expected, self._fault_cycle)

    def _play(self, pins: Columns, beats: Columns | None = None) -> Columns:
        started = perf_counter()
        seen = pins | self._circuit.run(pins, beats)
        self.result.sim_seconds += perf_counter() - started
        self.result.cycles += len(pins["rst"])
        return seen

    def _play_idle(self, pins: Columns) -> Columns:
        """With no pixel and, unless `pins` has one, no reset."""
        zeros = np.zeros(len(next(iter(pins.values()))), np.uint8)
        if self._raster:
            self._raster.has_locked = False  # it stands still meanwhile
        ports = {"i_valid", "i_de", "rst"} & self.design.inputs.keys()
        return self._play(dict.fromkeys(ports, zeros) | pins)

    def _note(self, board: Scoreboard) -> None:
        found = board.first_mismatch or (self.records.first_mismatch if self.records else None)
        self.result.first_mismatch = self.result.first_mismatch or found

    def _driven(self, beats: Columns, seen: Columns) -> Columns:
        """The payload that the simulator's source put on the inputs, clock by clock."""
        if not beats:
            return {}
        came = seen["i_valid"] & seen.get("i_ready", 1)
        beat = came.cumsum() - came
        return {
            port: np.pad(column, (0, 1)).take(beat, mode="clip")
            ^ (1 - seen["i_valid"]) * column.dtype.type((1 << self.design.widths[port]) - 1)
            for port, column in beats.items()
        }
