"""The stream between stages, and what a stage's circuit is told about its place in the chain."""

from dataclasses import dataclass
from typing import Any

from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from .streams import Fields, free_running


def tags(lanes: int) -> dict[str, int]:
    """What travels beside the pixels of a tick.

    Ticks come in whole lines of at least 4 clocks, and real lines in whole frames. Between frames
    there may be phantom lines, which only push the last lines out of the line buffers.

    - `real`: the line belongs to a frame. The rest of a phantom's fields mean nothing.
    - `top`: the line is a frame's first, or a phantom.
    - `first`, `end`: a frame's first and last tick. `last`: any line's last.
    - `spare`: a bit for each lane that lies beyond the line's end; zero unless `last`.
    """
    return dict.fromkeys(("first", "last", "real", "top", "end"), 1) | {"spare": lanes}


def marked_beat(fields: Fields, lanes: int) -> data.StructLayout:
    return data.StructLayout(tags(lanes) | {name: bits * lanes for name, bits in fields.items()})


@dataclass(frozen=True)
class StageConfig:
    """The fields that a circuit is `given`, and those `wanted` of it, on frames up to `size`."""

    given: Fields
    wanted: Fields
    lanes: int
    size: tuple[int, int]  # width, height

    @property
    def line_beats(self) -> int:
        return -(-self.size[0] // self.lanes)


@dataclass(frozen=True)
class LineTime:
    """The fewest clocks from one line's first tick to the next's, for work that outlasts its line.

    That is `per_cell` for each 8 beats, and for `spare_cells` more.
    """

    per_cell: int
    spare_cells: int

    def cells(self, span: Any) -> Any:
        """For a line of `span` + 2 beats."""
        return (span >> 3) + (1 + self.spare_cells)

    def clocks(self, beats: int) -> int:
        return self.cells(beats - 2) * self.per_cell + 3  # the timer takes those 3


@dataclass(frozen=True)
class WideFrames:
    """Frames of `from_width` or more leave `more_lines` later, and have their own `line_time`."""

    from_width: int
    more_lines: int
    line_time: LineTime


class StageCircuit(wiring.Component):
    """Ticks from `i` to `o`, one a clock, never stalled. Wanted fields that it does not write pass.

    Every tick in gives one tick out, `latency` clocks later. A window's ticks carry the pixels of
    `lines` lines before, and `lookahead` of its clocks are the next ticks of the same line, if any.
    The circuit may ask for idle clocks after each line and after each frame; one that
    `scans_blank_line` has a clock more for each beat of the frame's width. With a `line_time`, a
    frame must also have left it before the next begins. One that has `wide` is told by `is_wide`.
    """

    latency: int
    lines = 0
    lookahead = 0
    idle_after_line = 0
    idle_after_frame = 0
    scans_blank_line = False
    line_time: LineTime | None = None
    wide: WideFrames | None = None

    def __init__(self, config: StageConfig, **more_ports: Any) -> None:
        self.config = config
        taken, given = (marked_beat(each, config.lanes) for each in (config.given, config.wanted))
        super().__init__({"i": In(free_running(taken)), "o": Out(free_running(given))} | more_ports)
