"""The harness: sends frames through a circuit in any simulator, and keeps the score."""

from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import Self

import numpy as np

from ..golden import Pipeline, Run
from ..golden.pixels import check_width
from ..golden.stages import Planes
from ..golden.tuning import TABLE_ENTRY, Tuning
from ..hdl import Design, Options, with_plain_streams
from ..support.errors import InputError
from ..support.parallel import stop_if_unwanted
from ..support.progress import progress
from ..support.tools import find_tool
from .cocotb_host import Icarus, Verilator
from .compiled import Compiled
from .native import Native
from .netlist import Netlist
from .records import RecordCheck
from .registers import write_words
from .scoreboard import Mismatch, Scoreboard
from .simulator import Columns, Simulator
from .staged import OrderedScoreboard, PacedScoreboard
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


def check_frame(pipeline: Pipeline, options: Options, width: int, height: int) -> None:
    """Refuse a frame that the bench's circuit would not take, without building it."""
    _sized(pipeline, options).check_frame(width, height)
    check_width(pipeline.input, width)


def _sized(pipeline: Pipeline, options: Options) -> Options:
    if pipeline.is_per_pixel or options.size or options.max_size or options.interface == "video":
        return options
    return replace(options, max_size=DEFAULT_MAX_SIZE)


@dataclass
class Result:
    """`mismatches` counts the clocks with a wrong output; `sim_seconds` is the simulator's own."""

    pixels: int = 0
    mismatches: int = 0
    cycles: int = 0
    sim_seconds: float = 0.0
    first_mismatch: Mismatch | None = None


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
        self.pipeline, self.options, self.stalls, self.trace = pipeline, options, stalls, trace
        self.design = design or with_plain_streams(pipeline, options)
        self.result = Result()
        self.golden: list[Planes] = []  # of the frames that were last sent
        self.records: RecordCheck | None = None  # of the same frames, with bbox or regions
        self._video = Run(pipeline)
        component = self.design.component
        self._staged = None if pipeline.is_per_pixel else getattr(component, "inner", component)
        self._random = np.random.default_rng(seed)
        self._waveform = Waveform(self.design.widths)
        self._circuit = SIMULATORS[self.simulator](self.design)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._circuit:
            if self.trace:
                self._waveform.save(self.trace, self._fault_cycle)

    def send(self, *frames: np.ndarray, reset_after: int | None = None) -> list[Columns]:
        """Send frames back to back, and return each one's outputs by field.

        With `reset_after`, a reset cuts the traffic off after so many clocks.
        """
        for frame in frames:
            self.options.check_frame(frame.shape[1], frame.shape[0])
        traffic = Traffic(
            self.pipeline, self.options.output, frames, self.options.lanes, self._video
        )
        self.golden = traffic.golden
        if self.options.max_size:
            traffic.add_sizes()
        board = self._scoreboard(traffic)
        self.records = RecordCheck(traffic) if "r_valid" in self.design.outputs else None
        self._held = False
        if reset_after is None:
            self._drain(board)
            self._run(board, self._tail(frames[-1].shape[1]))  # nothing more may come out
            self._drain_records(board)
        else:
            self._run(board, reset_after + 1, reset=True)
            self._video = Run(self.pipeline)
        self.result.pixels += traffic.pixels * min(board.received, traffic.count) // traffic.count
        self.result.mismatches += board.mismatches + (
            self.records.mismatches if self.records else 0
        )
        pictures = zip(*(traffic.pictures(*each) for each in board.actual.items()), strict=True)
        return [dict(zip(board.actual, each, strict=True)) for each in pictures]

    def reset(self) -> None:
        """Start another video: the circuit and golden forget the frames so far."""
        self._circuit.run({"rst": np.ones(1, np.uint8), "i_valid": np.zeros(1, np.uint8)})
        self.result.cycles += 1
        self._video = Run(self.pipeline)

    def tune(self, pipeline: Pipeline) -> None:
        """Write a tunable circuit's registers, and hold it against `pipeline` from now on."""
        tuning = Tuning.of(pipeline)
        if not self.options.tunable or tuning.fingerprint != Tuning.of(self.pipeline).fingerprint:
            raise InputError("this circuit cannot be tuned to that model")
        entries = [(TABLE_ENTRY, each) for each in tuning.table.entries] if tuning.table else []
        self.result.cycles += write_words(self._circuit, [*tuning.words().items(), *entries])
        self.pipeline, self._video = pipeline, Run(pipeline)

    def _scoreboard(self, traffic: Traffic) -> Scoreboard:
        design, cycle = self.design, self.result.cycles
        if self._staged is None:
            window = getattr(design.component, "window", None)
            return Scoreboard(traffic, design.latency, window, cycle)
        if self._staged.is_bare:
            return PacedScoreboard(traffic, self._staged, cycle, self._busy)
        return OrderedScoreboard(traffic, design.latency, None, cycle)

    def _busy(self, clocks: int) -> np.ndarray:
        return bursts(self._random, clocks) if self.stalls else np.ones(clocks, np.uint8)

    def _tail(self, width: int) -> int:
        rest = 0 if self._staged is None else self._staged.pace.long_rest_at(width)
        return self.design.latency + 2 + rest + self._line_rest(width)

    def _line_rest(self, width: int) -> int:
        """What a network adds to each line."""
        if self._staged is None or not self.pipeline.is_network:
            return 0
        return self._staged.idle_after_line_at(width)

    @property
    def _fault_cycle(self) -> int | None:
        return self.result.first_mismatch.cycle if self.result.first_mismatch else None

    def _drain(self, board: Scoreboard) -> None:
        count, last_beat = board.traffic.count, board.cycle
        widest = max(frame.shape[1] for frame in board.traffic.frames)
        patience = _PATIENCE + (
            0 if self._staged is None else 20 * self._staged.idle_after_frame(widest)
        )
        with progress(f"simulating ({self.simulator})", board.traffic.pixels, "px") as bar:
            while (remaining := count - board.received) > 0:
                stop_if_unwanted()
                wanted = remaining + (count > board.sent) * self.design.latency
                wanted += self._line_rest(widest)
                self._run(board, min(self._circuit.batch, wanted + 64 * self.stalls))
                if board.received > count - remaining:
                    bar.update(board.traffic.pixels * board.received // count - bar.n)
                    last_beat = board.cycle
                elif board.cycle - last_beat > patience:
                    board.give_up()
                    self.result.first_mismatch = self.result.first_mismatch or board.first_mismatch
                    break

    def _drain_records(self, board: Scoreboard) -> None:
        if self.records:
            started = board.cycle
            while self.records.is_waiting and board.cycle - started < _PATIENCE:
                self._run(board, 64)
            self.records.finish()
            self.result.first_mismatch = self.result.first_mismatch or self.records.first_mismatch

    def _run(self, board: Scoreboard, clocks: int, reset: bool = False) -> None:
        pins: Columns = {
            port: self._busy(clocks)
            for port in ("i_valid", "o_ready", "r_ready")
            if port in self.design.inputs
        }
        if isinstance(board, PacedScoreboard):
            pins["i_valid"] = board.offers(clocks)
        pins["i_valid"][0] |= self._held
        pins["rst"] = np.zeros(clocks, np.uint8)
        pins["rst"][-1] = reset
        ahead = slice(board.sent, board.sent + clocks + 1)
        beats = {port: column[ahead] for port, column in board.traffic.beats.items()}

        started = perf_counter()
        seen = pins | self._circuit.run(pins, beats)
        self.result.sim_seconds += perf_counter() - started

        self._held = "i_ready" in seen and bool(seen["i_valid"][-1] and not seen["i_ready"][-1])
        expected = board.check(seen)
        self.result.first_mismatch = self.result.first_mismatch or board.first_mismatch
        if self.records:
            self.records.check(seen, self.result.cycles)
            self.result.first_mismatch = self.result.first_mismatch or self.records.first_mismatch
        if self.trace:
            self._waveform.add(
                self.result.cycles, self._driven(beats, seen) | seen, expected, self._fault_cycle
            )
        self.result.cycles += clocks

    def _driven(self, beats: Columns, seen: Columns) -> Columns:
        """The payload that the simulator's source put on the inputs, clock by clock."""
        came = seen["i_valid"] & seen.get("i_ready", 1)
        beat = came.cumsum() - came
        return {
            port: np.pad(column, (0, 1)).take(beat, mode="clip")
            ^ (1 - seen["i_valid"]) * column.dtype.type((1 << self.design.widths[port]) - 1)
            for port, column in beats.items()
        }
