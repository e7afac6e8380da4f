"""Frames too large to list: the testbench draws them itself, and checks them by checksums."""

from collections.abc import Iterable, Mapping

import numpy as np

from ..golden import Pipeline
from ..hdl import Options
from ..hdl.options import Size
from ..sim.traffic import Traffic
from .frames import swatches
from .vectors import answers, concatenated, vectors

_CHECKSUMS = 256
_SPARE_BITS = 32  # of a checksum, above those of a beat


class Pattern:
    """Slanted stripes, each filled from a swatch of `period` beats. pattern.v.jinja draws the same.

    `sizes` are all alike, and the last `late` lines get no answer. `traffic` has the frames,
    `swatches` the beats that they are made of, and `checksums` one for every `block` answers.
    """

    period = 62  # no power of two, so that a RAM's wrong address shows
    factor = 65_599  # odd, so that one wrong beat always changes a checksum

    def __init__(
        self,
        pipeline: Pipeline,
        options: Options,
        random: np.random.Generator,
        sizes: list[Size],
        late: int,
        widths: Mapping[str, int],
    ) -> None:
        (width, self.lines), lanes = sizes[0], options.lanes
        self.beats = -(-width // lanes)
        # All is even, so that 4:2:2 keeps its pairs. Each swatch shows where there is room.
        span = self.beats + 2 * (self.lines - late)
        self.stripe = max(span // 8, min(span // 2, 64), 2) & ~1

        lines = swatches(pipeline, random, self.period * lanes)
        listed = Traffic(pipeline, options.output, [lines], lanes)
        self.swatches = [each.sent for each in vectors(pipeline, options, listed, listed.count)]
        y, x = np.ogrid[: self.lines * len(sizes), : self.beats]
        by_beat = lines.reshape(len(lines), self.period, lanes, 3)
        drawn = by_beat[(x + 2 * y) // self.stripe % len(lines), (x + 14 * y) % self.period]
        frames = list(drawn.reshape(len(sizes), self.lines, -1, 3)[:, :, :width])
        self.traffic = Traffic(pipeline, options.output, frames, lanes)

        if options.interface == "video":
            self.traffic.drop_marks()
        count = self.traffic.count - late * self.beats
        self.block = -(-count // _CHECKSUMS)
        given = {port: widths[port] for port in answers(options, self.traffic, slice(0))}
        self.bits = sum(given.values()) + _SPARE_BITS
        blocks = (slice(at, min(at + self.block, count)) for at in range(0, count, self.block))
        self.checksums = [
            self._checksum(concatenated(answers(options, self.traffic, each), given))
            for each in blocks
        ]

    def _checksum(self, values: Iterable[int]) -> int:
        total, modulus = 0, 1 << self.bits
        for value in values:
            total = (total * self.factor + value) % modulus
        return total
