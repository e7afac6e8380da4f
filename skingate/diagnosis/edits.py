"""Detectors that differ from the right one in one bound, one subtraction or one stage."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from ..golden import Pipeline, Rule
from ..golden.stages import Phase, Planes, parse_stage
from ..golden.stages.morphology import Majority
from ..golden.stages.window import reduced
from ..support.errors import InputError
from .result import Finding

_MOST_EDITS = 96  # a long rule has thousands, each as slow as the rule is long
_STRICTER = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_OPPOSITE = {"erode": "dilate", "dilate": "erode", "open": "close", "close": "open"}
_CLAUSE_END = re.compile(r"\b(?:and|or|not|if|else)\b|\n", re.I)


@dataclass(frozen=True)
class _Vote(Majority):
    least: int = 0

    def apply(self, planes: Planes, memory: dict[str, Any]) -> Planes:
        return {"skin": (reduced(planes["skin"], self.size, np.add) >= self.least).view(np.uint8)}


def edits(pipeline: Pipeline) -> Iterator[tuple[Finding, Pipeline]]:
    if isinstance(rule := pipeline.engine, Rule):
        for fault, found, new in islice(_replacements(rule.text), _MOST_EDITS):
            with suppress(InputError):
                text = rule.text[: found.start()] + new + rule.text[found.end() :]
                edited = replace(pipeline, engine=replace(rule, text=text))
                yield _in_rule(fault, found, new), edited
    elif not pipeline.is_converter:
        for level in {max(0, pipeline.threshold - 1), min(255, pipeline.threshold + 1)}:
            text = f"A bound is off by one: it acts as if the threshold were {level}."
            yield Finding("bound", text), replace(pipeline, threshold=level)
    for at, stage in enumerate(pipeline.stages):
        before, after = pipeline.stages[:at], pipeline.stages[at + 1 :]
        if stage.phase in (Phase.SCORE, Phase.MASK):
            yield (
                Finding("stage", f"It lacks the stage {stage}."),
                replace(pipeline, stages=before + after),
            )
        if type(stage) is Majority:
            for least in (stage.size**2 // 2, stage.size**2 // 2 + 2):
                finding = Finding(
                    "bound", f"A bound is off by one: {stage} asks for {least} votes."
                )
                yield finding, replace(pipeline, stages=(*before, _Vote(stage.size, least), *after))
        if stage.name in _OPPOSITE:
            other = parse_stage(str(stage).replace(stage.name, _OPPOSITE[stage.name]))
            finding = Finding("stage", f"It does {other} in place of {stage}.")
            yield finding, replace(pipeline, stages=(*before, other, *after))


def _replacements(rule: str) -> Iterator[tuple[str, re.Match[str], str]]:
    for found in re.finditer("[<>]=?", rule):
        yield "bound", found, _STRICTER[found[0]]
    for found in re.finditer(r"(?<![\w.])\d+(?![\w.])", rule):
        yield from (("bound", found, str(int(found[0]) + by)) for by in (-1, 1))
    for found in re.finditer(r"\b([a-z]+)\s*-\s*([a-z]+)\b(?!\s*\()", rule, re.I):
        a, b = found.groups()
        yield "overflow", found, f"({a} - {b} + 256 if {a} < {b} else {a} - {b})"


def _in_rule(fault: str, found: re.Match[str], new: str) -> Finding:
    if fault == "overflow":
        text = f"Overflow: `{found[0]}` wraps around where it is negative, as unsigned numbers do."
        return Finding(fault, text)
    before = _CLAUSE_END.split(found.string[: found.start()])[-1].lstrip("( ")
    after = _CLAUSE_END.split(found.string[found.end() :])[0].rstrip(") ")
    right, wrong = (f"`{before}{each}{after}`" for each in (found[0], new))
    return Finding(fault, f"A bound is off by one: it acts as if {right} were {wrong}.")
