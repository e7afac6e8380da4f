"""Some frames through a user's module, from power-up, beside golden's."""

from functools import cached_property

import numpy as np

from ..diagnosis import Finding, Result, diagnose
from ..diagnosis.result import golden_frames
from ..diagnosis.timing import mistimed, timing_faults
from ..golden import Run
from ..sim.dut.bench import DutBench
from ..sim.dut.latency import sampling_point
from ..support.text import counted


class DutRun:
    """`sampling` says when a module with no valid has its results. Else it is searched for."""

    def __init__(
        self,
        bench: DutBench,
        frames: np.ndarray,
        tolerance: int = 0,
        seed: int | None = None,
        sampling: tuple[int, int] | None = None,
    ) -> None:
        self.bench, mapping, pipeline = bench, bench.mapping, bench.pipeline
        capture = bench.send(frames, seed)
        expected, self.planes = golden_frames(Run(pipeline), mapping.output, frames)
        if not mapping.valids:
            by_beat = {f"o_{name}": capture.in_beats(each) for name, each in expected.items()}
            sampling = sampling or sampling_point(capture, by_beat)
            capture = capture.sampled(*sampling)
        self.capture, self.sampling = capture, sampling

        values = {name: capture.pixels(f"o_{name}") for name in expected}
        undefined = ~capture.framed(np.ones(len(capture.left), bool))
        self._unknown = {
            role: capture.pixels(role, "unknown") > 0
            for role in (f"o_{name}" for name in expected if capture.shows_unknown)
        }
        self._grey = np.zeros(0)
        if "skin" in values:
            mask, white = values["skin"], 2 ** mapping.roles["o_skin"][0].width - 1
            is_grey = (mask > 0) & (mask < white)
            values["skin"], undefined, self._grey = mask > 0, undefined | is_grey, mask[is_grey]
        actual = {name: each.astype(np.uint8) for name, each in values.items()}
        undefined = np.logical_or.reduce([undefined, *self._unknown.values()])
        self._mistimed_roles = roles = mistimed(capture, pipeline.is_per_pixel)
        by_port = {mapping.port(role): capture.framed(each) for role, each in roles.items()}
        self.result = Result(pipeline, frames, actual, expected, undefined, tolerance, by_port)

    @cached_property
    def error(self) -> int:
        """How far it is from golden. It is 0 only if all is right."""
        result = self.result
        far = 1 if result.judged == ["skin"] else 255 * len(result.judged)
        values = sum(int(each.sum(where=result.wrong)) for each in result.errors.values())
        timing = sum(int(each.sum()) for each in result.mistimed.values())
        return values + far * int(result.undefined.sum()) + timing

    def is_likelier_than(self, other: DutRun) -> bool:
        """Whether its wiring is the module's. A wrong one may come a little nearer by chance."""
        if self.error and self._is_explained != other._is_explained:
            return self._is_explained
        return 2 * self.error < other.error

    @cached_property
    def _is_explained(self) -> bool:
        faults = {each.fault for each in self.faults(self)}
        return bool(faults) and faults.isdisjoint({"hang", "missing", "stuck"})

    @property
    def drops_first_frame(self) -> bool:
        """Whether most of a frame's results had not come when the next frame began."""
        capture = self.capture
        beats = capture.count // capture.shape[0]
        if len(capture.came) <= beats:
            return False
        return 2 * int(capture.left.searchsorted(capture.came[beats])) < beats

    @property
    def first_wrong_clock(self) -> int | None:
        wrong = self.result.mismatched
        if not wrong.any():
            return None
        line, x = divmod(int(wrong.argmax()), wrong.shape[2])
        beat = line * self.capture.line_beats + x // self.bench.mapping.lanes
        left = self.capture.left
        return int(left[min(beat, len(left) - 1)]) if len(left) else 0

    def faults(self, probe: DutRun) -> list[Finding]:
        """`probe` is a run on random pixels, which shows timing best. Neither run has stalls."""
        undefined = self.undefined_faults()
        for run in (probe, self):
            if run.error and (timing := timing_faults(run.capture, run.result)):
                return undefined + timing
        values = diagnose(self.result, probe.result) if self.result.wrong.any() else []
        return [*undefined, *values, *map(self._mistiming, self._mistimed_roles)]

    def _mistiming(self, role: str) -> Finding:
        moves = np.ptp(self.capture.column(role)[self.capture.came[0] :])
        how = "it needs the pixels' delay" if moves else "it never changes"
        return Finding("out-of-step", f"{self.bench.mapping.port(role)} is out of step: {how}.")

    def undefined_faults(self) -> list[Finding]:
        mapping, capture, findings = self.bench.mapping, self.capture, []
        counts = {
            role: counted(int(each.sum()), "pixel")
            for role, each in self._unknown.items()
            if each.any()
        }
        for role in mapping.valids if capture.shows_unknown and len(capture.came) else ():
            if clocks := np.count_nonzero(capture.column(role, words="unknown")[capture.came[0] :]):
                counts[role] = counted(int(clocks), "clock")
        if counts:
            told = ", ".join(f"{mapping.port(role)} for {count}" for role, count in counts.items())
            text = f"X or Z comes out on {told}: something is read before it is set or driven."
            findings.append(Finding("unknown", text))
        if len(self._grey):
            bits = mapping.roles["o_skin"][0]
            text = (
                f"{bits} gives values such as {self._grey[0]}, and a mask is 0 or all ones. "
                f"If one bit is the mask, give --map 'o_skin={bits.part(0, 1)}'."
            )
            findings.append(Finding("mask-values", text))
        return findings
