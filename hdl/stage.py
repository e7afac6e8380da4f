"""What all circuits in the chain have in common: their ports, and how they state their timing."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from amaranth import Module, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from .flops import delayed
from .streams import Fields, beat, fields_of, frame_marks, free_running
from .timing import Timing


def marked_beat(fields: Fields, lanes: int) -> data.StructLayout:
    return beat(fields, lanes, frame_marks(lanes))


@dataclass(frozen=True)
class StageConfig:
    """The fields that a circuit is `given`, and those `wanted` of it, on frames up to `size`.

    `marks` travel beside them. `threshold` is the pipeline's, unless it is a given field.
    `records` is the layout of the regions that the chain finds. If the size `is_fixed`, every
    frame has it. In a raster lines have no gaps, and a pause after each.
    """

    given: Fields
    wanted: Fields
    lanes: int
    size: tuple[int, int]  # width, height
    marks: Fields
    threshold: int = 0
    records: data.StructLayout | None = None
    is_fixed: bool = False
    is_raster: bool = False
    family: str | None = None

    @property
    def line_beats(self) -> int:
        return -(-self.size[0] // self.lanes)

    @property
    def shortest_line(self) -> int:
        return self.line_beats if self.is_fixed else 1


# Between the input and a circuit whose work outlasts a line. From a frame's first beat on, the
# input gives its size as `decode_size` does. The circuit tells whether a line may start, whether a
# frame may, and by how many lines the frame is late.
PACING = wiring.Signature(
    dict.fromkeys(("x_limit", "y_limit"), Out(signed(17)))
    | {"line_ready": In(1, init=1), "frame_ready": In(1, init=1), "lines": In(16)}
)


class Workload(Protocol):
    """What such a circuit needs of a source that cannot wait, for frames of a `width` in pixels."""

    def lines(self, width: int) -> int:
        """By how many it is late."""

    def line_clocks(self, width: int) -> int:
        """Enough clocks from one line's first beat to the next's."""

    def tail_clocks(self, width: int) -> int:
        """Enough idle clocks after a frame."""

    def keeps_up(self, mode: Timing, lanes: int) -> bool:
        """Whether this raster will do. It may have less than the above."""


class StageCircuit(wiring.Component):
    """Takes beats on `i` and gives beats on `o`, one a clock. It cannot be stalled.

    Every beat in gives one beat out, `latency` clocks later. Wanted fields that it does not write
    pass through. A window's beats carry the pixels of `lines` lines before, and `lookahead` of its
    clocks wait for the next beats of the same line. With `waits_for_pairs`, so does the first
    pixel of each pair.

    It may ask for blanking: `idle_after_line` clocks without any beat, and `idle_after_frame`
    clocks without a real one, or a line's beats more if it `scans_blank_line`. One with a
    `workload` has the port `pacing`.
    """

    latency: int
    lines = 0
    lookahead = 0
    waits_for_pairs = False
    idle_after_line = 0
    idle_after_frame = 0
    scans_blank_line = False
    workload: Workload | None = None

    def __init__(self, config: StageConfig, **more_ports: Any) -> None:
        self.config = config
        taken, given = (beat(f, config.lanes, config.marks) for f in (config.given, config.wanted))
        super().__init__({"i": In(free_running(taken)), "o": Out(free_running(given))} | more_ports)

    def pass_on(self, m: Module, change: Callable[[Any], dict[str, Value]]) -> None:
        """Drive `o` from `i`. `change` has the beat a clock early, and gives the new fields."""
        beat = delayed(m, self.i.p, self.latency - 1, "beat")
        changed = change(beat)
        m.d.comb += self.o.valid.eq(delayed(m, self.i.valid, self.latency, "valid", reset=True))
        for name in fields_of(self.o):
            value = changed[name] if name in changed else beat[name]
            m.d.comb += self.o.p[name].eq(delayed(m, value, 1, name))
