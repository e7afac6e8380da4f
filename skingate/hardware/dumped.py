"""Results that some other simulator, or a board, wrote to a file."""

from functools import partial
from pathlib import Path

import numpy as np

from ..diagnosis import Finding, Result, diagnose
from ..diagnosis.result import golden_frames
from ..golden import Pipeline, Run
from ..ip.dump import read_dump
from ..support.text import counted
from .diagnosed import Diagnosed
from .target import Outputs


class Dumped(Diagnosed):
    """After a comparison, `form` says how the file was read."""

    def __init__(self, path: Path, pipeline: Pipeline, output: str, tolerance: int = 0) -> None:
        super().__init__(pipeline, output, tolerance)
        self.path, self.form = path, ""

    def _send(self, frames: list[np.ndarray]) -> Outputs:
        expected, planes = golden_frames(Run(self.pipeline), self.output, np.stack(frames))
        last = {name: each[-1] for name, each in expected.items()}
        dump = read_dump(self.path, self.pipeline.fields(self.output), last)
        actual, expected = ({k: v[None] for k, v in each.items()} for each in (dump.fields, last))
        result = Result(
            self.pipeline, frames[-1][None], actual, expected, dump.unknown[None], self.tolerance
        )
        self.form = dump.form
        self._judge(result, partial(_explain, result))
        return self._outputs(result, planes)


def _explain(result: Result) -> list[Finding]:
    count = int(result.undefined.sum())
    unknown = Finding("unknown", f"The dump has X, Z or U for {counted(count, 'pixel')}.")
    return [unknown] * bool(count) + diagnose(result)
