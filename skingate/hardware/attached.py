"""A board on a serial port, or a simulated one, held against the software model."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..boards import wire
from ..boards.host import Host, LinkError
from ..boards.port import connect
from ..golden import Pipeline, all_colours
from ..golden.pipeline import Run
from ..golden.stages.regions import Region
from ..software.detector import DEFAULT_MODEL, Model, load_model, require_classifier
from ..support.frames import Order, Picture, as_rgb
from ..support.progress import progress, waiting
from .comparison import Comparison, first_difference

if TYPE_CHECKING:
    from ..sim.terminal import Terminal

SIMULATED = "sim"
_SIMULATED_TIMEOUT = 5  # seconds: a simulated self-test is silent for far longer than a real one
_SIMULATED_SIZE = 4096, 4096  # with stages or a network

Device = str | os.PathLike[str]


@dataclass(frozen=True)
class Sweep:
    """The self-test's checksum of all colours' results, from the board and from software."""

    pixels: int
    hardware: int
    software: int

    @property
    def equal(self) -> bool:
        return self.hardware == self.software


class Attached:
    """Runs pictures and the self-test on a board, and keeps the pictures' totals."""

    def __init__(self, host: Host, pipeline: Pipeline, terminal: "Terminal | None") -> None:
        self.host, self.identity = host, host.identity
        self.pixels = self.mismatches = self.records_dropped = 0
        self.first_mismatch: str | None = None
        self.seconds = 0.0
        self._pipeline, self._terminal = pipeline, terminal

    @property
    def cycles(self) -> int | None:
        return self._terminal.cycles if self._terminal else None

    @property
    def sim_seconds(self) -> float | None:
        return self._terminal.seconds if self._terminal else None

    def compare(self, rgb: np.ndarray) -> Comparison:
        """A picture by itself. It goes through twice if a stage acts on the frame before."""
        compare = self.start_video()
        if not self._pipeline.needs_a_frame_first:
            return compare(rgb)
        first, second = compare(rgb), compare(rgb)
        mismatches, cycles = first.mismatches + second.mismatches, first.cycles + second.cycles
        return replace(second, mismatches=mismatches, cycles=cycles)

    def start_video(self) -> Callable[[np.ndarray], Comparison]:
        """Make the board forget earlier frames, and return what compares the next ones."""
        if not self._pipeline.is_per_pixel:
            self.host.identify()
        return partial(self._compare, Run(self._pipeline))

    def _compare(self, golden: Run, rgb: np.ndarray) -> Comparison:
        started, cycles = time.perf_counter(), self.cycles or 0
        with progress("sending", rgb.size // 3, "pixel") as bar:
            hardware = self.host.process(rgb, advance=bar.update)
        self.seconds += time.perf_counter() - started
        cycles = (self.cycles or 0) - cycles
        planes = None if self._pipeline.is_per_pixel else golden.step(rgb)
        field = wire.FIELDS[self.identity.output]
        software = planes[field].view(hardware.dtype) if planes else self._golden(rgb)
        difference = hardware != software
        mismatches = int(np.count_nonzero(difference))
        self.first_mismatch = self.first_mismatch or first_difference(rgb, hardware, software)
        if planes and (records := self.host.records):
            mismatches += self._wrong_records(records, planes["regions"])
        self.pixels += difference.size
        self.mismatches += mismatches
        return Comparison(
            hardware, software, difference, mismatches, cycles, self.first_mismatch, planes
        )

    def _wrong_records(self, records: wire.Records, regions: list[Region]) -> int:
        """Each record must be one of software's regions, and the rest must count as dropped."""
        expected = Counter(each[: self.identity.record_fields] for each in regions)
        strangers = Counter(records.kept) - expected
        count = len(records.kept) + records.dropped
        wrong = strangers.total() + abs(count - len(regions))
        if wrong and self.first_mismatch is None:
            self.first_mismatch = (
                f"a record that software lacks: {min(strangers)}"
                if strangers
                else f"regions: expected {len(regions)}, actual {count}"
            )
        self.records_dropped += records.dropped
        return wrong

    def self_test(self) -> Sweep:
        with waiting("sweeping all colours"):
            hardware = self.host.self_test()
            results = self._golden(all_colours())
        return Sweep(results.size, hardware, wire.checksum(self.identity.output, results))

    def _golden(self, rgb: np.ndarray) -> np.ndarray:
        is_mask = self.identity.output == "mask"
        return self._pipeline.mask(rgb) if is_mask else self._pipeline.score(rgb)


@contextmanager
def attach(
    model: Model,
    port: Device,
    *,
    baud: int | None = None,
    output: str | None = None,
    tunable: bool = False,
) -> Iterator[Attached]:
    """Open `port`, or for "sim" simulate a board. It must have `output` and be `tunable`, if so
    asked; a real board says for itself what it holds."""
    pipeline = require_classifier(load_model(model))
    pipeline.require_circuit()
    with ExitStack() as stack:
        if port == SIMULATED:
            terminal = stack.enter_context(_simulate(pipeline, output or "mask", tunable))
            link = connect(terminal.path, pipeline, baud, timeout=_SIMULATED_TIMEOUT)
        else:
            terminal, link = None, connect(os.fspath(port), pipeline, baud)
        board = Attached(stack.enter_context(link), pipeline, terminal)
        if output not in (None, board.identity.output):
            raise LinkError(f"the board returns a {board.identity.output}, not a {output}")
        if tunable and not board.identity.tunable:
            raise LinkError("the board is not tunable: build it with --tunable")
        yield board


@contextmanager
def _simulate(pipeline: Pipeline, output: str, tunable: bool) -> Iterator["Terminal"]:
    from ..boards.link import Link
    from ..boards.link.uart import MIN_CLOCKS_PER_BIT
    from ..hdl import Design
    from ..sim import Compiled
    from ..sim.terminal import Terminal

    # The fewest clocks a bit make the fastest simulation.
    max_size = None if pipeline.is_per_pixel else _SIMULATED_SIZE
    link = Link(pipeline, MIN_CLOCKS_PER_BIT, output, tunable=tunable, max_size=max_size)
    with Compiled(Design.of(link)) as circuit:
        with Terminal(circuit, clocks_per_bit=MIN_CLOCKS_PER_BIT) as terminal:
            yield terminal


def run(
    picture: Picture,
    model: Model = DEFAULT_MODEL,
    *,
    port: Device,
    order: Order | None = None,
    baud: int | None = None,
    output: str | None = None,
) -> Comparison:
    """Run a picture through the board on `port`, or "sim", and hold the result against software."""
    rgb = as_rgb(picture, order)
    with attach(model, port, baud=baud, output=output) as board:
        return board.compare(rgb)


def self_test(model: Model = DEFAULT_MODEL, *, port: Device, baud: int | None = None) -> Sweep:
    """Have the board on `port`, or "sim", sweep all 16,777,216 colours at its full core clock."""
    pipeline = load_model(model)
    wire.check_sweepable(pipeline)  # before a simulated board is built
    with attach(pipeline, port, baud=baud) as board:
        return board.self_test()
