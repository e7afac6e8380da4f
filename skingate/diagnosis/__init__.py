"""Why someone else's hardware differs from golden.

A fault is named only if it explains the difference: a model with that fault gives what the hardware
gave, or the clocks show it.
"""

from .colours import colour_faults
from .geometry import geometry_faults
from .result import Finding, Result

__all__ = ["Finding", "Result", "diagnose"]


def diagnose(*results: Result) -> list[Finding]:
    """The faults in the values of some frames. The first result's geometry is looked at too."""
    findings, aligned = geometry_faults(results[0])
    others = [] if findings else results[1:]
    return [*findings, *colour_faults([aligned, *(each.inside() for each in others)])]
