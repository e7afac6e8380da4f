"""A circuit in a simulator, whose bench checks every clock."""

from copy import copy
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..software.reach import mask_only, reach
from ..support.parallel import free_cores, parallel_map
from ..support.totals import Totals
from .comparison import SIDES, Comparison, as_array
from .target import Outputs, Target

if TYPE_CHECKING:
    from ..sim import Bench

_LEAST_STRIP = 1 << 20  # pixels; a smaller one does not repay starting a circuit


class Simulated(Target):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench.pipeline, bench.result)
        self.bench = bench

    def compare(self, rgb: np.ndarray) -> Comparison:
        """A large picture's strips go through a circuit each. If any of them differs, the whole
        picture goes through one, so that the first mismatch has its own place and clock.
        """
        if len(strips := self._strips(rgb)) < 2:
            return super().compare(rgb)
        parts, totals = zip(*parallel_map(partial(self._strip, rgb), strips), strict=True)
        spent = sum(totals, Totals())
        if spent.mismatches and not (whole := super().compare(rgb)).equal:
            return whole
        self.totals.mismatches += spent.mismatches
        self.totals.first_mismatch = self.totals.first_mismatch or spent.first_mismatch
        self.totals.pixels += rgb.size // 3
        self.totals.cycles += spent.cycles
        self.totals.sim_seconds += spent.sim_seconds
        sides = {side: np.concat([getattr(each, side) for each in parts]) for side in SIDES}
        worst = max(parts, key=lambda each: each.mismatches)
        return replace(worst, mismatches=spent.mismatches, cycles=spent.cycles, rgb=rgb, **sides)

    def _strips(self, rgb: np.ndarray) -> list[slice]:
        """None where a result needs the whole frame, or the run needs one circuit's clocks."""
        bench, pipeline = self.bench, self.pipeline
        is_local = reach(pipeline) is not None and pipeline == mask_only(pipeline)
        is_timed = bench.trace or bench.stalls or bench.options.interface == "video"
        if not is_local or is_timed or bench.options.size or bench.simulator != "compiled":
            return []
        count = max(1, min(free_cores(), rgb.size // 3 // _LEAST_STRIP, len(rgb)))
        return [slice(*ends) for ends in pairwise(len(rgb) * n // count for n in range(count + 1))]

    def _strip(self, rgb: np.ndarray, rows: slice) -> tuple[Comparison, Totals]:
        """It is sent with the lines around it that its windows see."""
        above, below = min(rows.start, self.pipeline.radius), rows.stop + self.pipeline.radius
        with self.bench.twin() as bench:
            found = Target.compare(Simulated(bench), rgb[rows.start - above : below])
        own = {side: getattr(found, side)[above:][: rows.stop - rows.start] for side in SIDES}
        return replace(found, planes=None, **own), bench.result

    def _restart(self) -> None:
        if self.pipeline.stages or self.pipeline.previous_frame:
            self.bench.reset()

    def _send(self, frames: list[np.ndarray]) -> Outputs:
        hardware, golden = self.bench.send(*frames)[-1], self.bench.golden[-1]
        output = self.bench.options.output
        planes = None if self.pipeline.is_per_pixel else copy(golden)
        if planes and output == "picture":  # so that a saved overlay is the circuit's
            planes.update({name: hardware[name] for name in "rgb"})
        names = self.pipeline.fields(output)
        ours, goldens = ({name: side[name] for name in names} for side in (hardware, golden))
        return as_array(ours), as_array(goldens), planes
