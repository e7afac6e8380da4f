"""Drives a circuit in any simulator and holds it against golden, cycle by cycle."""

from .bench import SIMULATORS, Bench, default_simulator
from .compiled import Compiled
from .scoreboard import Mismatch

__all__ = ["SIMULATORS", "Bench", "Compiled", "Mismatch", "default_simulator"]
