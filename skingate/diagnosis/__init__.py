"""Why someone else's hardware differs from golden.

A fault is named only if it explains the difference: a model with that fault gives what the hardware
gave, or the clocks show it.
"""

from dataclasses import replace

from .colours import INVERTED, colour_faults
from .geometry import border_faults, likely_shifts, shift_fault, unshifted
from .result import Finding, Result

__all__ = ["Finding", "Result", "diagnose"]

_EXPLAINED = 0.25  # of the error may be left, since a module's colours may be a little off as well
_INEXACT = {"standard", "truncation", "precision"}  # their models leave some pixels wrong


def diagnose(*results: Result) -> list[Finding]:
    """The faults in the values of some frames from one piece of hardware."""
    first = results[0]
    borders, margin = border_faults(first)
    findings, left = colour_faults([each.inside(margin, margin) for each in results])
    if INVERTED in findings:
        borders, margin = border_faults(
            replace(first, actual=first.actual | {"skin": first.actual["skin"] ^ 1})
        )
    if "stuck" in dict(findings):  # a constant is like many a model that finds little or much
        return findings
    findings = borders + findings
    for shift in likely_shifts(first) if left else ():
        found, less = colour_faults([unshifted(each, *shift) for each in results])
        if less < _EXPLAINED * left:
            findings, left = [shift_fault(first, *shift), *found], less
    if findings and left and first.judged == ["skin"] and _INEXACT.isdisjoint(dict(findings)):
        findings.append(Finding("other", "Some of the wrong pixels have another cause."))
    return findings
