"""Hardware that someone else designed, whose differences are counted by channel and explained."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..diagnosis import Finding, Result
from ..golden import Pipeline, ycbcr
from ..golden.stages import Planes
from ..support.errors import InputError
from ..support.totals import Totals
from .comparison import Comparison, as_array, pixel_at, shown
from .target import Outputs, Target

_MOST_TRIES = 3  # results that are diagnosed, while none is explained


@dataclass
class Channel:
    mismatches: int = 0
    max_error: int = 0


@dataclass
class Verdict(Totals):
    """`mismatches` counts pixels with any wrong output. `latency` follows `latency_lines` lines."""

    latency: int | None = None
    latency_lines: int | None = None
    channels: tuple[tuple[str, Channel], ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def max_error(self) -> int:
        return max((channel.max_error for _, channel in self.channels), default=0)

    @property
    def diagnosis(self) -> list[str]:
        return [each.text for each in self.findings]


class ColourErrors:
    """The colours of the frames that differ, and of their wrong pixels, as counts by [Cr, Cb]."""

    def __init__(self) -> None:
        self.sent, self.wrong = np.zeros((2, 256, 256), np.int64)
        self.lumas = np.zeros(256, np.int64)  # of the wrong pixels

    def add(self, rgb: np.ndarray, wrong: np.ndarray) -> None:
        y, cb, cr = ycbcr(rgb)
        cells = cr.astype(np.uint16) << 8 | cb
        for counts, some in (
            (self.sent, cells),
            (self.wrong, cells[wrong]),
            (self.lumas, y[wrong]),
        ):
            counts += np.bincount(some.ravel(), minlength=counts.size).reshape(counts.shape)


class Diagnosed(Target):
    """A channel within `tolerance` of golden's is right. Each frame of a video goes by itself."""

    totals: Verdict

    def __init__(self, pipeline: Pipeline, output: str, tolerance: int) -> None:
        if tolerance not in range(255):
            raise InputError(f"the tolerance is a whole number from 0 to 254: {tolerance!r}")
        fields = pipeline.fields(output)
        if tolerance and fields.keys() == {"skin"}:
            raise InputError("--tolerance is for 8-bit channels, and a mask is right or wrong")
        super().__init__(pipeline, Verdict(channels=tuple((name, Channel()) for name in fields)))
        self.output, self.tolerance = output, int(tolerance)
        self.colours = ColourErrors()
        self._tries = 0

    def start_video(self) -> Callable[[np.ndarray], Comparison]:
        return self.compare

    def _restart(self) -> None:
        """Nothing lasts from one picture to the next."""

    def _judge(self, result: Result, explain: Callable[[], list[Finding]]) -> None:
        """Add to the totals."""
        totals, wrong = self.totals, result.mismatched
        totals.pixels += wrong.size
        totals.mismatches += int(np.count_nonzero(wrong))
        for name, channel in totals.channels:
            channel.mismatches += int(np.count_nonzero(result.wrong_in(name)))
            channel.max_error = max(channel.max_error, int(result.errors[name].max()))
        self._wrong, self._undefined = wrong[-1], result.undefined[-1]
        if not wrong.any():
            return
        totals.first_mismatch = totals.first_mismatch or first_wrong(result)
        self.colours.add(result.rgb, wrong)
        if not totals.findings and self._tries < _MOST_TRIES:
            self._tries += 1
            totals.findings = tuple(dict.fromkeys(explain()))

    def _outputs(self, result: Result, planes: Planes | None, frame: int = -1) -> Outputs:
        hardware, software = (
            as_array({name: each[frame] for name, each in side.items()})
            for side in (result.actual, result.expected)
        )
        return hardware, software, planes

    def _compare(self, frames: list[np.ndarray]) -> Comparison:
        found, totals = super()._compare(frames), self.totals
        diagnosis = [] if found.equal else totals.diagnosis
        return replace(
            found,
            difference=self._wrong,
            diagnosis=diagnosis,
            latency=totals.latency,
            undefined=self._undefined,
        )


def first_wrong(result: Result) -> str:
    wrong, mistimed = result.mismatched, result.mistimed
    at = np.unravel_index(wrong.argmax(), wrong.shape)
    pixel = pixel_at(int(at[2]), int(at[1]), result.rgb[at])
    if not result.wrong[at]:
        return f"{pixel}: {next(port for port in mistimed if mistimed[port][at])} is out of step"
    expected, actual = (
        shown(np.squeeze([each[at] for each in side.values()]))
        for side in (result.expected, result.actual)
    )
    return f"{pixel}: expected {expected}, actual {'none' if result.undefined[at] else actual}"
