"""What `compare` and `run` share: a batch through some hardware, into files and a report."""

import argparse
import itertools
import operator
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..golden import Pipeline
from ..hardware.comparison import SIDES, Comparison
from ..hardware.diagnosed import Diagnosed
from ..hardware.screening import Size, fitted, fitted_size
from ..hardware.target import Target
from ..report import Entry, Report
from ..report.setup import Setup
from ..software.detection import Detection
from ..software.fast import FastRun
from ..support.batch import Item
from ..support.parallel import core_count, parallel_map
from ..support.text import counted
from ..support.totals import Totals
from ..support.video import Video
from ..support.video_names import is_video
from .inputs import Check, Inputs, any_size
from .outcome import Outcome
from .recording import Recording, endings, save_picture

REPORT, TRACE = "report.html", "trace.vcd"

Compare = Callable[[np.ndarray], Comparison]
Timed = tuple[np.ndarray, Fraction]


class Comparing:
    """`others` names any further files that the command writes into `out`.

    With a `size`, every picture and frame is fitted to it, and all results are of the fitted one.
    No output replaces a file in `kept`.
    """

    def __init__(
        self,
        given: Sequence[Path],
        out: Path,
        pipeline: Pipeline,
        others: Sequence[str] = (),
        most_frames: int | None = None,
        rate: Fraction | None = None,
        nir: Path | None = None,
        check: Check = any_size,
        size: Size | None = None,
        force: bool = False,
        kept: Sequence[Path] = (),
    ) -> None:
        self._out, self._pipeline, self._size = out, pipeline, size
        self._most_frames, self._rate = most_frames, rate
        self._inputs = Inputs(
            given, out, endings(pipeline, *SIDES), [REPORT, *others], nir, check, force, kept
        )
        pictures = iter(self._inputs)
        first = list(itertools.islice(pictures, 1))
        self._pictures = itertools.chain(first, pictures)
        self._first_mismatch: str | None = None
        self.is_empty = not first  # then there is nothing to start the hardware for
        if first:
            out.mkdir(parents=True, exist_ok=True)  # fails now, and not after a long run

    def nothing(self) -> Outcome:
        return self._inputs.nothing()

    @property
    def most_circuits(self) -> int:
        """How many the batch could keep busy."""
        if self._has_video:
            most = 1 if self._pipeline.remembers else self._most_frames
            return min(core_count(), most or core_count())
        return min(core_count(), len(self._inputs.sources))

    @property
    def _has_video(self) -> bool:
        return any(map(is_video, self._inputs.sources))

    def run(self, targets: Sequence[Target], check: Check = any_size) -> None:
        """The targets take the pictures or frames in turn, while other threads read and write them.

        `check` is for a limit that only the hardware itself could tell.
        """
        self._report = Report(self._pipeline)
        fitting = (each for each in self._pictures if self._inputs.fits(*each, check))
        compared = _in_turn(targets[:1] if self._has_video else targets, self._compare, fitting)

        def left_to_do() -> Iterator[Callable[[], dict[str, Any]]]:
            for item, opened, picture in compared:
                entry = self._report.start(str(item.source), is_video=picture is None)
                given = opened.shape[1], opened.shape[0]
                if self._size and fitted_size(given, self._size) != given:
                    entry.fitted_from = given
                if picture is None:
                    recorded = self._record(item, opened, entry, targets)
                    yield partial(dict, _figures(entry) | recorded)
                else:
                    rgb, comparison = picture
                    found = self._show(entry, rgb, comparison)
                    yield partial(_save, item, entry, comparison, found)

        with closing(compared):  # its threads must end before the circuits do
            self._files = list(parallel_map(operator.call, left_to_do()))
        first = Totals(first_mismatch=self._first_mismatch)  # in the order of the inputs
        self.totals = sum((each.totals for each in targets), first)

    def conclude(
        self, verdict: Outcome, command: str, setup: Setup, checked: Diagnosed | None = None
    ) -> Outcome:
        """Write the report, in which `setup` describes the hardware, and add it to `verdict`."""
        if not self._files:
            return self.nothing()
        errors = self._inputs.errors
        page = self._report.write(self._out / REPORT, command, setup, self.totals, errors, checked)
        lines = [*map(_line, self._files), *verdict.lines, f"Report: {page}"]
        figures = verdict.figures | {"report": str(page), "files": self._files}
        return self._inputs.conclude(replace(verdict, figures=figures, lines=lines))

    def _compare(
        self, target: Target, job: tuple[Item, Any]
    ) -> tuple[Item, Any, tuple[np.ndarray, Comparison] | None]:
        """An input, and unless it is a video, the picture that was sent and what came of it."""
        item, opened = job
        if isinstance(opened, Video):
            return item, opened, None
        rgb = fitted(opened, self._size)
        return item, opened, (rgb, target.compare(rgb))

    def _record(
        self, item: Item, video: Video, entry: Entry, targets: Sequence[Target]
    ) -> dict[str, Any]:
        def run(compare: Compare, frame: Timed) -> tuple[np.ndarray, Comparison, Fraction]:
            rgb = fitted(frame[0], self._size)
            return rgb, compare(rgb), frame[1]

        frames = ((each, video.time) for each in self._inputs.frames(video, self._most_frames))
        compared = _in_turn([each.start_video() for each in targets], run, frames)
        with Recording(item, video, self._rate) as recording, closing(compared):
            for rgb, comparison, time in compared:
                if comparison.first_mismatch and not self._first_mismatch:
                    self._first_mismatch = f"frame {entry.count}, {comparison.first_mismatch}"
                recording.add(self._show(entry, rgb, comparison), time, **sides(comparison))
        entry.files = _outputs(recording.figures)
        return recording.figures

    def _show(self, entry: Entry, rgb: np.ndarray, comparison: Comparison) -> Detection | None:
        """Add a frame to the report. The mask that is drawn is the hardware's, if it gives one."""
        self._first_mismatch = self._first_mismatch or comparison.first_mismatch
        found = planes = None
        if not self._pipeline.is_converter:
            planes = comparison.planes or FastRun(self._pipeline).still(rgb)
            found = Detection.of(self._pipeline, rgb, planes)
            found = replace(found, mask=comparison.hardware) if comparison.is_mask else found
        entry.add(rgb, comparison, found, planes)
        return found


