"""Sends frames through a user's module, from power-up, and records every clock."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from ...golden import Pipeline
from ...golden.pixels import Pixels
from ...hdl import Options
from ...support.parallel import stop_if_unwanted
from ..simulator import Columns
from ..traffic import bursts
from . import stimulus
from .capture import Capture, marks
from .harness import Harness
from .mapping import MARKS, Bits, Mapping
from .module import Module

PATIENCE = 1 << 17  # clocks in which nothing moves, after which a module counts as hung
LONGEST_LATENCY = 1 << 12  # beats, and with windows `_LINES_LATE` lines beside their own radius
_LINES_LATE = 64


@dataclass(frozen=True)
class DutBench:
    """`lead_in` frames go first, for a module that must measure some, and are not checked."""

    module: Module
    mapping: Mapping
    pipeline: Pipeline
    options: Options
    lead_in: int = 0

    @cached_property
    def _harness(self) -> Harness:
        return Harness(self.module.ports, self.mapping)

    def send(self, frames: np.ndarray, seed: int | None = None) -> Capture:
        """With a `seed`, there are random gaps, and stalls where the module takes them.

        The frames are followed by as much of another as pushes their results out.
        """
        mapping, harness, (count, height, width, _) = self.mapping, self._harness, frames.shape
        line = -(-width // mapping.lanes)
        first, wanted = self.lead_in * height * line, count * height * line
        beats = self._beats(frames, first + wanted + self._pushing(line))
        random = None if seed is None else np.random.default_rng(seed)
        blocks, period, patience = stimulus.stream(random), line, PATIENCE
        if stimulus.has_raster(mapping, self.pipeline):
            timing = stimulus.timing_for(self.pipeline, self.options, mapping, (width, height))
            sent = (
                self.lead_in + count + min(-(-self._pushing(line) // (height * line)), _LINES_LATE)
            )
            blocks = stimulus.raster(timing, mapping, sent, random)
            period = timing.horizontal.total // mapping.lanes
            patience = period * (timing.vertical.blanking + 1) + LONGEST_LATENCY
        elif "i_ready" not in mapping:
            patience = 2 * LONGEST_LATENCY
        elif self.pipeline.is_network:
            patience *= 64

        rows: list[Columns] = []
        taken = given = idle = 0
        is_held = False
        with self.module.start(harness) as run:
            for pins in self._batches(chain([stimulus.warm_up(mapping, self.pipeline)], blocks)):
                stop_if_unwanted()
                clocks, valid = len(pins["valid"]), pins["valid"].copy()
                valid[0] |= is_held
                pins["o_ready"] = self._ready(clocks, random)
                words = self._pins(pins, taken, (width, height), line)
                offered = {name: each[taken : taken + clocks + 1] for name, each in beats.items()}
                seen = run(words | {"i_valid": valid}, offered)
                is_held = bool(seen["i_valid"][-1] > seen["i_ready"][-1])
                came = seen["i_valid"] & seen["i_ready"]
                left = self._leaving(seen) & pins["o_ready"] & 1 - pins.get("rst", 0)
                if first and taken <= first:
                    left &= taken + came.cumsum(dtype=np.intp) > first
                rows.append(seen | words | {"came": came, "left": left})
                moved = int(np.count_nonzero(came)), int(np.count_nonzero(left))
                taken, given = taken + moved[0], given + moved[1]
                idle = 0 if any(moved) else idle + clocks
                if idle > patience or (given >= wanted and taken >= first + wanted):
                    break
                if given > len(beats[harness.beats[0]]) + PATIENCE:  # it gives, but does not take
                    break
        joined = {name: np.concatenate([each[name] for each in rows]) for name in rows[0]}
        times_in, times_out = (np.flatnonzero(joined.pop(name)) for name in ("came", "left"))
        pins = {name: joined.pop(name) for name in harness.pins}
        shape = count, height, width
        return Capture(
            mapping,
            harness,
            shape,
            period,
            pins,
            beats,
            joined,
            times_in[first:],
            times_out[:wanted],
        )

    def _pushing(self, line: int) -> int:
        reach = self.pipeline.radius
        return LONGEST_LATENCY + (not self.pipeline.is_per_pixel) * (_LINES_LATE + reach) * line

    def _batches(self, blocks: Iterator[Columns]) -> Iterator[Columns]:
        batch = self.module.batch
        for block in blocks:
            for start in range(0, len(block["valid"]), batch):
                yield {role: column[start : start + batch] for role, column in block.items()}

    def _beats(self, frames: np.ndarray, count: int) -> Columns:
        """The lead-in repeats the first frame. After the last, they all start again."""
        mapping, pipeline = self.mapping, self.pipeline
        frames = np.concatenate([*[frames[:1]] * self.lead_in, frames])
        fields = pipeline.encode(frames)
        if "skin" in mapping.taken:
            fields = {"skin": np.stack([pipeline.per_pixel.mask(each) for each in frames])}
        elif mapping.taken[0] not in fields:
            fields = Pixels(fields, pipeline.engine.standard)
        values: list[tuple[Bits, np.ndarray | int]] = []
        for name in mapping.taken:
            plane = np.pad(fields[name], [(0, 0), (0, 0), (0, -frames.shape[2] % mapping.lanes)])
            for lane, bits in enumerate(mapping.roles[f"i_{name}"]):
                column = np.resize(plane[..., lane :: mapping.lanes], count)
                values.append(
                    (bits, column * np.uint32(2**bits.width - 1) if name == "skin" else column)
                )
        for role in mapping.beat_roles[len(mapping.taken) :]:
            line = plane.shape[2] // mapping.lanes
            values.append(
                (mapping.roles[role][0], marks(role[2:], np.arange(count), frames.shape[1], line))
            )
        return self._harness.pack(self._harness.beats, count, values)

    def _pins(self, pins: Columns, taken: int, size: tuple[int, int], line: int) -> Columns:
        mapping, valid = self.mapping, pins["valid"]
        levels: dict[str, np.ndarray | int] = {"rst": 0, "i_hsync": 0, "i_vsync": 0}
        levels |= {"i_width": size[0], "i_height": size[1]} | pins
        for name in MARKS:
            if f"i_{name}" in mapping and "i_ready" not in mapping:
                beat = taken + valid.cumsum(dtype=np.intp) - valid
                levels[f"i_{name}"] = marks(name, beat, size[1], line) & valid
        values = [
            (mapping.roles[role][0], each) for role, each in levels.items() if role in mapping
        ]
        return self._harness.pack(self._harness.pins, len(valid), [*values, *mapping.ties.items()])

    def _ready(self, clocks: int, random: np.random.Generator | None) -> np.ndarray:
        """Only a module that can hold its source back is stalled."""
        if random and "o_ready" in self.mapping and "i_ready" in self.mapping:
            return bursts(random, clocks)
        return np.ones(clocks, np.uint8)

    def _leaving(self, seen: Columns) -> np.ndarray:
        words = [seen[name] for name in self._harness.words]
        leaving = np.full(len(words[0]), bool(self.mapping.valids), np.uint8)
        for role in self.mapping.valids:
            leaving &= self._harness.unpack(words, self.mapping.roles[role][0]).astype(np.uint8)
        return leaving
