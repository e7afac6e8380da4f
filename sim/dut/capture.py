"""What a user's module did with some frames, clock by clock."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..simulator import Columns
from .harness import Harness
from .mapping import Mapping


@dataclass(frozen=True, eq=False)
class Capture:
    """`came` has the clock of each beat that the module took, from the first that is checked.

    It goes on past the frames, through the beats that pushed them out. `left` has the clock of each
    of the frames' results, as far as there are any. `pins` and `beats` are the harness's words, and
    `seen` its outputs.
    """

    mapping: Mapping
    harness: Harness
    shape: tuple[int, int, int]  # frames, lines, and pixels in a line
    period: int  # clocks from a line to the next, where there are no gaps
    pins: Columns = field(repr=False)
    beats: Columns = field(repr=False)
    seen: Columns = field(repr=False)
    came: np.ndarray = field(repr=False)
    left: np.ndarray = field(repr=False)

    @property
    def line_beats(self) -> int:
        return -(-self.shape[2] // self.mapping.lanes)

    @property
    def count(self) -> int:
        """The frames' beats."""
        return self.shape[0] * self.shape[1] * self.line_beats

    @property
    def clocks(self) -> int:
        return len(self.seen["i_valid"])

    @cached_property
    def delays(self) -> np.ndarray:
        both = min(len(self.came), len(self.left))
        return self.left[:both] - self.came[:both]

    def sampled(self, beats: int, clocks: int) -> Capture:
        """For a module with no valid: a result is there so many beats, and then clocks, later."""
        left = self.came[beats : beats + self.count] + clocks
        return replace(self, left=left[left < self.clocks])

    def column(self, role: str, lane: int = 0, words: str = "out") -> np.ndarray:
        """A role's value at each clock. With the `words` "unknown", its bits that are X or Z."""
        bits = self.mapping.roles[role][lane]
        if bits.port.direction == "input":
            return self.harness.unpack(self._driven, bits)
        return self.harness.unpack(
            [self.seen[f"{words}{at}"] for at in range(len(self.harness.words))], bits
        )

    @property
    def shows_unknown(self) -> bool:
        return "unknown0" in self.seen

    def pixels(self, role: str, words: str = "out") -> np.ndarray:
        """An output as frames, with 0 where no result came."""
        lanes = range(len(self.mapping.roles[role]))
        return self.framed(*(self.column(role, lane, words)[self.left] for lane in lanes))

    def framed(self, *lanes: np.ndarray) -> np.ndarray:
        """Values by beat as frames. One column stands for every lane."""
        beats = np.zeros((self.count, self.mapping.lanes), lanes[0].dtype)
        beats[: len(lanes[0])] = np.stack(lanes, axis=1)
        return beats.reshape(*self.shape[:2], -1)[..., : self.shape[2]]

    def in_beats(self, frames: np.ndarray) -> np.ndarray:
        """The first lane of each of the frames' beats."""
        return frames[:, :, :: self.mapping.lanes].ravel()

    def marks(self, name: str) -> np.ndarray:
        """Where a mark belongs, by beat."""
        return marks(name, np.arange(self.count), self.shape[1], self.line_beats)

    @cached_property
    def _driven(self) -> list[np.ndarray]:
        came = self.seen["i_valid"] & self.seen["i_ready"]
        beat = came.cumsum(dtype=np.intp) - came
        offered = {name: np.pad(each, (0, 1))[beat] for name, each in self.beats.items()}
        return self.harness.driven(self.pins, offered, self.seen["i_valid"])


def marks(name: str, beats: np.ndarray, lines: int, line_beats: int) -> np.ndarray:
    period = line_beats if name == "last" else lines * line_beats
    return ((beats + (name != "first")) % period == 0).view(np.uint8)
