"""Tries models with the usual faults, and keeps those that give what the hardware gave."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..golden import Pipeline
from ..software.reach import reach
from .arithmetic import channel_faults, rounding_faults
from .conversions import Mistake, mistakes
from .edits import edits
from .evidence import Evidence
from .result import Finding, Result, title

_EXPLAINED = 0.25  # of a mask's errors may be left, since arithmetic is seldom exact as well
_FAR = (
    16  # a channel's error counts as no more than this, so that overflows do not outvote the rest
)
_MOST_EDITS = 6
INVERTED = Finding("inverted", "The mask is inverted: it is 0 on skin.")


@dataclass(frozen=True)
class _Model:
    pipeline: Pipeline
    mistakes: tuple[Mistake, ...] = ()
    is_inverted: bool = False

    @property
    def findings(self) -> list[Finding]:
        return [*(each.finding for each in self.mistakes), *[INVERTED] * self.is_inverted]


class _Trial:
    """All the evidence as one row of pixels."""

    def __init__(self, evidence: Sequence[Evidence]) -> None:
        self._evidence = evidence
        self.actual = np.hstack([each.actual.reshape(len(each.names), -1) for each in evidence])
        self.weight = np.hstack([each.weight.ravel() for each in evidence])

    def predicted(self, model: _Model) -> np.ndarray:
        pipeline = model.pipeline
        each = (e.predicted(pipeline, e.pixels(pipeline, model.mistakes)) for e in self._evidence)
        return np.hstack([one.reshape(len(one), -1) for one in each]) ^ model.is_inverted

    def distances(self, predicted: np.ndarray) -> np.ndarray:
        return np.abs(predicted.astype(np.int16) - self.actual).clip(0, _FAR).sum(0)

    def error(self, predicted: np.ndarray) -> float:
        return float(self.distances(predicted) @ self.weight)


def colour_faults(results: Sequence[Result]) -> tuple[list[Finding], float]:
    """The faults in the results' `counted` pixels, and the mean error that is left beside them."""
    results = [each for each in results if each.counted is not None and each.counted.any()]
    if not results:
        return [], np.inf
    if not any(each.wrong[each.counted].any() for each in results):
        return [], 0
    pipeline, names = results[0].pipeline, results[0].judged
    if reach(pipeline) is None:  # so no part of a frame can be worked out again
        share = float(results[0].wrong[results[0].counted].mean())
        is_inverted = names == ["skin"] and share > 0.95 and not _stuck(results)
        return ([INVERTED], 1 - share) if is_inverted else (_stuck(results), share)
    evidence = list(map(Evidence.of, results))
    trial = _Trial(evidence)
    if not trial.weight.any():
        return [], np.inf
    model = _likeliest(trial, pipeline, names == ["skin"])
    if pipeline.is_converter:
        apart = trial.actual.astype(np.int16) - trial.predicted(model)
        smaller = channel_faults(names, apart, trial.weight, results[0].tolerance)
    else:
        smaller, model = _smaller_faults(trial, evidence, model)
    left = trial.error(trial.predicted(model)) / trial.weight.sum()
    return model.findings + smaller or _stuck(results), left


def _likeliest(trial: _Trial, pipeline: Pipeline, is_mask: bool) -> _Model:
    """Each further fault must halve the error."""
    right, usual = _Model(pipeline), mistakes(pipeline)
    pairs = (two for two in combinations(usual, 2) if two[0].finding.fault != two[1].finding.fault)
    tried = []
    for made in ((), *zip(usual), *pairs):
        predicted = trial.predicted(model := _Model(pipeline, made))
        tried.append((model, predicted))
        if is_mask:
            tried.append((replace(model, is_inverted=True), predicted ^ 1))
    model, predicted = min(tried, key=lambda t: (trial.error(t[1]) + 1) * 2 ** len(t[0].findings))
    error = trial.error(predicted)
    if pipeline.is_converter:
        apart = (predicted.astype(np.int16) - trial.actual + 3) % 64  # overflows are told later
        explains = np.average((apart <= 6).all(0), weights=trial.weight) > 0.95
    else:
        # A model that finds next to no skin would pass for a module whose output is stuck.
        found = float((predicted[0] > 0) @ trial.weight)
        rarer = min(found, trial.weight.sum() - found) if is_mask else np.inf
        explains = error <= _EXPLAINED * trial.error(tried[0][1]) and error < rarer / 2
    return model if explains else right


def _smaller_faults(
    trial: _Trial, evidence: Sequence[Evidence], model: _Model
) -> tuple[list[Finding], _Model]:
    """Edits and rounding, if together they explain all that `model` does not."""
    findings, edited = _edited(trial, model)
    before, after = (trial.error(trial.predicted(each)) for each in (model, edited))
    # Another standard's own rounding is not known.
    is_exact = all(each.fault != "standard" for each in model.findings)
    made = model.mistakes, model.is_inverted
    if after and is_exact and (rounding := rounding_faults(evidence, edited.pipeline, *made)):
        return findings + rounding, edited
    return (findings, edited) if after <= 0.1 * before else ([], model)


def _edited(trial: _Trial, model: _Model) -> tuple[list[Finding], _Model]:
    """Make each edit that mends many of the wrong pixels, and spoils next to none."""
    findings: list[Finding] = []
    for _ in range(_MOST_EDITS):
        wrong = trial.distances(trial.predicted(model)) > 0
        best, least = None, 0.05 * (wrong @ trial.weight)
        for finding, pipeline in edits(model.pipeline) if wrong.any() else ():
            still = trial.distances(trial.predicted(replace(model, pipeline=pipeline))) > 0
            mended, spoilt = (wrong > still) @ trial.weight, (still > wrong) @ trial.weight
            is_whole = finding.fault != "stage" or mended > 0.9 * (wrong @ trial.weight)
            if mended > least and spoilt <= 0.02 * mended and is_whole:
                best, least = (finding, pipeline), mended
        if not best:
            break
        findings, model = [*findings, best[0]], replace(model, pipeline=best[1])
    return findings, model


def _stuck(results: Sequence[Result]) -> list[Finding]:
    findings = []
    for name in results[0].judged:
        actual, expected = (
            np.hstack([getattr(each, side)[name][each.counted] for each in results])
            for side in ("actual", "expected")
        )
        if np.ptp(expected) and not np.ptp(actual):
            text = (
                f"{title(name).capitalize()} is always {actual[0]}: check the reset and the inputs."
            )
            findings.append(Finding("stuck", text))
    return findings
