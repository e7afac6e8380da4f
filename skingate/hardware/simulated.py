"""A circuit in a simulator, whose bench checks every clock."""

from copy import copy
from typing import TYPE_CHECKING

import numpy as np

from .comparison import as_array
from .target import Outputs, Target

if TYPE_CHECKING:
    from ..sim import Bench


class Simulated(Target):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench.pipeline, bench.result)
        self.bench = bench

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
