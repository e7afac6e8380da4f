"""What `compare` and `verify` share: choosing a simulator and telling its result."""

import argparse
from typing import Any

from ..support.text import counted
from ..support.totals import Totals
from .outcome import Outcome, Status, complain


def add_simulation(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("simulation")
    group.add_argument(
        "--sim",
        choices=("compiled", "amaranth", "icarus", "cocotb", "cocotb-verilator", "netlist"),
        help="icarus shows X; netlist runs the cells that Yosys makes for --family, or for ice40 "
        "(default: compiled, or amaranth where there is no C++ compiler)",
    )
    group.add_argument(
        "--stalls",
        action="store_true",
        help="add random gaps and back-pressure; the interface then defaults to stream",
    )


def simulator(args: argparse.Namespace) -> str:
    from ..sim import default_simulator

    chosen = "cocotb" if args.sim == "icarus" else args.sim or default_simulator()
    if not args.sim and chosen != "compiled":
        complain(
            "no C++ compiler was found, so this uses Amaranth's far slower simulator: allow a "
            "minute for a 512x512 photo, and longer with stages or a network. "
            "For the fast path, install g++ or clang++, or set CXX."
        )
    return chosen


def verdict(result: Totals, model: str, simulator: str) -> Outcome:
    figures = {"model": model, "simulator": simulator} | simulated_time(result)
    ran = (
        f"Simulated the {model} circuit for {result.cycles:,} clock cycles "
        f"in {result.sim_seconds:.2f} s ({simulator})."
    )
    return tally(result, figures, ran)


def simulated_time(totals: Totals) -> dict[str, Any]:
    """The figures that a real board lacks."""
    return {"cycles": totals.cycles, "sim_seconds": totals.sim_seconds} if totals.cycles else {}


def tally(totals: Totals, figures: dict[str, Any], ran: str) -> Outcome:
    """Whether hardware equals software, after the `figures` and the line that say what ran."""
    pixels, mismatches = totals.pixels, totals.mismatches
    first = None if totals.first_mismatch is None else str(totals.first_mismatch)
    figures = figures | {"pixels": pixels, "mismatches": mismatches, "first_mismatch": first}
    counts = f"{counted(pixels, 'pixel')}, {counted(mismatches, 'mismatch', 'mismatches')}."
    if mismatches:
        lines = [ran, f"Hardware and software DIFFER: {counts}", f"First mismatch: {first}"]
        return Outcome(figures, lines, Status.FAILED)
    return Outcome(figures, [ran, f"Hardware equals software: {counts}"])
