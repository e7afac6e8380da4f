"""What is sent to a circuit: frames as beats, and the gaps and stalls around them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..golden import Pipeline, Run
from ..golden.pixels import INPUTS
from ..hdl import Options
from .simulator import Columns, port_type

_SIZES = [(1, 1), (2, 9), (17, 1), (33, 21), (33, 21), (640, 480), (640, 480)]
_BURST = 48  # clocks with one character: long enough to fill or empty the edge's FIFO
_BUSY_SHARES = np.array([1, 1, 0.95, 0.8, 0.5, 0.5, 0.1, 0], np.float32)


class Traffic:
    """Frames back to back: the `beats` to send, and the beats that golden `expects`, by port.

    Each line starts on a new beat. Lanes that it leaves unused are zero, and `cares` has ones on
    the bits of the others. `waits` marks beats that cannot leave before the next one has come.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        output: str,
        frames: Sequence[np.ndarray],
        lanes: int = 1,
        run: Run | None = None,
    ) -> None:
        self.frames, self.fields, self.lanes = frames, pipeline.fields(output), lanes
        self.shapes = [(frame.shape[0], -(-frame.shape[1] // lanes)) for frame in frames]
        self.starts = np.cumsum([0, *(height * width for height, width in self.shapes)])
        self.count = int(self.starts[-1])
        self.pixels = sum(frame.shape[0] * frame.shape[1] for frame in frames)
        first, last = np.zeros((2, self.count), np.uint8)
        first[self.starts[:-1]] = 1
        for marks in self._lines(last):
            marks[:, -1] = 1

        sent = [pipeline.encode(frame) for frame in frames]
        self.beats = {"i_first": first, "i_last": last}
        self.ones: dict[str, int] = {}  # each pixel port's greatest value
        for name, bits in INPUTS[pipeline.input].items():
            self.beats[f"i_{name}"] = self._pack([each[name] for each in sent], bits)
            self.ones[f"i_{name}"] = (1 << bits * lanes) - 1
        step = (run or Run(pipeline)).step
        if pipeline.is_per_pixel:  # which is quicker, and keeps no other planes
            step = partial(pipeline.predict, output=output)
        golden = self.golden = [step(frame) for frame in frames]
        self.expects = {"o_first": first, "o_last": last}
        self.cares: Columns = {}
        for name, bits in self.fields.items():
            self.expects[f"o_{name}"] = self._pack([each[name] for each in golden], bits)
            if any(frame.shape[1] % lanes for frame in frames):
                ones = [np.full(each.shape[:2], (1 << bits) - 1, np.uint8) for each in frames]
                self.cares[f"o_{name}"] = self._pack(ones, bits)
        self.waits = None
        if "i_c" in self.beats and lanes == 1:
            self.waits = np.tile(np.array([1, 0], np.uint8), self.count // 2)

    def add_sizes(self) -> None:
        """Send each frame's size with its first beat, and zeros with the others."""
        for port, axis in (("i_width", 1), ("i_height", 0)):
            self.beats[port] = np.zeros(self.count, np.uint16)
            self.beats[port][self.starts[:-1]] = [frame.shape[axis] for frame in self.frames]

    def drop_marks(self) -> None:
        """For video, where DE and the syncs take their place."""
        for port in ("first", "last"):
            self.beats.pop(f"i_{port}", None)
            self.expects.pop(f"o_{port}", None)

    def pictures(self, name: str, column: np.ndarray) -> list[np.ndarray]:
        """An output field's column, as a picture a frame."""
        if self.lanes == 1:
            return self._lines(column)
        bits = self.fields[name]
        shifts = (np.arange(self.lanes) * bits).astype(column.dtype)
        return [
            (lines[..., None] >> shifts & (1 << bits) - 1)
            .astype(np.uint8)
            .reshape(len(lines), -1)[:, : frame.shape[1]]
            for lines, frame in zip(self._lines(column), self.frames, strict=True)
        ]

    def describe(self, beat: int, port: str = "", wrong_bits: int = 1) -> str:
        """The pixel in a beat; with lanes, the one that holds a port's lowest wrong bit."""
        if beat >= self.count:
            return "after the last pixel"
        frame = int(np.searchsorted(self.starts, beat, side="right")) - 1
        y, x = divmod(beat - int(self.starts[frame]), self.shapes[frame][1])
        lane = ((wrong_bits & -wrong_bits).bit_length() - 1) // self.fields.get(port[2:], 1)
        x = x * self.lanes + lane
        colour = ", ".join(map(str, self.frames[frame][y, x]))
        return f"pixel x={x} y={y}{f' of frame {frame}' * (len(self.frames) > 1)}, RGB ({colour})"

    def _lines(self, column: np.ndarray) -> list[np.ndarray]:
        parts = zip(np.split(column, self.starts[1:-1]), self.shapes, strict=True)
        return [part.reshape(shape) for part, shape in parts]

    def _pack(self, planes: list[np.ndarray], bits: int) -> np.ndarray:
        column = np.zeros(self.count, port_type(bits * self.lanes))
        for lines, plane in zip(self._lines(column), planes, strict=True):
            for lane in range(self.lanes):
                values = plane[:, lane :: self.lanes].astype(column.dtype)
                lines[:, : values.shape[1]] |= values << bits * lane
        return column


def bursts(random: np.random.Generator, clocks: int) -> np.ndarray:
    """Ones and zeros, in stretches that run from never paused to stopped."""
    shares = random.choice(_BUSY_SHARES, clocks // _BURST + 2).repeat(_BURST)
    start = random.integers(_BURST)
    return (random.random(clocks, np.float32) < shares[start : start + clocks]).view(np.uint8)


def gaps(busy: Callable[[int], np.ndarray], count: int) -> np.ndarray:
    """The clocks from each of `count` beats to the next."""
    clocks = count
    while len(times := np.flatnonzero(busy(clocks))) < count:
        clocks *= 2
    return np.diff(times[:count], prepend=-1)


def palettes(pipeline: Pipeline, random: np.random.Generator) -> list[np.ndarray]:
    """Random colours that are skin, and others. Where there are none of a kind, any will do."""
    colours = random.integers(0, 256, (1, 1 << 16, 3), np.uint8)
    if pipeline.is_converter:
        return [colours[0]] * 2
    is_skin = replace(pipeline, stages=(), input="rgb888").mask(colours)[0]
    return [colours[0, each] if each.any() else colours[0] for each in (is_skin, ~is_skin)]


def random_frames(pipeline: Pipeline, options: Options, seed: int = 0) -> list[np.ndarray]:
    """Seeded, speckled patches of skin and of other colours, in sizes that the circuit takes."""
    random = np.random.default_rng(seed)
    colours = palettes(pipeline, random)
    widest, tallest = options.size or options.max_size or _SIZES[-1]
    fixed = options.mode.size if options.mode else options.size
    sizes = [fixed] * 3 if fixed else [*_SIZES, (widest, 3), (3, tallest)]
    pair = 2 if pipeline.input == "ycbcr422" else 1
    if options.interface == "video" and not fixed:  # DE shows whole beats, and a period two lines
        sizes, pair = [(w, max(h, 2)) for w, h in sizes], max(pair, options.lanes)
    frames = []
    for width, height in sizes:
        shape = min(height, tallest), max(min(width, widest) // pair, 1) * pair
        side = int(random.integers(4, 24))
        patches = random.random((shape[0] // side + 1, shape[1] // side + 1), np.float32) ** 2
        share = patches.repeat(side, 0).repeat(side, 1)[: shape[0], : shape[1]]
        skin, other = (random.choice(each, shape) for each in colours)
        frames.append(np.where((random.random(shape) < 2 * share - 0.1)[..., None], skin, other))
    return frames