def _in_turn[W, T, R](
    workers: Sequence[W], work: Callable[[W, T], R], items: Iterable[T]
) -> Generator[R]:
    """A lone worker stays in this thread, so that Ctrl-C reaches a wait on a board's port."""
    jobs = (partial(work, *each) for each in zip(itertools.cycle(workers), items))
    if len(workers) == 1:
        return (job() for job in jobs)
    return parallel_map(operator.call, jobs, len(workers))


def batch_of(
    args: argparse.Namespace,
    pipeline: Pipeline,
    check: Check,
    size: Size | None,
    kept: Sequence[Path] = (),
) -> Comparing:
    """The batch that the options of `compare` describe."""
    others = [TRACE] if args.trace else []
    return Comparing(
        args.inputs,
        args.out,
        pipeline,
        others,
        args.frames,
        args.fps,
        args.nir,
        check,
        size,
        args.force,
        kept,
    )


def with_trace(outcome: Outcome, trace: Path | None) -> Outcome:
    if not trace:
        return outcome
    figures = outcome.figures | {"trace": str(trace)}
    return replace(outcome, figures=figures, lines=[*outcome.lines, f"Waveform: {trace}"])


def _save(
    item: Item, entry: Entry, comparison: Comparison, found: Detection | None
) -> dict[str, Any]:
    saved = save_picture(item, found, **sides(comparison))
    entry.files = _outputs(saved)
    return _figures(entry) | saved


def _outputs(saved: Mapping[str, object]) -> dict[str, str]:
    return {side: str(saved[side]) for side in SIDES if side in saved}


def sides(comparison: Comparison) -> dict[str, np.ndarray]:
    return {side: getattr(comparison, side) for side in SIDES}


def _figures(entry: Entry) -> dict[str, Any]:
    names = (
        "width",
        "height",
        "mismatches",
        "skin_share",
        *["fitted_from"] * bool(entry.fitted_from),
    )
    return {"input": entry.name} | {name: getattr(entry, name) for name in names}


def _line(file: dict[str, Any]) -> str:
    skin = "" if file["skin_share"] is None else f", {file['skin_share']:.1%} skin"
    differs = f", DIFFERS: see {file['difference']}" if file["mismatches"] else ""
    length = f", {counted(file['frames'], 'frame')}" if "frames" in file else ""
    fit = ", fitted from {}x{}".format(*file["fitted_from"]) if "fitted_from" in file else ""
    return f"{file['input']}: {file['width']}x{file['height']}{fit}{length}{skin}{differs}"
