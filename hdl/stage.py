"""What all circuits in the chain have in common: their ports, and how they state their timing."""

from dataclasses import dataclass
from typing import Any

from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from .streams import Fields, beat, frame_marks, free_running


def marked_beat(fields: Fields, lanes: int) -> data.StructLayout:
    return beat(fields, lanes, frame_marks(lanes))


@dataclass(frozen=True)
class StageConfig:
    """The fields that a circuit is `given`, and those `wanted` of it, on frames up to `size`.

    `marks` travel beside them. `threshold` is the pipeline's, unless it is a given field.
    `records` is the layout of the regions that the chain finds. No line has fewer beats than
    `shortest_line`, and in a raster lines have no gaps, and a pause after each.
    """

    given: Fields
    wanted: Fields
    lanes: int
    size: tuple[int, int]  # width, height
    marks: Fields
    threshold: int = 0
    records: data.StructLayout | None = None
    shortest_line: int = 1
    is_raster: bool = False

    @property
    def line_beats(self) -> int:
        return -(-self.size[0] // self.lanes)


@dataclass(frozen=True)
class LineTime:
    """The fewest clocks from one line's first beat to the next's, for work that outlasts its line.

    That is `per_cell` for each 8 beats, and for `spare_cells` more.
    """

    per_cell: int
    spare_cells: int

    def cells(self, x_limit: Any) -> Any:
        """For a line of `x_limit` + 2 beats."""
        return (x_limit >> 3) + (1 + self.spare_cells)

    def clocks(self, beats: int) -> int:
        return self.cells(beats - 2) * self.per_cell + 5  # the timer takes those 5


@dataclass(frozen=True)
class WideFrames:
    """Frames of `from_width` or more leave `more_lines` later, and have their own `line_time`."""

    from_width: int
    more_lines: int
    line_time: LineTime


class StageCircuit(wiring.Component):
    """Takes beats on `i` and gives beats on `o`, one a clock. It cannot be stalled.

    Every beat in gives one beat out, `latency` clocks later. Wanted fields that it does not write
    pass through. A window's beats carry the pixels of `lines` lines before, and `lookahead` of its
    clocks wait for the next beats of the same line. With `waits_for_pairs`, so does the first
    pixel of each pair.

    It may ask for blanking: `idle_after_line` clocks without any beat, and `idle_after_frame`
    clocks without a real one, or a line's beats more if it `scans_blank_line`. With a `line_time`,
    a frame must also have left before the next begins. One that has `wide` has the input `is_wide`.
    """

    latency: int
    lines = 0
    lookahead = 0
    waits_for_pairs = False
    idle_after_line = 0
    idle_after_frame = 0
    scans_blank_line = False
    line_time: LineTime | None = None
    wide: WideFrames | None = None

    def __init__(self, config: StageConfig, **more_ports: Any) -> None:
        self.config = config
        taken, given = (beat(f, config.lanes, config.marks) for f in (config.given, config.wanted))
        super().__init__({"i": In(free_running(taken)), "o": Out(free_running(given))} | more_ports)
