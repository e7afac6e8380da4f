"""A board on a serial port, or a simulated one, held against the software model."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..boards import wire
from ..boards.host import Host, LinkError
from ..boards.port import connect
from ..golden import Pipeline
from ..golden.pipeline import Run
from ..golden.stages.region import Region
from ..software.detector import DEFAULT_MODEL, Model, load_model, require_classifier
from ..support.frames import Order, Picture, as_rgb
from ..support.progress import progress, waiting
from .comparison import Comparison
from .target import Outputs, Target

if TYPE_CHECKING:
    from ..sim.terminal import Terminal

SIMULATED = "sim"
_SIMULATED_TIMEOUT = 5  # seconds: a simulated self-test is silent for far longer than a real one
_SIMULATED_SIZE = 4096, 4096  # with stages or a network

Device = str | os.PathLike[str]


@dataclass(frozen=True)
class SelfTestResult:
    """The self-test's checksum of all colours' results, from the board and from software."""

    pixels: int
    hardware: int
    software: int

    @property
    def equal(self) -> bool:
        return self.hardware == self.software


class Attached(Target):
    """Runs pictures and the self-test on a board. `seconds` is the time spent on pictures."""

    def __init__(self, host: Host, pipeline: Pipeline, terminal: Terminal | None) -> None:
        super().__init__(load_model(pipeline, previous_frame=host.previous_frame))
        self.host, self.identity, self._terminal = host, host.identity, terminal
        self.is_simulated = terminal is not None
        self.records_dropped, self.seconds = 0, 0.0

    def _restart(self) -> None:
        if not self.pipeline.is_per_pixel:
            self.host.identify()
        self._run = Run(self.pipeline)
        self._read_clock()

    def _send(self, frames: list[np.ndarray]) -> Outputs:
        for rgb in frames:
            started = time.perf_counter()
            with progress("sending", rgb.size // 3, "pixel") as bar:
                hardware = self.host.process(rgb, advance=bar.update)
            self.seconds += time.perf_counter() - started
            planes = None if self.pipeline.is_per_pixel else self._run.step(rgb)
            field = wire.FIELDS[self.identity.output]
            software = planes[field].view(hardware.dtype) if planes else self._golden(rgb)
            self._count(rgb, hardware, software)
            if planes and (records := self.host.records):
                self._count_records(records, planes["regions"])
        self._read_clock()
        return hardware, software, planes

    def _read_clock(self) -> None:
        if terminal := self._terminal:
            self.totals.cycles, self.totals.sim_seconds = terminal.cycles, terminal.seconds

    def _count_records(self, records: wire.Records, regions: list[Region]) -> None:
        """Each record must be one of software's regions, and the rest must count as dropped."""
        expected = Counter(each[: self.identity.record_fields] for each in regions)
        strangers = Counter(records.kept) - expected
        count = len(records.kept) + records.dropped
        wrong = strangers.total() + abs(count - len(regions))
        if wrong and self.totals.first_mismatch is None:
            self.totals.first_mismatch = (
                f"a record that software lacks: {min(strangers)}"
                if strangers
                else f"regions: expected {len(regions)}, actual {count}"
            )
        self.records_dropped += records.dropped
        self.totals.mismatches += wrong

    def self_test(self) -> SelfTestResult:
        with waiting("sweeping all colours"):
            hardware = self.host.self_test()
            results = wire.sweep_results(self.pipeline, self.identity.output)
        self._read_clock()
        return SelfTestResult(results.size, hardware, wire.checksum(self.identity.output, results))

    def _golden(self, rgb: np.ndarray) -> np.ndarray:
        is_mask = self.identity.output == "mask"
        return self.pipeline.mask(rgb) if is_mask else self.pipeline.score(rgb)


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
        if tunable:
            require_tunable(board.identity)
        yield board


def require_tunable(identity: wire.Identity) -> None:
    if not identity.tunable:
        raise LinkError("the board is not tunable: build it with --tunable")


@contextmanager
def _simulate(pipeline: Pipeline, output: str, tunable: bool) -> Iterator[Terminal]:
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


def self_test(
    model: Model = DEFAULT_MODEL, *, port: Device, baud: int | None = None
) -> SelfTestResult:
    """Have the board on `port`, or "sim", sweep all 16,777,216 colours at its full core clock."""
    pipeline = load_model(model)
    wire.check_sweepable(pipeline)  # before a simulated board is built
    with attach(pipeline, port, baud=baud) as board:
        return board.self_test()
